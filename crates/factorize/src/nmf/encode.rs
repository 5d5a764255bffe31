//! Activations on a fixed dictionary. Each column starts from a point that depends on it alone, has
//! its own momentum and stops by itself.

use super::column::ColumnSolver;
use super::objective::Objective;
use super::schemes::LeastSquares;
use crate::atoms::unit_atoms;
use crate::layout::panel::{Panel, Row, WIDTH, gain};
use crate::solvers::descent::momentum;
use crate::solvers::divergence::{Gradient, Observed};
use crate::solvers::multiplicative::{self, CLOSE_FIT, FLOOR, Progress, RUN_UP, Updater};
use sonodict_core::{Budget, DMatrix, Real};
use sonodict_kernels::parallel::*;
use sonodict_kernels::peak;

/// Under a penalty, activations below this share of a column's largest are on their way to zero,
/// which multiplicative updates never reach.
const VANISHED: f64 = 1e-6;
/// Sweeps have no momentum, so what is left to gain is many times what the last one gained.
const SWEEPS_TO_COME: f64 = 10.0;
/// The most panels that pass through one set of lanes.
const LONGEST_QUEUE: usize = 24;
/// Up to so many columns take less time one by one than as a panel.
const FEW_COLUMNS: usize = 8;

enum Solver<T> {
    LeastSquares(LeastSquares<T>),
    Multiplicative(Updater<T>),
}

/// A dictionary, ready to encode columns.
pub(crate) struct Coder<T> {
    solver: Solver<T>,
    objective: Objective,
    budget: Budget,
    rows: usize,
    /// What turns an activation of each atom at unit norm into one of the atom as it was given.
    to_given: Vec<T>,
    unit: DMatrix<T>,
    /// The sum of all the atoms at unit norm.
    mass: T,
}

/// Room for [`Coder::solve`].
#[derive(Clone)]
pub(super) struct Scratch<T: Real> {
    /// The columns that are in the lanes now.
    data: Panel<T>,
    current: Panel<T>,
    other: Panel<T>,
    gradient: Gradient<T>,
}

/// Room for [`Coder::encode_into`]: a queue of panels.
#[derive(Clone)]
pub(crate) struct Workspace<T: Real> {
    data: Vec<Panel<T>>,
    peaks: Vec<Row<T>>,
    penalties: Vec<Row<T>>,
    codes: Vec<Panel<T>>,
    scratch: Scratch<T>,
    single: Option<ColumnSolver<T>>,
}

impl<T: Real> Coder<T> {
    pub(super) fn new(dictionary: &DMatrix<T>, objective: Objective, budget: Budget) -> Self {
        let (rows, (mut unit, to_given)) = (dictionary.nrows(), unit_atoms(dictionary));
        let solver = if objective.is_least_squares() {
            Solver::LeastSquares(LeastSquares::new(&unit))
        } else {
            unit.apply(|value| *value = value.max(T::of(FLOOR)));
            Solver::Multiplicative(Updater::new(&unit, 1, objective.divergence))
        };
        Self { solver, objective, budget, rows, to_given, mass: unit.sum(), unit }
    }

    /// The shape of the dictionary.
    pub(crate) fn shape(&self) -> (usize, usize) {
        (self.rows, self.to_given.len())
    }

    pub(super) fn scratch(&self) -> Scratch<T> {
        let (rows, atoms) = self.shape();
        // Sweeps read the data where it is, and have no gradient.
        let rows = if self.objective.is_least_squares() { 0 } else { rows };
        let gradient = self.objective.divergence.zero_gradient(rows);
        Scratch {
            data: Panel::zeros(rows),
            current: Panel::zeros(atoms),
            other: Panel::zeros(atoms),
            gradient,
        }
    }

    /// Room for a queue of so many `panels`.
    fn workspace(&self, panels: usize) -> Workspace<T> {
        let queue = |rows| Vec::from_iter((0..panels).map(|_| Panel::zeros(rows)));
        let (peaks, penalties) = (vec![[T::zero(); WIDTH]; panels], vec![[T::zero(); WIDTH]; panels]);
        Workspace {
            data: queue(self.rows),
            peaks,
            penalties,
            codes: queue(self.to_given.len()),
            scratch: self.scratch(),
            single: None,
        }
    }

    /// Room for blocks that are mostly of one column or a few.
    pub(crate) fn real_time_workspace(&self) -> Workspace<T> {
        let single = matches!(self.solver, Solver::Multiplicative(_)).then(|| ColumnSolver::new(&self.unit));
        Workspace { single, ..self.workspace(1) }
    }

