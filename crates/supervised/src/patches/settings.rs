//! The settings of task-driven patches.

use sonodict_core::{Result, Settings, check};
use sonodict_factorize::PatchDictionary;

sonodict_core::parameters! {
    optional_serde;
    /// A [`PatchDictionary`] whose atoms and thresholds are trained to tell the classes apart.
    ///
    /// Each step draws an episode of clips, and pools their activations into means, deviations and maxima. Ridge
    /// regression scores every group of the episode from the other groups, in closed form, and Adam descends the
    /// cross-entropy of those scores through the regression (Bertinetto and others, 2019). A fifth of the groups
    /// are kept out of the episodes. The trace is their loss at the start and after each pass, and the fitted
    /// value is the dictionary with the lowest. With fewer than three groups in every class none can be spared,
    /// and the atoms stay as k-means left them.
    ///
    /// A pass costs about four times as much as encoding its clips.
    pub struct TaskDrivenPatches {
        /// The number of atoms.
        atoms: usize = 32,
        /// The height of a patch. Input with fewer bands gets patches of its full height.
        patch_bands: usize = 12,
        /// The length of a patch.
        patch_frames: usize = 8,
        /// The step from one patch to the next in frequency.
        stride_bands: usize = 2,
        /// The step from one patch to the next in time.
        stride_frames: usize = 2,
        /// The number of frequency ranges that have activations of their own, if there are as many positions.
        regions: usize = 8,
        /// Whether each atom's negative is an atom too.
        both_signs: bool = false,
        /// Whether to add each activation's mean and maximum over all frequencies.
        whole_spectrum: bool = false,
        /// The variance, in the input's units, below which a patch is too faint to be given full contrast.
        contrast_floor: f64 = 0.1,
        /// The number of patches that k-means learns the first atoms from.
        patches: usize = 10_000,
        /// The most clips that they are taken from.
        patch_clips: usize = 1024,
        /// The most supervised passes, each over as many clips as there are, up to 2048. With none, the atoms are
        /// those of k-means.
        iterations: usize = 3,
        /// The most clips in an episode.
        episode_clips: usize = 192,
        /// Adam's first step size. It falls linearly to zero.
        learning_rate: f64 = 0.015,
        /// The ridge of the regression, as a share of the features' summed variance.
        ridge: f64 = 0.5,
    }
}

impl TaskDrivenPatches {
    /// The learner of the first atoms.
    pub(super) fn start(&self) -> PatchDictionary {
        PatchDictionary::default()
            .atoms(self.atoms)
            .patch_bands(self.patch_bands)
            .patch_frames(self.patch_frames)
            .stride_bands(self.stride_bands)
            .stride_frames(self.stride_frames)
            .regions(self.regions)
            .both_signs(self.both_signs)
            .whole_spectrum(self.whole_spectrum)
            .contrast_floor(self.contrast_floor)
            .patches(self.patches)
            .patch_clips(self.patch_clips)
    }
}

impl Settings for TaskDrivenPatches {
    fn check(&self) -> Result<()> {
        self.start().check()?;
        check::within("iterations", self.iterations, 0..=100_000)?;
        check::within("episode-clips", self.episode_clips, 8..=2048)?;
        check::within("learning-rate", self.learning_rate, 0.0..=10.0)?;
        check::within("ridge", self.ridge, 1e-6..=1e6)
    }
}
