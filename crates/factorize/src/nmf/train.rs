//! One training run: a first dictionary, a pilot run on a sample, then passes over all the data.

use super::encode::{Encoder, even_activations};
use super::sample::sample_columns;
use super::schemes::{Hals, Multiplicative, Objective, Problem};
use super::start::NmfStart;
use crate::atoms::make_positive;
use crate::layout::panel::{Panel, WIDTH, gain, peak, total};
use crate::solvers::descent::{Solution, descend};
use crate::solvers::multiplicative::FLOOR;
use sonodict_core::Budget;
use sonodict_core::{Context, DMatrix, Real, Result};
use sonodict_kernels::normalize_columns;
use sonodict_kernels::parallel::*;

/// The columns in the pilot's sample: so many for each atom, and never fewer than for 32 atoms.
const SAMPLE_PER_ATOM: usize = 32;
/// Iterations of the pilot for each one allowed on all the data, and at most.
const PILOT_ITERATIONS: (usize, usize) = (32, 96);
/// Those of the encoding that carries the pilot's dictionary over to all the data, likewise.
const HANDOVER_ITERATIONS: (usize, usize) = (4, 8);

/// Atoms that the caller supplies, of which the first `frozen` must not move.
#[derive(Clone, Copy)]
pub(super) struct Given<'a, T> {
    pub(super) atoms: &'a [T],
    pub(super) frozen: usize,
}

/// What all the restarts share.
pub(super) struct Training<'a, T> {
    values: &'a [T],
    given: Given<'a, T>,
    objective: Objective,
    problem: Problem<T>,
    rows: usize,
    /// What the data is multiplied by inside the solver.
    pub(super) gain: T,
}

impl<'a, T: Real> Training<'a, T> {
    pub(super) fn new(values: &'a [T], rows: usize, objective: Objective, given: Given<'a, T>) -> Self {
        let peak = values.par_chunks(1 << 16).map(peak).reduce(T::zero, T::max);
        let gain = if peak > T::zero() { gain(peak) } else { T::one() };
        let problem = Problem {
            data: Panel::cut(values, rows, gain),
            columns: values.len() / rows,
            divergence: objective.divergence,
            penalty: objective.penalty(gain),
            frozen: given.frozen,
        };
        Self { values, given, objective, problem, rows, gain }
    }

    pub(super) fn run(
        &self,
        start: NmfStart,
        atoms: usize,
        budget: Budget,
        ctx: &Context,
    ) -> Result<Solution<T>> {
        let mut random = ctx.random(0);
        let (count, by_loudness) = (SAMPLE_PER_ATOM * atoms.max(32), self.objective.is_least_squares());
        let sample = sample_columns(self.values, self.rows, self.gain, count, by_loudness, &mut random);
        let dictionary = self.with_given_atoms(start.dictionary(&sample, atoms, &mut random)?);
        if 4 * sample.ncols() > self.problem.columns {
            return self.descend_cold(&self.problem, dictionary, budget, ctx);
        }
        // The early iterations move the atoms far, and a sample shows the way at a fraction of the cost.
        let data = Panel::cut(sample.as_slice(), self.rows, T::one());
        let pilot = Problem { data, columns: sample.ncols(), ..self.problem };
        let [iterations, handover] = [PILOT_ITERATIONS, HANDOVER_ITERATIONS]
            .map(|(each, most)| budget.iterations.saturating_mul(each).min(most));
        let handover = Budget { iterations: handover, tolerance: 0.0 };
        let mut dictionary =
            self.descend_cold(&pilot, dictionary, Budget { iterations, ..budget }, ctx)?.dictionary;
        self.rescale(&mut dictionary);
        let (encoder, penalties) =
            (Encoder::new(&dictionary, self.objective, handover), [[self.problem.penalty; WIDTH]]);
        let activations =
            self.problem.data.par_chunks(1).flat_map_iter(|data| encoder.solve(data, &penalties)).collect();
        self.descend(&self.problem, dictionary, activations, budget, ctx)
    }

    /// Whether the fit holds under a thousandth of the data's sum.
    pub(super) fn has_vanished(&self, solution: &Solution<T>) -> bool {
        let sum = |panels: &[Panel<T>], weight: &dyn Fn(usize) -> f64| -> f64 {
            let rows = panels.iter().flat_map(|panel| panel.iter().enumerate());
            rows.map(|(index, row)| weight(index) * total(row, WIDTH)).sum()
        };
        let masses = solution.dictionary.row_sum();
        sum(&solution.pass.activations, &|atom| masses[atom].as_f64())
            < 1e-3 * sum(&self.problem.data, &|_| 1.0)
    }

    fn with_given_atoms(&self, mut dictionary: DMatrix<T>) -> DMatrix<T> {
        let given = &mut dictionary.as_mut_slice()[..self.given.atoms.len()];
        given.copy_from_slice(self.given.atoms);
        if !self.objective.is_least_squares() {
            let movable = given.chunks_exact_mut(self.rows).skip(self.given.frozen);
            movable.filter(|atom| atom.contains(&T::zero())).for_each(make_positive);
        }
        self.rescale(&mut dictionary);
        dictionary
    }

    fn rescale(&self, dictionary: &mut DMatrix<T>) {
        normalize_columns(dictionary);
        if !self.objective.is_least_squares() {
            dictionary.apply(|value| *value = value.max(T::of(FLOOR)));
        }
    }

    fn descend_cold(
        &self,
        problem: &Problem<T>,
        dictionary: DMatrix<T>,
        budget: Budget,
        ctx: &Context,
    ) -> Result<Solution<T>> {
        let mass = dictionary.sum();
        let activations =
            problem.data.par_iter().map(|data| even_activations(data, dictionary.ncols(), mass)).collect();
        self.descend(problem, dictionary, activations, budget, ctx)
    }

    fn descend(
        &self,
        problem: &Problem<T>,
        dictionary: DMatrix<T>,
        activations: Vec<Panel<T>>,
        budget: Budget,
        ctx: &Context,
    ) -> Result<Solution<T>> {
        if self.objective.is_least_squares() {
            descend(&Hals(problem), dictionary, activations, budget, ctx)
        } else {
            descend(&Multiplicative(problem), dictionary, activations, budget, ctx)
        }
    }
}