    /// Atoms x columns, for a column-major matrix, on all threads.
    pub(super) fn encode(&self, data: &[T]) -> DMatrix<T> {
        let (atoms, columns) = (self.to_given.len(), data.len() / self.rows);
        let mut codes = vec![T::zero(); atoms * columns];
        // No column's code depends on its neighbours, so the cut may follow the number of threads.
        let share = columns.div_ceil(WIDTH * current_num_threads()).max(1);
        let panels = share.div_ceil(share.div_ceil(LONGEST_QUEUE));
        let tasks =
            data.par_chunks(self.rows * WIDTH * panels).zip(codes.par_chunks_mut(atoms * WIDTH * panels));
        tasks.for_each_init(
            || self.workspace(panels),
            |workspace, (data, codes)| self.encode_into(data, codes, workspace),
        );
        DMatrix::from_vec(atoms, columns, codes)
    }

    /// Writes the `codes` of any number of columns, on this thread and with no allocation.
    pub(crate) fn encode_into(&self, columns: &[T], codes: &mut [T], workspace: &mut Workspace<T>) {
        let ((rows, atoms), queue) = (self.shape(), WIDTH * workspace.data.len());
        let Workspace { data, peaks, penalties, codes: solved, scratch, single } = workspace;
        if let (Solver::Multiplicative(updater), Some(single)) = (&self.solver, single)
            && columns.len() <= FEW_COLUMNS * rows
        {
            let pairs = columns.chunks_exact(rows).zip(codes.chunks_exact_mut(atoms));
            return pairs.for_each(|(column, code)| self.encode_column(updater, single, column, code));
        }
        for (columns, codes) in columns.chunks(rows * queue).zip(codes.chunks_mut(atoms * queue)) {
            for (index, columns) in columns.chunks(rows * WIDTH).enumerate() {
                peaks[index] =
                    std::array::from_fn(|lane| columns.chunks_exact(rows).nth(lane).map_or(T::zero(), peak));
                let gains = peaks[index].map(gain);
                data[index].load(columns, &gains);
                penalties[index] = gains.map(|gain| self.objective.penalty(gain));
            }
            let used = ..columns.len().div_ceil(rows * WIDTH);
            self.solve(&data[used], &penalties[used], &mut solved[used], scratch);
            for (column, (code, &top)) in codes.chunks_exact_mut(atoms).zip(peaks.as_flattened()).enumerate()
            {
                solved[column / WIDTH].write_column(column % WIDTH, code);
                self.unscale(code, top);
            }
        }
    }

    fn encode_column(
        &self,
        updater: &Updater<T>,
        solver: &mut ColumnSolver<T>,
        column: &[T],
        code: &mut [T],
    ) {
        let top = peak(column);
        solver.data.iter_mut().zip(column).for_each(|(scaled, &value)| *scaled = value * gain(top));
        code.fill(even_activation(solver.data.iter().fold(T::zero(), |sum, &value| sum + value), self.mass));
        let (penalty, is_done) = (self.objective.penalty(gain(top)), |updates, progress, cost| {
            self.is_done(updates, progress, cost)
        });
        solver.solve((updater, self.objective.divergence), penalty, code, is_done);
        self.unscale(code, top);
    }

    /// Whether a column stops after so many multiplicative `updates`, given the last one's `progress` from `cost`.
    fn is_done(&self, updates: usize, progress: Progress<T>, cost: T) -> bool {
        // Shorter steps gain less, however much is left.
        let tolerance = || self.budget.tolerance * self.objective.divergence.exponent().powi(2);
        let stalled = || progress.map(|value| value.as_f64()).has_stalled(cost.as_f64(), tolerance());
        updates >= self.budget.iterations || updates >= RUN_UP && stalled()
    }

    /// Turns the code of a column scaled to a peak of one, on atoms at unit norm, into that of the column as it was.
    fn unscale(&self, code: &mut [T], column_peak: T) {
        let vanished = if self.objective.sparsity > 0.0 { T::of(VANISHED) * peak(code) } else { T::zero() };
        let least = vanished.max(T::of(2.0 * FLOOR));
        let level = if column_peak > T::zero() { gain(column_peak).recip() } else { T::zero() };
        for (value, &to_given) in code.iter_mut().zip(&self.to_given) {
            *value = if *value > least { *value * level * to_given } else { T::zero() };
        }
    }

