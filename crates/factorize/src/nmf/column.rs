//! Multiplicative updates of one column, for real time. A panel costs the same with one column as with 64, so here
//! the vector lanes are rows or atoms. Every sum keeps the order that it has in a panel, and so the result its bits.

use crate::layout::aligned::Aligned;
use crate::layout::panel::WIDTH;
use crate::solvers::descent::momentum;
use crate::solvers::divergence::Divergence;
use crate::solvers::multiplicative::{self, Progress, Updater};
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::{Simd, Vector, dispatched};

/// A dictionary in both orders, and room for one column. Each vector is padded to a multiple of [`WIDTH`].
#[derive(Clone)]
pub(super) struct ColumnSolver<T: Real> {
    by_atom: Aligned<T>,
    by_row: Aligned<T>,
    /// The column to encode, scaled to a peak of at most one.
    pub(super) data: Vec<T>,
    /// The pull and the push on the fit, and on the activations.
    on_fit: [Aligned<T>; 2],
    on_code: [Aligned<T>; 2],
    other: Vec<T>,
}

impl<T: Real> ColumnSolver<T> {
    pub(super) fn new(dictionary: &DMatrix<T>) -> Self {
        let padded = |matrix: DMatrix<T>| {
            let rows = matrix.nrows().next_multiple_of(WIDTH);
            let padded = matrix.resize_vertically(rows, T::zero());
            Aligned::resized(padded.as_slice(), padded.len())
        };
        let pair = |length: usize| [(); 2].map(|()| Aligned::zeros(length.next_multiple_of(WIDTH)));
        let (rows, atoms) = dictionary.shape();
        Self {
            by_atom: padded(dictionary.clone()),
            by_row: padded(dictionary.transpose()),
            data: vec![T::zero(); rows],
            on_fit: pair(rows),
            on_code: pair(atoms),
            other: vec![T::zero(); atoms],
        }
    }

    /// Replaces the start in `code` by the solution. `is_done` takes the updates so far, the progress of the last
    /// one, and the cost before it.
    pub(super) fn solve(
        &mut self,
        (updater, divergence): (&Updater<T>, Divergence),
        penalty: T,
        code: &mut [T],
        is_done: impl Fn(usize, Progress<T>, T) -> bool,
    ) {
        let Self { by_atom, by_row, data, on_fit: [pull, push], on_code, other } = self;
        let (rows, mut streak) = (data.len(), 0);
        other.copy_from_slice(code);
        for updates in 1.. {
            multiplicative::extrapolate_values(code, other, momentum(streak));
            combine(by_atom, other, push);
            let cost = divergence.evaluate_column(data, pull, push);
            combine(by_row, &pull[..rows], &mut on_code[0]);
            if !divergence.has_flat_push() {
                combine(by_row, &push[..rows], &mut on_code[1]);
            }
            let [pulls, pushes] = on_code;
            let progress = updater.update_column([pulls, pushes], penalty, code, other);
            code.swap_with_slice(other);
            streak = if progress.from_last > T::zero() { streak + 1 } else { 0 };
            if is_done(updates, progress, cost) {
                break;
            }
        }
    }
}

dispatched! {
    /// The sum of each of `vectors`, which are as long as `out`, times its weight.
    fn combine<T: Real, S: Simd>(simd: S, vectors: &[T], weights: &[T], out: &mut [T]) {
        let (lanes, length) = (Vector::<T, S>::LANES, out.len());
        for first in (0..length).step_by(4 * lanes) {
            let mut sums = [Vector::splat(simd, T::zero()); 4];
            for (vector, &weight) in vectors.chunks_exact(length).zip(weights) {
                let (vector, weight) = (&vector[first..][..4 * lanes], Vector::splat(simd, weight));
                for (index, sum) in sums.iter_mut().enumerate() {
                    *sum = Vector::load(simd, &vector[index * lanes..]).mul_add(weight, *sum);
                }
            }
            for (index, sum) in sums.into_iter().enumerate() {
                sum.store(&mut out[first + index * lanes..]);
            }
        }
    }
}
