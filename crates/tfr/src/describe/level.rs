//! Normalising loudness.

use sonodict_core::{Clips, DMatrix, Real, Result, Settings, Stage, check};
use sonodict_kernels::{length, peak, vectorized};

sonodict_core::parameters! {
    optional_serde;
    /// Divides each clip by its root mean square, so that the recording's gain does not matter. Digital
    /// silence is left as it is.
    ///
    /// ```
    /// # use sonodict_tfr::{DMatrix, Level, Stage};
    /// assert_eq!(Level::default().transform_matrix(DMatrix::from_element(2, 2, 8.0f32).as_view())?[0], 1.0);
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct Level {
        /// The share of the level, in decibels, that is removed: 0 keeps it all and 1 none.
        level_share: f64 = 1.0,
        /// Whether the level is instead the largest magnitude, which added silence does not change.
        level_by_peak: bool = false,
    }
}
sonodict_core::saved_as_settings!(Level, "level", optional_serde);

impl Settings for Level {
    fn check(&self) -> Result<()> {
        check::within("level-share", self.level_share, 0.0..=1.0)
    }
}

impl<T: Real> Stage<T> for Level {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        self.check()?;
        clips.map(clips.axes().clone(), |index| {
            let values = clips.clip_slice(index);
            let power = if self.level_by_peak {
                vectorized!(|| peak(values)).as_f64().powi(2)
            } else {
                mean_square(values)
            };
            let gain = if power > 0.0 { power.powf(-0.5 * self.level_share) } else { 1.0 };
            let mut scaled = values.to_vec();
            vectorized!(|| scaled.iter_mut().for_each(|value| *value = T::of(gain * value.as_f64())));
            Ok(DMatrix::from_vec(clips.rows(), clips.span(index).len(), scaled))
        })
    }

    fn receptive_field(&self) -> Option<usize> {
        self.level_by_peak.then_some(1)
    }
}

pub(super) fn mean_square<T: Real>(values: &[T]) -> f64 {
    length(values).powi(2) / values.len() as f64
}
