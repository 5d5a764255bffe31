//! Task-driven training of the patch dictionary.

mod episodes;
mod loss;
mod settings;
mod task;
#[cfg(test)]
mod tests;
mod trainer;

pub use settings::TaskDrivenPatches;
pub use trainer::TaskDrivenPatchesTrainer;

use sonodict_core::{Context, Fit, Fitted, Real, Result, Settings, Source, train};
use sonodict_factorize::{PatchDictionaryModel, TrainablePatches};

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
}

impl<T: Real> Fit<T> for TaskDrivenPatches {
    type Model = PatchDictionaryModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        Fitted::recording(ctx, |ctx| Ok(train(self.trainer(data, ctx)?, data, ctx)?.finish()))
    }
}
