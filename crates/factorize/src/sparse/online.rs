//! Restarts, checks and warnings around the online trainer.

use super::{SparsePca, SparseTrainer, sums};
use crate::solvers::budget::best_of;
use crate::{ElasticNet, Factors, SparseCoder};
use sonodict_core::{Clips, Context, Fitted, Real, Result, Settings, Source, Stage, check, train};
use sonodict_kernels::parallel::*;

/// The online method. [`SparseNmf`](super::SparseNmf) is [`SparsePca`] with nothing `signed`.
pub(super) struct Online {
    pub settings: SparsePca,
    pub signed: bool,
}

impl Online {
    pub fn penalties(&self) -> ElasticNet {
        ElasticNet { sparsity: self.settings.sparsity, ridge: self.settings.ridge, signed: self.signed }
    }

    pub fn check(&self) -> Result<()> {
        check::atoms("atoms", self.settings.atoms)?;
        self.penalties().check()?;
        check::within("iterations", self.settings.iterations, 1..=1_000_000)?;
        check::not_negative("tolerance", self.settings.tolerance)?;
        check::within("restarts", self.settings.restarts, 1..=10_000)?;
        check::within("batch-columns", self.settings.batch_columns, 1..=1 << 24)?;
        self.settings.clip_columns.map_or(Ok(()), |most| check::within("clip-columns", most, 1..=1 << 24))
    }

    /// The best of the restarts.
    pub fn fit<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<SparseCoder<T>>> {
        let run = |_, ctx: &Context| {
            let trainer = train(SparseTrainer::new(self, data, ctx)?, data, ctx)?;
            Ok((trainer.is_idle(), trainer.finish()))
        };
        let (idle, best) = best_of(self.settings.restarts, ctx, |run: &(_, Fitted<_>)| &run.1.trace, run)?;
        if idle && best.trace.objective.last().is_some_and(|&objective| objective > 0.0) {
            let sparsity = self.settings.sparsity;
            ctx.warn(format!("`sparsity` {sparsity} is so high that every activation is zero; lower it"));
        }
        Ok(best)
    }

    /// Fits and encodes. The trace ends on the objective of the factors themselves.
    pub fn factorize<T: Real>(&self, clips: &Clips<T>, ctx: &Context) -> Result<Factors<SparseCoder<T>, T>> {
        let Fitted { model, mut trace, .. } = self.fit(clips, ctx)?;
        let activations = model.transform(clips)?.into_matrix();
        let columns = clips
            .as_slice()
            .par_chunks(clips.rows())
            .zip(activations.as_slice().par_chunks(self.settings.atoms));
        let objective = |(residual, entries): &mut (Vec<T>, Vec<(usize, T)>),
                         (column, code): (&[T], &[T])| {
            // Every entry is written and only the active ones are kept, which takes no branch.
            let mut count = 0;
            for (atom, &value) in code.iter().enumerate() {
                entries[count] = (atom, value);
                count += usize::from(!value.is_zero());
            }
            residual.copy_from_slice(column);
            sums::objective(&model, residual, &entries[..count])
        };
        if self.settings.restarts == 1 {
            let room = || (vec![T::zero(); clips.rows()], vec![(0, T::zero()); self.settings.atoms]);
            trace.objective.push(columns.map_init(room, objective).collect::<Vec<_>>().iter().sum());
        }
        Ok(Factors::new(Fitted::new(model, trace), activations))
    }
}
