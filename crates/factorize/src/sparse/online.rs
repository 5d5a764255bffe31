//! Restarts, checks and warnings around the online trainer.

use super::{SparseTrainer, sums};
use crate::{ElasticNet, Factors, SparseCoder};
use rayon::prelude::*;
use sonodict_core::{Clips, Context, Fitted, Real, Result, Source, Stage, check, train};

/// What [`SparseNmf`](super::SparseNmf) and [`SparsePca`](super::SparsePca) ask of the method.
pub(super) struct Online {
    pub atoms: usize,
    pub penalties: ElasticNet,
    pub iterations: usize,
    pub tolerance: f64,
    pub restarts: usize,
    pub batch_columns: usize,
    pub clip_columns: Option<usize>,
}

impl Online {
    pub fn check(&self) -> Result<()> {
        check::atoms("atoms", self.atoms)?;
        self.penalties.check()?;
        check::within("iterations", self.iterations, 1..=1_000_000)?;
        check::not_negative("tolerance", self.tolerance)?;
        check::within("restarts", self.restarts, 1..=10_000)?;
        check::within("batch-columns", self.batch_columns, 1..=1 << 24)?;
        self.clip_columns.map_or(Ok(()), |most| check::within("clip-columns", most, 1..=1 << 24))
    }

    /// The best of the restarts.
    pub fn fit<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<SparseCoder<T>>> {
        let start = |ctx: &Context| {
            let trainer = train(SparseTrainer::new(self, data, ctx)?, data, ctx)?;
            Ok((trainer.is_idle(), trainer.finish()))
        };
        let first: Result<_> = start(ctx);
        let (mut idle, mut best) = first?;
        for restart in 1..self.restarts {
            let other = start(&ctx.fork(restart as u64))?;
            if other.1.trace.objective.last() < best.trace.objective.last() {
                (idle, best) = other;
            }
        }
        if idle && best.trace.objective.last().is_some_and(|&objective| objective > 0.0) {
            let sparsity = self.penalties.sparsity;
            ctx.warn(format!("`sparsity` {sparsity} is so high that every activation is zero; lower it"));
        }
        Ok(best)
    }

    /// Fits and encodes. The trace ends on the objective of the factors themselves.
    pub fn factorize<T: Real>(&self, clips: &Clips<T>, ctx: &Context) -> Result<Factors<SparseCoder<T>, T>> {
        let Fitted { model, mut trace, .. } = self.fit(clips, ctx)?;
        let activations = model.transform(clips)?.into_matrix();
        let columns =
            clips.as_slice().par_chunks(clips.rows()).zip(activations.as_slice().par_chunks(self.atoms));
        let objective = |(column, code): (&[T], &[T])| {
            let code: Vec<_> =
                code.iter().copied().enumerate().filter(|(_, value)| !value.is_zero()).collect();
            sums::objective(&model, &mut column.to_vec(), &code)
        };
        if self.restarts == 1 {
            trace.objective.push(columns.map(objective).collect::<Vec<_>>().iter().sum());
        }
        Ok(Factors::new(model, activations, trace))
    }
}
