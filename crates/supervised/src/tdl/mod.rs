//! Task-driven dictionary learning.

mod gradient;
mod head;
mod model;
mod settings;
mod task;
#[cfg(test)]
mod tests;
mod trainer;

pub use model::TdlModel;
pub use settings::{Tdl, TdlGradient, TdlUpdate};
pub use trainer::TdlTrainer;

use sonodict_core::{Context, Error, Fit, Fitted, Real, Result, Settings, Source, check, train};
use sonodict_factorize::SparseCoder;
use sonodict_linear::{FitWeighted, WarmStart, positively_weighted};

impl Tdl {
    /// Learns the unsupervised dictionary, and returns the trainer that goes on from it.
    pub fn trainer<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<TdlTrainer<T>> {
        self.trainer_from(None, data, &vec![1.0; data.len()], ctx)
    }

    fn trainer_from<T: Real>(
        &self,
        start: Option<&TdlModel<T>>,
        data: &dyn Source<T>,
        weights: &[f64],
        ctx: &Context,
    ) -> Result<TdlTrainer<T>> {
        self.check()?;
        data.require_targets()?;
        let coder = match start {
            Some(start) => self.continued(start.coder(), data)?,
            None => self.start().fit_coder(self.signed, data, ctx)?.model,
        };
        let settings = self.clone().sparsity(self.sparsity.unwrap_or(coder.settings().sparsity));
        TdlTrainer::new(settings, coder.dictionary().clone(), data, weights, ctx)
    }

    /// The coder of a warm start, if it suits these settings and `data`.
    fn continued<T: Real>(&self, coder: &SparseCoder<T>, data: &dyn Source<T>) -> Result<SparseCoder<T>> {
        let (rows, atoms) = coder.dictionary().shape();
        if (atoms, coder.settings().signed) != (self.atoms, self.signed) {
            let problem = format!(
                "the model to start from has {atoms} atoms, with `signed` {}",
                coder.settings().signed
            );
            return Err(Error::setting("atoms", problem, "set the same"));
        }
        // The unsupervised start, which is passed over, would have checked the data.
        data.for_each_batch(|_, clips| {
            check::rows(clips.rows(), rows)?;
            if self.signed { Ok(()) } else { check::nonnegative("nonnegative TDL", clips.as_slice(), rows) }
        })?;
        Ok(coder.clone())
    }

    fn learn<T: Real>(
        &self,
        start: Option<&TdlModel<T>>,
        data: &dyn Source<T>,
        weights: &[f64],
        ctx: &Context,
    ) -> Result<Fitted<TdlModel<T>>> {
        Fitted::recording(ctx, |ctx| {
            train(self.trainer_from(start, data, weights, ctx)?, data, ctx)?.finish()
        })
    }
}

impl<T: Real> Fit<T> for Tdl {
    type Model = TdlModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        self.learn(None, data, &vec![1.0; data.len()], ctx)
    }
}

impl<T: Real> FitWeighted<T> for Tdl {
    fn fit_weighted(
        &self,
        data: &dyn Source<T>,
        weights: &[f64],
        ctx: &Context,
    ) -> Result<Fitted<Self::Model>> {
        let (data, weights) = positively_weighted(data, Some(weights))?;
        self.learn(None, &data, &weights, ctx)
    }
}

impl<T: Real> WarmStart<T> for Tdl {
    fn fit_from(
        &self,
        start: &Self::Model,
        data: &dyn Source<T>,
        weights: Option<&[f64]>,
        ctx: &Context,
    ) -> Result<Fitted<Self::Model>> {
        let (data, weights) = positively_weighted(data, weights)?;
        self.learn(Some(start), &data, &weights, ctx)
    }
}
