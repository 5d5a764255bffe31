//! When an iterative solver stops.

use crate::context::Context;
use crate::error::Result;
use crate::fit::Trace;

/// What a solver's `tolerance` is compared with. Under every rule, a tolerance of 0 never stops it.
#[derive(Clone, Copy, Debug)]
pub enum Stopping {
    /// The last fall of the objective, as a share of its value before.
    Fall,
    /// Its fall over the last so many iterations together, as a share of the value reached.
    FallOver(usize),
    /// The mean fall in each of them, as that share. For solvers that discard a step now and then.
    MeanFallOver(usize),
    /// Its last change either way, as a share of its value before. For objectives that mini-batches shake.
    Change,
    /// Its last change either way, in its own units. For log-likelihoods, which have no natural zero.
    AbsoluteChange,
}

/// The most iterations, and the tolerance that ends them sooner.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The most iterations.
    pub iterations: usize,
    /// What a [`Stopping`] rule compares the progress with.
    pub tolerance: f64,
}

impl Stopping {
    /// Whether to stop, given the `objective` after each iteration so far.
    pub fn is_met(self, objective: &[f64], tolerance: f64) -> bool {
        let window = if let Self::FallOver(window) | Self::MeanFallOver(window) = self { window } else { 1 };
        let Some(first) = objective.len().checked_sub(window + 1) else { return false };
        let (before, now) = (objective[first], objective[first + window]);
        let (progress, unit) = match self {
            Self::Fall => (before - now, before),
            Self::FallOver(_) => (before - now, now),
            Self::MeanFallOver(_) => (before - now, window as f64 * now),
            Self::Change => ((before - now).abs(), before),
            Self::AbsoluteChange => ((before - now).abs(), 1.0),
        };
        tolerance > 0.0 && progress <= tolerance * unit.abs()
    }

    /// Calls `step` with the objective so far, for its next value, until this rule or `budget` ends `task`.
    pub fn iterate(
        self,
        budget: Budget,
        task: &str,
        ctx: &Context,
        step: &mut dyn FnMut(&[f64]) -> Result<f64>,
    ) -> Result<Trace> {
        let mut trace = Trace::new(Vec::new(), false);
        while !trace.converged && trace.objective.len() < budget.iterations {
            trace.objective.push(step(&trace.objective)?);
            trace.converged = self.is_met(&trace.objective, budget.tolerance);
            ctx.progress(task, trace.objective.len(), budget.iterations)?;
        }
        Ok(trace)
    }
}
