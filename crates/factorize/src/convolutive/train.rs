//! One training run of convolutive NMF.

use super::sequences::Sequences;
use super::shift::{side_by_side, stacked};
use crate::atoms::make_positive;
use crate::solvers::descent::{Lead, Pass, Scheme, Solution, Sums, descend};
use crate::solvers::multiplicative::{self, Updater};
use sonodict_core::Budget;
use sonodict_core::{Context, DMatrix, Fitted, Real, Result};
use sonodict_kernels::normalize_columns;
use sonodict_kernels::parallel::*;

/// Atoms of unit norm with their frames stacked, and the trace in the data's own units.
pub(super) fn run<T: Real>(
    sequences: &Sequences<T>,
    atoms: usize,
    budget: Budget,
    ctx: &Context,
) -> Result<Fitted<DMatrix<T>>> {
    let Solution { dictionary, mut trace, .. } = solve(sequences, atoms, budget, ctx)?;
    let mut dictionary = stacked(&dictionary, sequences.frames);
    normalize_columns(&mut dictionary);
    let unit = sequences.gain.as_f64().powf(-sequences.divergence.beta());
    trace.objective.iter_mut().for_each(|value| *value *= unit);
    Ok(Fitted::new(dictionary, trace))
}

/// Descends from perturbed patches of the data.
pub(super) fn solve<T: Real>(
    sequences: &Sequences<T>,
    atoms: usize,
    budget: Budget,
    ctx: &Context,
) -> Result<Solution<T>> {
    let (mut random, mut values) = (ctx.random(0), Vec::new());
    for _ in 0..atoms {
        let mut patch = sequences.patch(random.bits());
        // Atoms that start equal stay equal, so silence must have something to perturb.
        if patch.sum() == T::zero() {
            patch.fill(T::one());
        }
        let perturb = |_, frame, value| value * random.uniform::<T>() * envelope(frame, sequences.frames);
        let mut patch = patch.map_with_location(perturb);
        make_positive(patch.as_mut_slice());
        values.extend_from_slice(patch.as_slice());
    }
    let start = side_by_side(&DMatrix::from_vec(values.len() / atoms, atoms, values), sequences.frames);
    let activations = sequences.even_activations(atoms, start.sum());
    descend(sequences, start, activations, budget, ctx)
}

/// A peak at the middle frame. Patches of steady sound are all alike and take many iterations to part,
/// whereas short atoms start apart and can grow either way.
fn envelope<T: Real>(frame: usize, frames: usize) -> T {
    T::of((-16.0 * frame.abs_diff(frames / 2) as f64 / frames as f64).exp())
}

impl<T: Real> Scheme<T> for Sequences<T> {
    fn pass(&self, dictionary: &DMatrix<T>, lead: &Lead<T>) -> Pass<T> {
        let updater = Updater::new(dictionary, self.frames, self.divergence);
        let panels = (0..self.data.len()).into_par_iter().with_min_len(16);
        let mut values: Vec<_> = panels.map(|index| multiplicative::starting_point(lead, index)).collect();
        self.update(&updater, lead.current, &mut values, &mut self.empty_slopes());
        self.measure(&updater, values)
    }

    fn improve(&self, dictionary: &mut DMatrix<T>, sums: &Sums<T>, _: bool) {
        multiplicative::improve(dictionary, sums, self.divergence.exponent(), 0);
    }

    fn usage(&self, dictionary: &DMatrix<T>, sums: &Sums<T>) -> Vec<f64> {
        let (by_frame, atoms) = (multiplicative::usage(dictionary, sums), dictionary.ncols() / self.frames);
        (0..atoms).map(|atom| by_frame[atom..].iter().step_by(atoms).sum()).collect()
    }

    fn reseed(&self, dictionary: &mut DMatrix<T>, atom: usize, draw: u64) -> bool {
        let (mut patch, atoms) = (self.patch(draw), dictionary.ncols() / self.frames);
        make_positive(patch.as_mut_slice());
        for (frame, values) in patch.column_iter().enumerate() {
            dictionary.set_column(frame * atoms + atom, &values);
        }
        true
    }
}
