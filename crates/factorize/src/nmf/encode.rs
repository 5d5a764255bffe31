//! Activations on a fixed dictionary. Each column starts from a point that depends on it alone, has
//! its own momentum and stops by itself.

use super::budget::Budget;
use super::descent::momentum;
use super::multiplicative::{self, CLOSE_FIT, FLOOR, RUN_UP, Updater};
use super::panel::{Panel, Row, WIDTH, gain, peak};
use super::schemes::{LeastSquares, Objective};
use super::start::unit_atoms;
use rayon::prelude::*;
use sonodict_core::{DMatrix, Real};

/// Under a penalty, activations below this share of a column's largest are on their way to zero,
/// which multiplicative updates never reach.
const VANISHED: f64 = 1e-6;
/// Sweeps have no momentum, so what is left to gain is many times what the last one gained.
const SWEEPS_TO_COME: f64 = 10.0;

enum Solver<T> {
    LeastSquares(LeastSquares<T>),
    Multiplicative(Updater<T>),
}

pub(super) struct Encoder<T> {
    solver: Solver<T>,
    objective: Objective,
    budget: Budget,
    rows: usize,
    /// What turns an activation of each atom at unit norm into one of the atom as it was given.
    to_given: Vec<T>,
    /// The sum of all the atoms at unit norm.
    mass: T,
}

impl<T: Real> Encoder<T> {
    pub(super) fn new(dictionary: &DMatrix<T>, objective: Objective, budget: Budget) -> Self {
        let (rows, (mut unit, to_given)) = (dictionary.nrows(), unit_atoms(dictionary));
        let solver = if objective.is_least_squares() {
            Solver::LeastSquares(LeastSquares::new(&unit))
        } else {
            unit.apply(|value| *value = value.max(T::of(FLOOR)));
            Solver::Multiplicative(Updater::new(&unit, 1, objective.divergence))
        };
        Self { solver, objective, budget, rows, to_given, mass: unit.sum() }
    }

    /// Atoms x columns, for a column-major matrix.
    pub(super) fn encode(&self, data: &[T]) -> DMatrix<T> {
        let (atoms, columns) = (self.to_given.len(), data.len() / self.rows);
        let mut codes = vec![T::zero(); atoms * columns];
        let panels = data.par_chunks(self.rows * WIDTH).zip(codes.par_chunks_mut(atoms * WIDTH));
        panels.for_each(|(data, codes)| self.encode_columns(data, codes));
        DMatrix::from_vec(atoms, columns, codes)
    }

    fn encode_columns(&self, data: &[T], codes: &mut [T]) {
        let mut peaks = [T::zero(); WIDTH];
        peaks.iter_mut().zip(data.chunks_exact(self.rows)).for_each(|(out, column)| *out = peak(column));
        let gains = peaks.map(gain);
        let penalties = gains.map(|gain| self.objective.penalty(gain));
        let solved = self.solve(&Panel::from_columns(data, self.rows, &gains), &penalties);
        for (lane, code) in codes.chunks_exact_mut(self.to_given.len()).enumerate() {
            solved.write_column(lane, code);
            let vanished =
                if self.objective.sparsity > 0.0 { T::of(VANISHED) * peak(code) } else { T::zero() };
            let least = vanished.max(T::of(2.0 * FLOOR));
            let level = if peaks[lane] > T::zero() { gains[lane].recip() } else { T::zero() };
            for (value, &to_given) in code.iter_mut().zip(&self.to_given) {
                *value = if *value > least { *value * level * to_given } else { T::zero() };
            }
        }
    }

    /// The activations of the atoms at unit norm, for data with a peak of at most one.
    pub(super) fn solve(&self, data: &[Row<T>], penalties: &Row<T>) -> Panel<T> {
        let start = even_activations(data, self.to_given.len(), self.mass);
        match &self.solver {
            Solver::LeastSquares(solver) => self.sweep(solver, data, start),
            Solver::Multiplicative(updater) => self.multiply(updater, data, penalties, start),
        }
    }

