//! Multiplicative updates for any beta. An atom may span several frames: the dictionary then has a
//! block of columns for each frame, and is applied to activations stacked with their delays.

use super::descent::{Extrapolation, Sums};
use super::divergence::{Divergence, Gradient};
use crate::layout::packed::{Packed, STRIP, Strip};
use crate::layout::panel::{Panel, Row, WIDTH, operand, sum_of};
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::{gemm_add, vectorized, view_mut};

/// The least value of a factor. An exact zero could never grow again, and the product of two floors
/// must not be denormal, which is slow.
pub(crate) const FLOOR: f64 = 1e-16;
/// The most that one update multiplies by, so that nothing overflows.
const LARGEST_RATIO: f64 = 1e6;

/// Until momentum has built up over this many updates, a small gain does not mean that little is left.
pub(crate) const RUN_UP: usize = 10;
/// A cost below this share of the energy counts as an exact fit.
pub(crate) const CLOSE_FIT: f64 = 1e-6;

/// A dictionary, ready to update activations.
pub(crate) struct Updater<T> {
    pub(crate) synthesis: Packed<T>,
    pull: Packed<T>,
    /// With a flat push, the sums of the atoms' frames. Otherwise `pull` serves.
    push: Option<Packed<T>>,
    /// The penalty is on `norm * activation`, which is the activation of the atom at unit norm.
    pub(crate) norms: Vec<T>,
    /// The power to which an update raises `pull / push`.
    pub(crate) exponent: T,
}

/// What an update did, to first order, to each column or to one.
pub(crate) struct Progress<V> {
    /// The fall of the objective from the last iterate.
    pub(crate) from_last: V,
    /// Its fall from the extrapolated point, which is never negative.
    pub(crate) from_ahead: V,
    /// The sum of `fit^beta`, and the penalty.
    pub(crate) energy: V,
}

impl Progress<f64> {
    /// Whether the update gained less than `tolerance` times the divergence `cost`.
    pub(crate) fn has_stalled(&self, cost: f64, tolerance: f64) -> bool {
        // A row that no atom reaches has a huge cost, and an exact fit has none: neither sets the scale.
        let scale = cost.max(CLOSE_FIT * self.energy).min(self.energy);
        self.from_last.abs().max(self.from_ahead) <= tolerance * scale
    }
}

impl<V> Progress<V> {
    pub(crate) fn map<U>(&self, map: impl Fn(&V) -> U) -> Progress<U> {
        Progress {
            from_last: map(&self.from_last),
            from_ahead: map(&self.from_ahead),
            energy: map(&self.energy),
        }
    }
}

impl<T: Real> Updater<T> {
    pub(crate) fn new(dictionary: &DMatrix<T>, frames: usize, divergence: Divergence) -> Self {
        let (rows, atoms) = (dictionary.nrows(), dictionary.ncols() / frames);
        let frame =
            |atom: usize, frame: usize| &dictionary.as_slice()[(frame * atoms + atom) * rows..][..rows];
        let places: Vec<usize> =
            (0..frames).flat_map(|at| at * atoms * rows..(at * atoms + 1) * rows).collect();
        let sums = || Packed::from_fn(atoms, frames, |atom, at| sum_of(frame(atom, at), |x| x));
        let norm = |atom| (0..frames).map(|at| sum_of(frame(atom, at), |x| x * x)).sum::<T>().sqrt();
        let values = dictionary.as_slice();
        Self {
            synthesis: Packed::new(values, rows),
            pull: Packed::from_fn(atoms, frames * rows, |atom, at| values[atom * rows + places[at]]),
            push: divergence.has_flat_push().then(sums),
            norms: (0..atoms).map(norm).collect(),
            exponent: T::of(divergence.exponent()),
        }
    }

