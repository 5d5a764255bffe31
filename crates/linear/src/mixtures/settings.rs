//! The settings of the mixtures.

use sonodict_core::{Result, Settings, check, parameters};

parameters! {
    optional_serde;
    /// Maximises, for each class, the likelihood of its frames under a mixture of diagonal Gaussians.
    ///
    /// An iteration of expectation-maximisation (Dempster, Laird and Rubin, 1977) costs
    /// `8 frames features components` operations. The trace is the mean negative log-likelihood of a
    /// standardised frame.
    pub struct GaussianMixtures {
        /// The Gaussians in each class's mixture. A class with fewer frames gets one for each.
        components: usize = 16,
        /// The least variance, as a share of that feature's variance over all classes.
        variance_floor: f64 = 0.01,
        /// The most frames of a class to learn from, or `None` for all. More are thinned evenly, to over half of this.
        class_frames: Option<usize> = None,
        /// The most iterations.
        classifier_iterations: usize = 100,
        /// Stop when an iteration changes the mean log-likelihood of a frame by less than this.
        classifier_tolerance: f64 = 1e-3,
    }
}

impl Settings for GaussianMixtures {
    fn check(&self) -> Result<()> {
        check::atoms("components", self.components)?;
        self.class_frames.map_or(Ok(()), |most| check::within("class-frames", most, 2..=usize::MAX))?;
        check::within("variance-floor", self.variance_floor, 1e-6..=1e6)?;
        check::within("classifier-iterations", self.classifier_iterations, 1..=1_000_000)?;
        check::not_negative("classifier-tolerance", self.classifier_tolerance)
    }
}
