//! Alternating minimisation with momentum on both factors, and a guard that discards any step that
//! raises the objective.

use crate::layout::panel::Panel;
use sonodict_core::{Budget, Context, DMatrix, Real, Result, Stopping, Trace};
use sonodict_kernels::sum_blocks;
use std::ops::Range;

/// The panels in one task of a pass.
const BLOCK: usize = 8;
/// Progress is judged over several iterations, since a discarded step makes none.
pub(crate) const STOPPING: Stopping = Stopping::MeanFallOver(5);
/// Dead atoms are looked for once in this many iterations.
const RESEED_PERIOD: usize = 8;
/// An atom is dead below this share of the mean atom's part in the fit.
const DEAD: f64 = 1e-9;

/// The objective, and all that the next update of the dictionary needs to know of the activations.
pub(crate) struct Sums<T> {
    pub(crate) objective: f64,
    /// The part of the dictionary's gradient that comes from the data.
    pub(crate) linear: DMatrix<T>,
    /// What gives the part that comes from the fit.
    pub(crate) quadratic: DMatrix<T>,
}

impl<T: Real> Sums<T> {
    pub(crate) fn zeros(linear: (usize, usize), quadratic: (usize, usize)) -> Self {
        let zeros = |(rows, columns)| DMatrix::zeros(rows, columns);
        Self { objective: 0.0, linear: zeros(linear), quadratic: zeros(quadratic) }
    }
}

/// Activations and their sums.
pub(crate) struct Pass<T> {
    pub(crate) activations: Vec<Panel<T>>,
    pub(crate) sums: Sums<T>,
}

impl<T: Real> Pass<T> {
    /// Joins the passes over blocks of `panels` panels, which run in parallel.
    pub(crate) fn in_blocks(panels: usize, block: impl Fn(Range<usize>) -> Self + Sync) -> Self {
        sum_blocks(panels, BLOCK, block, |mut left, right| {
            left.activations.extend(right.activations);
            left.sums.objective += right.sums.objective;
            left.sums.linear += right.sums.linear;
            left.sums.quadratic += right.sums.quadratic;
            left
        })
    }
}

/// Where a pass starts: ahead of the `current` activations, on the line from the `previous` ones.
pub(crate) struct Extrapolation<'a, T> {
    pub(crate) current: &'a [Panel<T>],
    pub(crate) previous: &'a [Panel<T>],
    pub(crate) momentum: T,
    /// The atoms that have just been replaced.
    pub(crate) reseeded: &'a [usize],
}

/// The updates of one objective on one data matrix. With no momentum, neither may raise it.
pub(crate) trait Scheme<T: Real> {
    /// Updates the activations, and measures the result.
    fn pass(&self, dictionary: &DMatrix<T>, from: &Extrapolation<T>) -> Pass<T>;
    /// Updates the dictionary. Unless `careful`, the step may be longer than is provably safe.
    fn improve(&self, dictionary: &mut DMatrix<T>, sums: &Sums<T>, careful: bool);
    /// Replaces `previous` by the dictionary ahead of `current`.
    fn extrapolate(&self, current: &DMatrix<T>, previous: &mut DMatrix<T>, momentum: T);
    /// Each atom's part in the fit, in any unit.
    fn usage(&self, dictionary: &DMatrix<T>, sums: &Sums<T>) -> Vec<f64>;
    /// Replaces `atom` by a piece of the data, which `draw` picks. False if the atom is fixed.
    fn reseed(&self, dictionary: &mut DMatrix<T>, atom: usize, draw: u64) -> bool;
}

/// Factors, and the trace whose last value is their objective.
pub(crate) struct Solution<T> {
    pub(crate) dictionary: DMatrix<T>,
    pub(crate) pass: Pass<T>,
    pub(crate) trace: Trace,
}

pub(crate) fn descend<T: Real>(
    scheme: &dyn Scheme<T>,
    mut dictionary: DMatrix<T>,
    mut previous: Vec<Panel<T>>,
    budget: Budget,
    ctx: &Context,
) -> Result<Solution<T>> {
    let at_rest =
        Extrapolation { current: &previous, previous: &previous, momentum: T::zero(), reseeded: &[] };
    let mut pass = scheme.pass(&dictionary, &at_rest);
    let (mut last_update, mut random) = (dictionary.clone(), ctx.random(1));
    let (mut streak, mut careful) = (0, true);
    let trace = STOPPING.iterate(budget, "factorising", ctx, &mut |objective| {
        let momentum = if careful { T::zero() } else { momentum(streak) };
        let mut update = dictionary.clone();
        scheme.improve(&mut update, &pass.sums, careful);
        let mut trial = std::mem::replace(&mut last_update, update);
        scheme.extrapolate(&last_update, &mut trial, momentum);

        let mut reseeded = Vec::new();
        if (objective.len() + 1).is_multiple_of(RESEED_PERIOD) {
            reseeded = dead_atoms(&scheme.usage(&dictionary, &pass.sums));
            reseeded.retain(|&atom| scheme.reseed(&mut trial, atom, random.bits()));
        }
        let from =
            Extrapolation { current: &pass.activations, previous: &previous, momentum, reseeded: &reseeded };
        let next = scheme.pass(&trial, &from);
        let accepted = next.sums.objective <= pass.sums.objective;
        if accepted {
            (dictionary, previous) = (trial, std::mem::replace(&mut pass, next).activations);
        }
        streak = if accepted { streak + 1 } else { streak / 2 };
        careful = !accepted || !reseeded.is_empty();
        Ok(pass.sums.objective)
    })?;
    Ok(Solution { dictionary, pass, trace })
}

/// Nesterov's momentum after `streak` good steps.
pub(crate) fn momentum<T: Real>(streak: usize) -> T {
    T::of(streak as f64 / (streak as f64 + 3.0))
}

fn dead_atoms(usage: &[f64]) -> Vec<usize> {
    let mean = usage.iter().sum::<f64>() / usage.len() as f64;
    (0..usage.len()).filter(|&atom| usage[atom] < DEAD * mean).collect()
}