    /// Takes one step from `values`, in place, given the pull and the push on their fit, each column's L1
    /// penalty, and the gradient of any `other` penalty. `last` is the iterate that `values` was extrapolated from.
    #[inline(never)]
    pub(crate) fn update(
        &self,
        [fit_pull, fit_push]: [&[Row<T>]; 2],
        penalties: &Row<T>,
        other: Option<&Gradient<T>>,
        last: &[Row<T>],
        values: &mut [Row<T>],
    ) -> Progress<Row<T>> {
        vectorized!(|| {
            let [mut from_last, mut from_ahead, mut energy] = [[T::zero(); WIDTH]; 3];
            let (mut pulls, mut pushes) = (Strip::zeros(), Strip::zeros());
            for strip in 0..values.len().div_ceil(STRIP) {
                self.pull.multiply_strip(strip, fit_pull, &mut pulls);
                self.push.as_ref().unwrap_or(&self.pull).multiply_strip(strip, fit_push, &mut pushes);
                for (atom, (pull, push)) in
                    (strip * STRIP..values.len()).zip(pulls.0.iter_mut().zip(&mut pushes.0))
                {
                    if let Some(other) = other {
                        for lane in 0..WIDTH {
                            pull[lane] += other.pull[atom][lane];
                            push[lane] += other.push[atom][lane];
                        }
                    }
                    let (ahead, last, norm, mut new) = (values[atom], last[atom], self.norms[atom], *pull);
                    for lane in 0..WIDTH {
                        push[lane] += norm * penalties[lane];
                        new[lane] = ratio(pull[lane], push[lane]);
                    }
                    raise(&mut new, self.exponent);
                    for lane in 0..WIDTH {
                        new[lane] = at_least_floor(ahead[lane] * new[lane]);
                        let descent = pull[lane] - push[lane];
                        from_last[lane] += descent * (new[lane] - last[lane]);
                        from_ahead[lane] += descent * (new[lane] - ahead[lane]);
                        energy[lane] += push[lane] * ahead[lane];
                    }
                    values[atom] = new;
                }
            }
            Progress { from_last, from_ahead, energy }
        })
    }

    /// The same step for one column of atoms of one frame, given the pull and the push on its activations.
    /// A flat push need not be given.
    pub(crate) fn update_column(
        &self,
        [pulls, pushes]: [&[T]; 2],
        penalty: T,
        last: &[T],
        values: &mut [T],
    ) -> Progress<T> {
        let [mut from_last, mut from_ahead, mut energy] = [T::zero(); 3];
        vectorized!(|| {
            for (atom, (value, &last)) in values.iter_mut().zip(last).enumerate() {
                let flat = self.push.as_ref().map(|sums| sums.strip(atom / STRIP)[0][atom % STRIP]);
                let (pull, push) = (pulls[atom], flat.unwrap_or(pushes[atom]) + self.norms[atom] * penalty);
                let (ahead, mut step) = (*value, [ratio(pull, push)]);
                raise(&mut step, self.exponent);
                *value = at_least_floor(ahead * step[0]);
                from_last += (pull - push) * (*value - last);
                from_ahead += (pull - push) * (*value - ahead);
                energy += push * ahead;
            }
        });
        Progress { from_last, from_ahead, energy }
    }
}

#[inline(always)]
fn at_least_floor<T: Real>(value: T) -> T {
    if value > T::of(FLOOR) { value } else { T::of(FLOOR) }
}

#[inline(always)]
fn ratio<T: Real>(pull: T, push: T) -> T {
    let ratio = pull / (push + T::min_positive_value());
    if ratio < T::of(LARGEST_RATIO) { ratio } else { T::of(LARGEST_RATIO) }
}

#[inline(always)]
fn raise<T: Real>(ratios: &mut [T], exponent: T) {
    if exponent != T::one() {
        for ratio in ratios {
            *ratio = (exponent * at_least_floor(*ratio).ln_fast()).exp_fast();
        }
    }
}

/// Continues the move from `previous` to `current`. A fall is continued in the reciprocal, so that no
/// value is thrown to zero, from where it could not return.
#[inline(always)]
fn ahead<T: Real>(current: T, previous: T, momentum: T) -> T {
    let change = momentum * (current - previous);
    let rise = if change > T::zero() { change } else { T::zero() };
    at_least_floor(current * ((current + rise) / (current + (rise - change))))
}

