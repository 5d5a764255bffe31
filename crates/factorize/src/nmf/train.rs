//! One training run: a first dictionary, a pilot run on a sample, then passes over all the data.

use super::data::Data;
use super::encode::{Coder, Scratch, even_activations};
use super::objective::Objective;
use super::sample::sample_columns;
use super::schemes::{Hals, Multiplicative, Problem};
use super::start::NmfStart;
use crate::atoms::make_positive;
use crate::layout::panel::{Panel, WIDTH, total};
use crate::solvers::descent::{Solution, descend};
use crate::solvers::multiplicative::FLOOR;
use sonodict_core::{Budget, Context, DMatrix, DMatrixView, Real, Result, Trace};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{length, normalize, normalize_columns};

/// The columns in the pilot's sample: so many for each atom, and never fewer than for 32 atoms.
const SAMPLE_PER_ATOM: usize = 32;
/// Iterations of the pilot for each one allowed on all the data, and at most.
const PILOT_ITERATIONS: (usize, usize) = (32, 96);
/// Those of the encoding that carries the pilot's dictionary over to all the data, likewise.
const HANDOVER_ITERATIONS: (usize, usize) = (4, 8);

/// The first atoms as the caller supplies them, of which the first `fixed` must not move.
#[derive(Default)]
pub(super) struct FirstAtoms<T> {
    pub(super) values: Vec<T>,
    pub(super) fixed: usize,
}

/// What all the restarts share.
pub(super) struct Training<'a, T: Real> {
    data: &'a Data<'a, T>,
    first: &'a FirstAtoms<T>,
    objective: Objective,
    problem: Problem<T>,
}

impl<'a, T: Real> Training<'a, T> {
    pub(super) fn new(data: &'a Data<T>, mut objective: Objective, first: &'a FirstAtoms<T>) -> Self {
        if data.weights.is_some() {
            objective.divergence = objective.divergence.weighted();
        }
        Self { data, first, objective, problem: Problem::new(data, objective, first.fixed) }
    }

    pub(super) fn run(
        &self,
        start: NmfStart,
        atoms: usize,
        budget: Budget,
        ctx: &Context,
    ) -> Result<Solution<T>> {
        let (mut random, Data { values, weights, rows, .. }) = (ctx.random(0), self.data);
        let (count, by_loudness) = (SAMPLE_PER_ATOM * atoms.max(32), self.objective.is_least_squares());
        let mut same_draws = random.clone();
        let sample = sample_columns(values, *rows, self.problem.gain, count, by_loudness, &mut random);
        let dictionary = self.with_first_atoms(start.dictionary(&sample, atoms, &mut random)?);
        if let Some(weights) = weights {
            let weights =
                sample_columns(weights, *rows, self.problem.weight_gain, count, by_loudness, &mut same_draws);
            let dictionary = self.completing_pilot(
                &self.problem.on_sample(&sample, Some(&weights)),
                dictionary,
                budget,
                ctx,
            )?;
            return self.descend_cold(&self.problem, dictionary, budget, ctx);
        }
        // The columns of a sample have no neighbours in time.
        if 4 * sample.ncols() > self.problem.columns || self.objective.smoothness > 0.0 {
            return self.descend_cold(&self.problem, dictionary, budget, ctx);
        }
        // The early iterations move the atoms far, and a sample shows the way at a fraction of the cost.
        let [iterations, handover] = [PILOT_ITERATIONS, HANDOVER_ITERATIONS]
            .map(|(each, most)| budget.iterations.saturating_mul(each).min(most));
        let (pilot, handover) =
            (self.problem.on_sample(&sample, None), Budget { iterations: handover, tolerance: 0.0 });
        let mut dictionary =
            self.descend_cold(&pilot, dictionary, Budget { iterations, ..budget }, ctx)?.dictionary;
        self.rescale(&mut dictionary);
        let (coder, penalties) =
            (Coder::new(&dictionary, self.objective, handover), [[self.problem.penalty; WIDTH]]);
        let encode = |scratch: &mut Scratch<T>, data: &[Panel<T>]| {
            let mut codes = Panel::zeros(atoms);
            coder.solve(data, &penalties, std::slice::from_mut(&mut codes), scratch);
            codes
        };
        let activations = self.problem.data.par_chunks(1).map_init(|| coder.scratch(), encode).collect();
        self.descend(&self.problem, dictionary, activations, budget, ctx)
    }

