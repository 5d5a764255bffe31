//! Task-driven training of the patch dictionary.

mod episodes;
mod loss;
mod task;
#[cfg(test)]
mod tests;
mod trainer;

pub use trainer::TaskDrivenPatchesTrainer;

use sonodict_core::{Context, Fit, Fitted, Real, Result, Settings, Source, check, train};
use sonodict_factorize::{PatchDictionary, PatchDictionaryModel, TrainablePatches};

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
    ///
    /// ```
    /// # use sonodict_core::*;
    /// # use sonodict_supervised::TaskDrivenPatches;
    /// let data = conformance::sample::<f32>(24, 30, 3);
    /// let settings = TaskDrivenPatches::default().atoms(4).regions(2).patches(500);
    /// let model = settings.fit(&data, &Context::default())?.model;
    /// assert_eq!(model.transform(data.clips())?.rows(), 2 * 4);
    /// # Ok::<(), Error>(())
    /// ```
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
    /// Learns the atoms of k-means, and returns the trainer that goes on from them.
    pub fn trainer<T: Real>(
        &self,
        data: &dyn Source<T>,
        ctx: &Context,
    ) -> Result<TaskDrivenPatchesTrainer<T>> {
        self.check()?;
        let targets = data.require_targets()?.clone();
        let atoms = TrainablePatches::learn(&self.start(), data, ctx)?.model;
        Ok(TaskDrivenPatchesTrainer::new(self.clone(), atoms, targets, ctx.fork(0).seed()))
    }

    fn start(&self) -> PatchDictionary {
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

impl<T: Real> Fit<T> for TaskDrivenPatches {
    type Model = PatchDictionaryModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        Ok(train(self.trainer(data, ctx)?, data, ctx)?.finish())
    }
}