    fn sweep(&self, solver: &LeastSquares<T>, data: &[Row<T>], mut values: Panel<T>) -> Panel<T> {
        let (mut targets, mut finished) = (Panel::zeros(values.len()), Finished::new(values.len()));
        solver.targets(data, &mut targets);
        let mut energies = [T::zero(); WIDTH];
        for row in data {
            energies.iter_mut().zip(row).for_each(|(sum, &value)| *sum += value * value);
        }
        let (mut enough, share) = ([T::zero(); WIDTH], T::of(self.budget.tolerance / SWEEPS_TO_COME));
        for sweep in 0..self.budget.iterations {
            // The cost is dearer than a sweep, and soon changes little.
            if sweep >= 4 && sweep.is_power_of_two() {
                let costs = solver.costs(data, &values);
                enough =
                    std::array::from_fn(|lane| share * costs[lane].max(T::of(CLOSE_FIT) * energies[lane]));
            }
            let moves = solver.sweeper.sweep(&targets, &mut values);
            if finished.record(&values, |lane| moves[lane] <= enough[lane]) {
                break;
            }
        }
        finished.with_rest(&values)
    }

    fn multiply(
        &self,
        updater: &Updater<T>,
        data: &[Row<T>],
        penalties: &Row<T>,
        start: Panel<T>,
    ) -> Panel<T> {
        let divergence = self.objective.divergence;
        // Shorter steps gain less, however much is left.
        let tolerance = self.budget.tolerance * divergence.exponent().powi(2);
        let (mut slopes, mut finished) = (divergence.slopes(self.rows), Finished::new(start.len()));
        let (mut other, mut current) = (Panel::repeat(&start[0], start.len()), start);
        let mut streaks = [0; WIDTH];
        for update in 1..=self.budget.iterations {
            multiplicative::extrapolate(&current, &mut other, &streaks.map(momentum));
            let costs = divergence.weigh::<T, false>((data, WIDTH), &updater.synthesis, &other, &mut slopes);
            let progress = updater.update([&slopes.pull, &slopes.push], penalties, &current, &mut other);
            std::mem::swap(&mut current, &mut other);
            // A move against the gradient means that the momentum has overshot.
            for (streak, &fall) in streaks.iter_mut().zip(&progress.from_last) {
                *streak = if fall > T::zero() { *streak + 1 } else { 0 };
            }
            let stalled = |lane: usize| {
                progress.map(|row| row[lane].as_f64()).has_stalled(costs[lane].as_f64(), tolerance)
            };
            if update >= RUN_UP && finished.record(&current, stalled) {
                break;
            }
        }
        finished.with_rest(&current)
    }
}

/// Equal activations that give each column its sum, on atoms whose entries add up to `mass`.
pub(super) fn even_activations<T: Real>(data: &[Row<T>], atoms: usize, mass: T) -> Panel<T> {
    let mut sums = [T::zero(); WIDTH];
    for row in data {
        sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += value);
    }
    Panel::repeat(&sums.map(|sum| (sum / mass.max(T::one())).max(T::of(FLOOR))), atoms)
}

/// Each column as it was when it stopped. Its lane runs on with the others, and is ignored.
struct Finished<T> {
    values: Panel<T>,
    running: Vec<usize>,
}

impl<T: Real> Finished<T> {
    fn new(atoms: usize) -> Self {
        Self { values: Panel::zeros(atoms), running: (0..WIDTH).collect() }
    }

    /// Keeps the columns that have just `stopped`. True when none is left.
    fn record(&mut self, values: &[Row<T>], stopped: impl Fn(usize) -> bool) -> bool {
        for lane in self.running.extract_if(.., |lane| stopped(*lane)) {
            self.values.iter_mut().zip(values).for_each(|(kept, row)| kept[lane] = row[lane]);
        }
        self.running.is_empty()
    }

    fn with_rest(mut self, values: &[Row<T>]) -> Panel<T> {
        self.record(values, |_| true);
        self.values
    }
}
