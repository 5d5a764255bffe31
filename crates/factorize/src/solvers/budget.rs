//! How long a solver runs, and how many times.

use sonodict_core::{Context, Result, Trace, check};

/// Checks the settings of training.
pub(crate) fn check_training(iterations: usize, tolerance: f64, restarts: usize) -> Result<()> {
    check::within("iterations", iterations, 1..=u32::MAX as usize)?;
    check::not_negative("tolerance", tolerance)?;
    check::within("restarts", restarts, 1..=10_000)
}

/// Checks the settings of encoding, which cannot be cancelled and so has a lower limit.
pub(crate) fn check_encoding(iterations: usize, tolerance: f64) -> Result<()> {
    check::within("encoding-iterations", iterations, 1..=100_000)?;
    check::not_negative("encoding-tolerance", tolerance)
}

/// The run whose trace ends lowest. `run` gets the number of the run, and a seed of its own.
pub(crate) fn best_of<R>(
    restarts: usize,
    ctx: &Context,
    trace: fn(&R) -> &Trace,
    run: impl Fn(usize, &Context) -> Result<R>,
) -> Result<R> {
    (1..restarts).try_fold(run(0, ctx)?, |best, restart| {
        let other = run(restart, &ctx.fork(restart as u64))?;
        Ok(if trace(&other).objective.last() < trace(&best).objective.last() { other } else { best })
    })
}