/// Replaces `previous` by the point ahead of `current`, with each column's own momentum.
#[inline(never)]
pub(crate) fn extrapolate<T: Real>(current: &[Row<T>], previous: &mut [Row<T>], momentum: &Row<T>) {
    vectorized!(|| {
        for (current, previous) in current.iter().zip(previous) {
            let mut row = *previous;
            for lane in 0..WIDTH {
                row[lane] = ahead(current[lane], row[lane], momentum[lane]);
            }
            *previous = row;
        }
    });
}

/// The point from which a training pass updates panel `index`.
pub(crate) fn starting_point<T: Real>(from: &Extrapolation<T>, index: usize) -> Panel<T> {
    let current = &from.current[index];
    let mut values = from.previous[index].clone();
    extrapolate(current, &mut values, &[from.momentum; WIDTH]);
    for &atom in from.reseeded {
        // From the floor, a new atom would take dozens of updates to matter.
        let share = T::of(0.01 / current.len() as f64);
        let level = |lane: usize| current.iter().map(|row| row[lane]).sum::<T>();
        values[atom] = std::array::from_fn(|lane| at_least_floor(share * level(lane)));
    }
    values
}

/// Sums for a dictionary of `rows` x `columns`: the pull and the push on each entry.
pub(crate) fn empty_sums<T: Real>(divergence: Divergence, (rows, columns): (usize, usize)) -> Sums<T> {
    Sums::zeros((rows, columns), (divergence.push_rows(rows), columns))
}

/// Adds a panel's share of the pull and the push on the dictionary.
pub(crate) fn accumulate<T: Real>(
    sums: &mut Sums<T>,
    [pull, push]: [&[Row<T>]; 2],
    activations: &[Row<T>],
    live: usize,
) {
    let activations = operand(activations, live).transpose();
    gemm_add(view_mut(&mut sums.linear), T::one(), operand(pull, live), activations);
    gemm_add(view_mut(&mut sums.quadratic), T::one(), operand(push, live), activations);
}

/// Multiplies each entry of `dictionary`, but for its fixed columns, by its pull over its push.
pub(crate) fn improve<T: Real>(
    dictionary: &mut DMatrix<T>,
    sums: &Sums<T>,
    exponent: f64,
    is_fixed: impl Fn(usize) -> bool,
) {
    let rows = dictionary.nrows();
    let pushes = sums.quadratic.as_slice().chunks_exact(sums.quadratic.nrows());
    let columns =
        dictionary.as_mut_slice().chunks_exact_mut(rows).zip(sums.linear.as_slice().chunks_exact(rows));
    let mut ratios = vec![T::zero(); rows];
    vectorized!(|| {
        for (column, ((atom, pull), push)) in columns.zip(pushes).enumerate() {
            if is_fixed(column) {
                continue;
            }
            if let [push] = *push {
                ratios.fill(push)
            } else {
                ratios.copy_from_slice(push)
            }
            for (push, &pull) in ratios.iter_mut().zip(pull) {
                *push = ratio(pull, *push);
            }
            raise(&mut ratios, T::of(exponent));
            for (value, &ratio) in atom.iter_mut().zip(&ratios) {
                *value = at_least_floor(*value * ratio);
            }
        }
    });
}

/// Replaces `previous` by the point ahead of `current`, with one momentum for all.
pub(crate) fn extrapolate_values<T: Real>(current: &[T], previous: &mut [T], momentum: T) {
    vectorized!(|| {
        for (previous, &current) in previous.iter_mut().zip(current) {
            *previous = ahead(current, *previous, momentum);
        }
    });
}

/// Each column's share of the sum of `fit^beta`.
pub(crate) fn usage<T: Real>(dictionary: &DMatrix<T>, sums: &Sums<T>) -> Vec<f64> {
    let pushes = sums.quadratic.as_slice().chunks_exact(sums.quadratic.nrows());
    let share =
        |(atom, push): (&[T], &[T])| atom.iter().zip(push.iter().cycle()).map(|(&w, &p)| w * p).sum::<T>();
    dictionary.as_slice().chunks_exact(dictionary.nrows()).zip(pushes).map(share).map(T::as_f64).collect()
}
