//! Normalising loudness.

use sonodict_core::{Clips, Real, Result, Settings, Stage, check};

sonodict_core::parameters! {
    /// Divides each clip by its root mean square, so that the recording's gain does not matter. Digital
    /// silence is left as it is.
    ///
    /// ```
    /// # use sonodict_core::{DMatrix, Stage};
    /// # use sonodict_tfr::Level;
    /// assert_eq!(Level::default().transform_matrix(DMatrix::from_element(2, 2, 8.0f32).as_view())?[0], 1.0);
    /// # Ok::<(), sonodict_core::Error>(())
    /// ```
    pub struct Level {
        /// The share of the level, in decibels, that is removed: 0 keeps it all and 1 none.
        level_share: f64 = 1.0,
    }
}
sonodict_core::saved_as_settings!(Level, "level");

impl Settings for Level {
    fn check(&self) -> Result<()> {
        check::within("level-share", self.level_share, 0.0..=1.0)
    }
}

impl<T: Real> Stage<T> for Level {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        self.check()?;
        clips.map(clips.axes().clone(), |index| {
            let power = mean_square(clips.clip_slice(index));
            let gain = if power > 0.0 { power.powf(-0.5 * self.level_share) } else { 1.0 };
            Ok(clips.clip(index).map(|value| T::of(gain * value.as_f64())))
        })
    }
}

pub(super) fn mean_square<T: Real>(values: &[T]) -> f64 {
    values.iter().map(|value| value.as_f64().powi(2)).sum::<f64>() / values.len() as f64
}
