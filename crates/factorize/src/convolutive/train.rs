//! One training run of convolutive NMF.

use super::sequences::Sequences;
use super::shift::{side_by_side, stacked};
use crate::atoms::make_positive;
use crate::solvers::descent::{Extrapolation, Pass, Scheme, Solution, Sums, descend};
use crate::solvers::multiplicative::{self, FLOOR, Updater};
use sonodict_core::{Budget, Context, DMatrix, Fitted, Real, Result};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{normalize, normalize_columns};

/// What all the restarts share.
pub(super) struct Training<'a, T> {
    pub(super) sequences: Sequences<T>,
    /// The leading atoms that must not move, with their frames stacked.
    pub(super) fixed: &'a [T],
}

impl<T: Real> Training<'_, T> {
    /// Atoms with their frames stacked, at unit norm unless they are fixed, and the trace in the data's own units.
    pub(super) fn run(&self, atoms: usize, budget: Budget, ctx: &Context) -> Result<Fitted<DMatrix<T>>> {
        let Solution { dictionary, mut trace, .. } = self.solve(atoms, budget, ctx)?;
        let mut dictionary = stacked(&dictionary, self.sequences.frames);
        normalize_columns(&mut dictionary);
        dictionary.as_mut_slice()[..self.fixed.len()].copy_from_slice(self.fixed);
        let unit = self.sequences.gain.as_f64().powf(-self.sequences.divergence.beta());
        trace.objective.iter_mut().for_each(|value| *value *= unit);
        Ok(Fitted::new(dictionary, trace))
    }

    /// Descends from the fixed atoms and perturbed patches of the data.
    pub(super) fn solve(&self, atoms: usize, budget: Budget, ctx: &Context) -> Result<Solution<T>> {
        let (sequences, mut random, mut values) = (&self.sequences, ctx.random(0), self.fixed.to_vec());
        for atom in values.chunks_exact_mut(sequences.rows * sequences.frames) {
            normalize(atom);
            atom.iter_mut().for_each(|value| *value = value.max(T::of(FLOOR)));
        }
        for _ in self.fixed_atoms()..atoms {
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
        descend(self, start, activations, budget, ctx)
    }

    fn fixed_atoms(&self) -> usize {
        self.fixed.len() / (self.sequences.rows * self.sequences.frames)
    }
}

/// A peak at the middle frame. Patches of steady sound are all alike and take many iterations to part,
/// whereas short atoms start apart and can grow either way.
fn envelope<T: Real>(frame: usize, frames: usize) -> T {
    T::of((-16.0 * frame.abs_diff(frames / 2) as f64 / frames as f64).exp())
}

impl<T: Real> Scheme<T> for Training<'_, T> {
    fn pass(&self, dictionary: &DMatrix<T>, from: &Extrapolation<T>) -> Pass<T> {
        let updater = Updater::new(dictionary, self.sequences.frames, self.sequences.divergence);
        let panels = (0..self.sequences.data.len()).into_par_iter().with_min_len(16);
        let mut values: Vec<_> = panels.map(|index| multiplicative::starting_point(from, index)).collect();
        self.sequences.update(&updater, from.current, &mut values, &mut self.sequences.zero_gradients());
        self.sequences.measure(&updater, values)
    }

    fn improve(&self, dictionary: &mut DMatrix<T>, sums: &Sums<T>, _: bool) {
        let (atoms, fixed) = (dictionary.ncols() / self.sequences.frames, self.fixed_atoms());
        multiplicative::improve(dictionary, sums, self.sequences.divergence.exponent(), |column| {
            column % atoms < fixed
        });
    }

    fn extrapolate(&self, current: &DMatrix<T>, previous: &mut DMatrix<T>, momentum: T) {
        multiplicative::extrapolate_values(current.as_slice(), previous.as_mut_slice(), momentum);
    }

    fn usage(&self, dictionary: &DMatrix<T>, sums: &Sums<T>) -> Vec<f64> {
        let (by_frame, atoms) =
            (multiplicative::usage(dictionary, sums), dictionary.ncols() / self.sequences.frames);
        (0..atoms).map(|atom| by_frame[atom..].iter().step_by(atoms).sum()).collect()
    }

    fn reseed(&self, dictionary: &mut DMatrix<T>, atom: usize, draw: u64) -> bool {
        if atom < self.fixed_atoms() {
            return false;
        }
        let (mut patch, atoms) = (self.sequences.patch(draw), dictionary.ncols() / self.sequences.frames);
        make_positive(patch.as_mut_slice());
        for (frame, values) in patch.column_iter().enumerate() {
            dictionary.set_column(frame * atoms + atom, &values);
        }
        true
    }
}
