//! Activations on a fixed dictionary. Each column starts from a point that depends on it alone, has
//! its own momentum and stops by itself.

use super::schemes::{LeastSquares, Objective};
use crate::atoms::unit_atoms;
use crate::layout::panel::{Panel, Row, WIDTH, gain, peak};
use crate::solvers::descent::momentum;
use crate::solvers::multiplicative::{self, CLOSE_FIT, FLOOR, RUN_UP, Updater};
use sonodict_core::Budget;
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::parallel::*;

/// Under a penalty, activations below this share of a column's largest are on their way to zero,
/// which multiplicative updates never reach.
const VANISHED: f64 = 1e-6;
/// Sweeps have no momentum, so what is left to gain is many times what the last one gained.
const SWEEPS_TO_COME: f64 = 10.0;
/// The most panels that pass through one set of lanes.
const LONGEST_QUEUE: usize = 24;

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
        // No column's code depends on its neighbours, so the cut may follow the number of threads.
        let share = columns.div_ceil(WIDTH * sonodict_kernels::parallel::current_num_threads()).max(1);
        let width = WIDTH * share.div_ceil(share.div_ceil(LONGEST_QUEUE));
        let tasks = data.par_chunks(self.rows * width).zip(codes.par_chunks_mut(atoms * width));
        tasks.for_each(|(data, codes)| self.encode_columns(data, codes));
        DMatrix::from_vec(atoms, columns, codes)
    }

    fn encode_columns(&self, data: &[T], codes: &mut [T]) {
        let peaks: Vec<T> = data.chunks_exact(self.rows).map(peak).collect();
        let (mut panels, mut penalties) = (Vec::new(), Vec::new());
        for (columns, peaks) in data.chunks(self.rows * WIDTH).zip(peaks.chunks(WIDTH)) {
            let gains = std::array::from_fn(|lane| gain(peaks.get(lane).copied().unwrap_or_default()));
            panels.push(Panel::from_columns(columns, self.rows, &gains));
            penalties.push(gains.map(|gain| self.objective.penalty(gain)));
        }
        let solved = self.solve(&panels, &penalties);
        for (column, (code, &top)) in codes.chunks_exact_mut(self.to_given.len()).zip(&peaks).enumerate() {
            solved[column / WIDTH].write_column(column % WIDTH, code);
            let vanished =
                if self.objective.sparsity > 0.0 { T::of(VANISHED) * peak(code) } else { T::zero() };
            let least = vanished.max(T::of(2.0 * FLOOR));
            let level = if top > T::zero() { gain(top).recip() } else { T::zero() };
            for (value, &to_given) in code.iter_mut().zip(&self.to_given) {
                *value = if *value > least { *value * level * to_given } else { T::zero() };
            }
        }
    }

    /// The activations of the atoms at unit norm, for panels of data with a peak of at most one.
    pub(super) fn solve(&self, data: &[Panel<T>], penalties: &[Row<T>]) -> Vec<Panel<T>> {
        let starts = data.iter().map(|data| even_activations(data, self.to_given.len(), self.mass));
        match &self.solver {
            Solver::LeastSquares(solver) => {
                data.iter().zip(starts).map(|(data, start)| self.sweep(solver, data, start)).collect()
            }
            Solver::Multiplicative(updater) => self.multiply(updater, data, penalties, starts.collect()),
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

    /// Replaces the starts in `codes` by the solutions. Some columns take several times as many updates
    /// as others, so a lane whose column has stopped takes the next one that waits.
    fn multiply(
        &self,
        updater: &Updater<T>,
        all_data: &[Panel<T>],
        all_penalties: &[Row<T>],
        mut codes: Vec<Panel<T>>,
    ) -> Vec<Panel<T>> {
        let divergence = self.objective.divergence;
        // Shorter steps gain less, however much is left.
        let tolerance = self.budget.tolerance * divergence.exponent().powi(2);
        let (mut data, mut penalties) = (Panel::copy_of(&all_data[0]), all_penalties[0]);
        let (mut other, mut current) = (Panel::copy_of(&codes[0]), Panel::copy_of(&codes[0]));
        let (mut slopes, mut waiting) = (divergence.slopes(self.rows), WIDTH..codes.len() * WIDTH);
        let mut columns: [Option<usize>; WIDTH] = std::array::from_fn(Some);
        let (mut updates, mut streaks) = ([0; WIDTH], [0; WIDTH]);
        while columns.iter().any(Option::is_some) {
            multiplicative::extrapolate(&current, &mut other, &streaks.map(momentum));
            let costs = divergence.weigh::<T, false>((&data, WIDTH), &updater.synthesis, &other, &mut slopes);
            let progress = updater.update([&slopes.pull, &slopes.push], &penalties, &current, &mut other);
            std::mem::swap(&mut current, &mut other);
            for (lane, held) in columns.iter_mut().enumerate() {
                // A move against the gradient means that the momentum has overshot.
                streaks[lane] = if progress.from_last[lane] > T::zero() { streaks[lane] + 1 } else { 0 };
                updates[lane] += 1;
                let stalled =
                    || progress.map(|row| row[lane].as_f64()).has_stalled(costs[lane].as_f64(), tolerance);
                let stopped = updates[lane] >= self.budget.iterations || updates[lane] >= RUN_UP && stalled();
                let Some(done) = held.filter(|_| stopped) else { continue };
                codes[done / WIDTH].set_lane(done % WIDTH, &current, lane);
                *held = waiting.next();
                if let Some(next) = *held {
                    let (panel, place) = (next / WIDTH, next % WIDTH);
                    data.set_lane(lane, &all_data[panel], place);
                    current.set_lane(lane, &codes[panel], place);
                    other.set_lane(lane, &codes[panel], place);
                    (penalties[lane], updates[lane], streaks[lane]) = (all_penalties[panel][place], 0, 0);
                }
            }
        }
        codes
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
            self.values.set_lane(lane, values, lane);
        }
        self.running.is_empty()
    }

    fn with_rest(mut self, values: &[Row<T>]) -> Panel<T> {
        self.record(values, |_| true);
        self.values
    }
}