    /// Improves a start that was made from guesses of the missing entries. HALS revises those guesses in far fewer
    /// iterations than multiplicative updates take to escape from them, so it goes first at every beta.
    fn completing_pilot(
        &self,
        pilot: &Problem<T>,
        dictionary: DMatrix<T>,
        budget: Budget,
        ctx: &Context,
    ) -> Result<DMatrix<T>> {
        let budget = Budget { iterations: budget.iterations.min(PILOT_ITERATIONS.1), ..budget };
        let activations = cold_activations(pilot, &dictionary);
        let mut dictionary = descend(&Hals(pilot), dictionary, activations, budget, ctx)?.dictionary;
        dictionary
            .as_mut_slice()
            .chunks_exact_mut(self.data.rows)
            .skip(self.first.fixed)
            .for_each(make_positive);
        self.rescale(&mut dictionary);
        Ok(dictionary)
    }

    /// Descends from the first atoms, which are all of them, and from their `activations` if there are any. Nothing
    /// is lifted off zero by more than the floor, so the objective starts where it was.
    pub(super) fn resume(
        &self,
        activations: Option<DMatrixView<'_, T>>,
        budget: Budget,
        ctx: &Context,
    ) -> Result<Solution<T>> {
        let (rows, values) = (self.data.rows, &self.first.values);
        let mut dictionary = DMatrix::from_column_slice(rows, values.len() / rows, values);
        let norms = self.rescale(&mut dictionary);
        let Some(activations) = activations else {
            return self.descend_cold(&self.problem, dictionary, budget, ctx);
        };
        let (gain, floor) =
            (self.problem.gain.as_f64(), if self.objective.is_least_squares() { 0.0 } else { FLOOR });
        let scaled = activations
            .map_with_location(|atom, _, value| T::of((value.as_f64() * norms[atom] * gain).max(floor)));
        self.descend(
            &self.problem,
            dictionary,
            Panel::cut(scaled.as_slice(), norms.len(), T::one()),
            budget,
            ctx,
        )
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

    /// The fixed atoms as they were given, and the others at unit norm.
    pub(super) fn dictionary(&self, solution: &Solution<T>) -> DMatrix<T> {
        let (mut dictionary, fixed) = (solution.dictionary.clone(), ..self.first.fixed * self.data.rows);
        for atom in dictionary.as_mut_slice().chunks_exact_mut(self.data.rows) {
            // An atom that died in the last iterations becomes flat, so that every atom has unit norm.
            if normalize(atom) == 0.0 {
                make_positive(atom);
            }
        }
        dictionary.as_mut_slice()[fixed].copy_from_slice(&self.first.values[fixed]);
        dictionary
    }

    /// The activations that go with [`dictionary`](Self::dictionary), in the data's own units.
    pub(super) fn activations(&self, solution: &Solution<T>, dictionary: &DMatrix<T>) -> DMatrix<T> {
        let norm = |dictionary: &DMatrix<T>, atom| length(dictionary.column(atom).as_slice());
        let scale =
            |atom| norm(&solution.dictionary, atom) / norm(dictionary, atom) / self.problem.gain.as_f64();
        let scales = Vec::from_iter((0..dictionary.ncols()).map(scale));
        DMatrix::from_fn(scales.len(), self.problem.columns, |atom, column| {
            let value = solution.pass.activations[column / WIDTH][atom][column % WIDTH].as_f64();
            T::of(if value > 2.0 * FLOOR && scales[atom].is_finite() { value * scales[atom] } else { 0.0 })
        })
    }

    /// The trace in the data's own units.
    pub(super) fn trace(&self, solution: &Solution<T>) -> Trace {
        let objective = solution.trace.objective.iter().map(|value| value * self.problem.unit);
        Trace::new(objective.collect(), solution.trace.converged)
    }

    fn with_first_atoms(&self, mut dictionary: DMatrix<T>) -> DMatrix<T> {
        let first = &mut dictionary.as_mut_slice()[..self.first.values.len()];
        first.copy_from_slice(&self.first.values);
        if !self.objective.is_least_squares() {
            let movable = first.chunks_exact_mut(self.data.rows).skip(self.first.fixed);
            movable.filter(|atom| atom.contains(&T::zero())).for_each(make_positive);
        }
        self.rescale(&mut dictionary);
        dictionary
    }

    /// Scales the atoms to unit norm, and gives the norms that they had.
    fn rescale(&self, dictionary: &mut DMatrix<T>) -> Vec<f64> {
        let norms = normalize_columns(dictionary);
        if !self.objective.is_least_squares() {
            dictionary.apply(|value| *value = value.max(T::of(FLOOR)));
        }
        norms
    }

    fn descend_cold(
        &self,
        problem: &Problem<T>,
        dictionary: DMatrix<T>,
        budget: Budget,
        ctx: &Context,
    ) -> Result<Solution<T>> {
        let activations = cold_activations(problem, &dictionary);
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

fn cold_activations<T: Real>(problem: &Problem<T>, dictionary: &DMatrix<T>) -> Vec<Panel<T>> {
    let (atoms, mass) = (dictionary.ncols(), dictionary.sum());
    problem.data.par_iter().map(|data| Panel::repeat(&even_activations(data, mass), atoms)).collect()
}