    /// Writes the activations of the atoms at unit norm, for panels of data with a peak of at most one.
    pub(super) fn solve(
        &self,
        data: &[Panel<T>],
        penalties: &[Row<T>],
        codes: &mut [Panel<T>],
        scratch: &mut Scratch<T>,
    ) {
        data.iter().zip(&mut *codes).for_each(|(data, codes)| codes.fill(even_activations(data, self.mass)));
        match &self.solver {
            Solver::LeastSquares(solver) => {
                data.iter().zip(codes).for_each(|(data, codes)| self.sweep(solver, data, codes, scratch));
            }
            Solver::Multiplicative(updater) => self.multiply(updater, data, penalties, codes, scratch),
        }
    }

    /// Replaces the starts in `codes` by each column as it was when it stopped. Its lane runs on, and is ignored.
    fn sweep(
        &self,
        solver: &LeastSquares<T>,
        data: &[Row<T>],
        codes: &mut Panel<T>,
        scratch: &mut Scratch<T>,
    ) {
        let Scratch { current: values, other: targets, .. } = scratch;
        values.copy_from_slice(codes);
        solver.targets(data, targets);
        let (mut energies, mut running) = ([T::zero(); WIDTH], [true; WIDTH]);
        for row in data {
            energies.iter_mut().zip(row).for_each(|(sum, &value)| *sum += value * value);
        }
        let (mut enough, share) = ([T::zero(); WIDTH], T::of(self.budget.tolerance / SWEEPS_TO_COME));
        for sweep in 0..self.budget.iterations {
            // The cost is dearer than a sweep, and soon changes little.
            if sweep >= 4 && sweep.is_power_of_two() {
                let costs = solver.costs(data, values);
                enough =
                    std::array::from_fn(|lane| share * costs[lane].max(T::of(CLOSE_FIT) * energies[lane]));
            }
            let moves = solver.sweeper.sweep(targets, values);
            for (lane, running) in running.iter_mut().enumerate() {
                if *running && (moves[lane] <= enough[lane] || sweep + 1 == self.budget.iterations) {
                    codes.set_lane(lane, values, lane);
                    *running = false;
                }
            }
            if !running.contains(&true) {
                break;
            }
        }
    }

    /// Replaces the starts in `codes` by the solutions. Some columns take several times as many updates
    /// as others, so a lane whose column has stopped takes the next one that waits.
    fn multiply(
        &self,
        updater: &Updater<T>,
        all_data: &[Panel<T>],
        all_penalties: &[Row<T>],
        codes: &mut [Panel<T>],
        Scratch { data, current, other, gradient }: &mut Scratch<T>,
    ) {
        let divergence = self.objective.divergence;
        let (mut penalties, mut waiting) = (all_penalties[0], WIDTH..codes.len() * WIDTH);
        data.copy_from_slice(&all_data[0]);
        current.copy_from_slice(&codes[0]);
        other.copy_from_slice(&codes[0]);
        let mut columns: [Option<usize>; WIDTH] = std::array::from_fn(Some);
        let (mut updates, mut streaks) = ([0; WIDTH], [0; WIDTH]);
        while columns.iter().any(Option::is_some) {
            multiplicative::extrapolate(current, other, &streaks.map(momentum));
            let observed = Observed { values: data, weights: None, live: WIDTH };
            let costs = divergence.evaluate::<T, false>(observed, &updater.synthesis, other, gradient);
            let progress = updater.update([&gradient.pull, &gradient.push], &penalties, None, current, other);
            std::mem::swap(current, other);
            for (lane, held) in columns.iter_mut().enumerate() {
                // A move against the gradient means that the momentum has overshot.
                streaks[lane] = if progress.from_last[lane] > T::zero() { streaks[lane] + 1 } else { 0 };
                updates[lane] += 1;
                let stopped = self.is_done(updates[lane], progress.map(|row| row[lane]), costs[lane]);
                let Some(done) = held.filter(|_| stopped) else { continue };
                codes[done / WIDTH].set_lane(done % WIDTH, current, lane);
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
    }
}

/// The activation of every atom that gives each column its sum, on atoms whose entries add up to `mass`.
pub(super) fn even_activations<T: Real>(data: &[Row<T>], mass: T) -> Row<T> {
    let mut sums = [T::zero(); WIDTH];
    for row in data {
        sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += value);
    }
    sums.map(|sum| even_activation(sum, mass))
}

fn even_activation<T: Real>(column_sum: T, mass: T) -> T {
    (column_sum / mass.max(T::one())).max(T::of(FLOOR))
}
