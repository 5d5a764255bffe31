//! Restarts and warnings around the online trainer.

use super::online::Online;
use super::sums;
use super::trainer::SparseTrainer;
use crate::coding::coder::SparseCoder;
use crate::solvers::budget::best_of;
use sonodict_core::{Clips, Context, Factors, Fitted, Real, Result, Source, Stage, train};
use sonodict_kernels::parallel::*;

impl Online {
    /// The best of the restarts.
    pub fn fit<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<SparseCoder<T>>> {
        Fitted::recording(ctx, |ctx| {
            // Every restart has the same objective.
            let settings = &self.resolved(data, ctx)?;
            let run = |_, ctx: &Context| {
                let trainer = train(SparseTrainer::new(settings, data, ctx)?, data, ctx)?;
                Ok((trainer.is_idle(), trainer.finish()))
            };
            let (idle, best) = best_of(self.restarts, ctx, |run: &(_, Fitted<_>)| &run.1.trace, run)?;
            if idle && best.trace.objective.last().is_some_and(|&objective| objective > 0.0) {
                let sparsity = best.model.settings().sparsity;
                ctx.warn(format!("`sparsity` {sparsity} is so high that every activation is zero; lower it"));
            }
            Ok(best)
        })
    }

    /// Fits and encodes. The trace ends on the objective of the factors themselves.
    pub fn factorize<T: Real>(&self, clips: &Clips<T>, ctx: &Context) -> Result<Factors<SparseCoder<T>, T>> {
        let mut fitted = self.fit(clips, ctx)?;
        let activations = fitted.model.transform(clips)?.into_matrix();
        let columns =
            clips.as_slice().par_chunks(clips.rows()).zip(activations.as_slice().par_chunks(self.atoms));
        let objective = |(residual, entries): &mut (Vec<T>, Vec<(usize, T)>),
                         (column, code): (&[T], &[T])| {
            // Every entry is written and only the active ones are kept, which takes no branch.
            let mut count = 0;
            for (atom, &value) in code.iter().enumerate() {
                entries[count] = (atom, value);
                count += usize::from(!value.is_zero());
            }
            residual.copy_from_slice(column);
            sums::objective(&fitted.model, residual, &entries[..count])
        };
        if self.restarts == 1 {
            let room = || (vec![T::zero(); clips.rows()], vec![(0, T::zero()); self.atoms]);
            let total = columns.map_init(room, objective).collect::<Vec<_>>().iter().sum();
            fitted.trace.objective.push(total);
        }
        Ok(Factors::new(fitted, activations))
    }
}
