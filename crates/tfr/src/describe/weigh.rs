//! Balancing groups of features.

use sonodict_core::{Clips, DMatrix, Real, Result, Settings, Stage, check};

sonodict_core::parameters! {
    optional_serde;
    /// Scales standardised rows so that their variances add up to `total_variance`. Branches that are then
    /// joined count as stated, not by how many features each happens to have.
    ///
    /// ```
    /// # use sonodict_tfr::{DMatrix, Stage, Weigh};
    /// assert_eq!(Weigh::default().transform_matrix(DMatrix::from_element(4, 1, 1.0f32).as_view())?[0], 0.5);
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct Weigh {
        /// The summed variance of the result, if each row of the input has a variance of one.
        total_variance: f64 = 1.0,
    }
}
sonodict_core::saved_as_settings!(Weigh, "weigh", optional_serde);

impl Settings for Weigh {
    fn check(&self) -> Result<()> {
        check::within("total-variance", self.total_variance, 0.0..=1e12)
    }
}

impl<T: Real> Stage<T> for Weigh {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        self.check()?;
        let gain = T::of((self.total_variance / clips.rows() as f64).sqrt());
        let values = Vec::from_iter(clips.as_slice().iter().map(|&value| value * gain));
        Clips::new(
            DMatrix::from_vec(clips.rows(), clips.columns(), values),
            clips.lengths(),
            clips.axes().clone(),
        )
    }

    fn receptive_field(&self) -> Option<usize> {
        Some(1)
    }
}
