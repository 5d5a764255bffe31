//! The product of a small matrix and a panel, a few rows at a time, so that callers use each row
//! while it is in the nearest cache and never store the whole product.

use super::panel::{Row, WIDTH};
use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector, WithSimd, dispatch};

/// The rows of a product that are computed together. With four vectors a row they fill 24 of 32
/// registers, and with two, 12 of 16.
pub(crate) const STRIP: usize = 6;

/// Consecutive rows of a product.
#[repr(align(64))]
pub(crate) struct Strip<T>(pub(crate) [Row<T>; STRIP]);

impl<T: Real> Strip<T> {
    #[inline(always)]
    pub(crate) fn zeros() -> Self {
        Self([[T::zero(); WIDTH]; STRIP])
    }
}

/// A left operand, stored strip after strip in the order in which the kernel reads it.
pub(crate) struct Packed<T> {
    values: Vec<[T; STRIP]>,
    rows: usize,
    depth: usize,
}

impl<T: Real> Packed<T> {
    pub(crate) fn from_fn(rows: usize, depth: usize, entry: impl Fn(usize, usize) -> T) -> Self {
        let mut values = vec![[T::zero(); STRIP]; rows.div_ceil(STRIP) * depth];
        for row in 0..rows {
            let strip = &mut values[row / STRIP * depth..][..depth];
            strip.iter_mut().enumerate().for_each(|(inner, column)| column[row % STRIP] = entry(row, inner));
        }
        Self { values, rows, depth }
    }

    /// Packs the column-major matrix `values` of `rows` rows.
    pub(crate) fn new(values: &[T], rows: usize) -> Self {
        let depth = values.len() / rows;
        let mut packed = Vec::with_capacity(rows.div_ceil(STRIP) * depth);
        for first in (0..rows).step_by(STRIP) {
            let padded = |rest: &[T]| std::array::from_fn(|row| rest.get(row).copied().unwrap_or_default());
            let piece = |column: &[T]| {
                column[first..].first_chunk().copied().unwrap_or_else(|| padded(&column[first..]))
            };
            packed.extend(values.chunks_exact(rows).map(piece));
        }
        Self { values: packed, rows, depth }
    }

    /// The columns of strip `index`.
    #[inline(always)]
    pub(crate) fn strip(&self, index: usize) -> &[[T; STRIP]] {
        &self.values[index * self.depth..][..self.depth]
    }

    /// Strip `index` of the product with `panel`.
    #[inline(never)]
    pub(crate) fn multiply_strip(&self, index: usize, panel: &[Row<T>], out: &mut Strip<T>) {
        dispatch(Multiply { left: self.strip(index), panel, out });
    }

    /// Hands each row of the product with `panel` to `visit`, with its index.
    #[inline(always)]
    pub(crate) fn for_each_row(&self, panel: &[Row<T>], mut visit: impl FnMut(usize, &Row<T>)) {
        let mut strip = Strip::zeros();
        for (index, first) in (0..self.rows).step_by(STRIP).enumerate() {
            self.multiply_strip(index, panel, &mut strip);
            for (row, values) in (first..self.rows).zip(&strip.0) {
                visit(row, values);
            }
        }
    }
}

/// `left` times the `N` vectors of `panel` that start at `lane`, in registers.
#[inline(always)]
pub(crate) fn tile<T: Real, S: Simd, const N: usize>(
    simd: S,
    left: &[[T; STRIP]],
    panel: &[Row<T>],
    lane: usize,
) -> [[Vector<T, S>; N]; STRIP] {
    let zero = Vector::splat(simd, T::zero());
    let mut sums = [[zero; N]; STRIP];
    for (column, row) in left.iter().zip(panel) {
        let mut right = [zero; N];
        for (index, right) in right.iter_mut().enumerate() {
            *right = Vector::load(simd, &row[lane + index * Vector::<T, S>::LANES..]);
        }
        for (sums, &left) in sums.iter_mut().zip(column) {
            let left = Vector::splat(simd, left);
            for (sum, &right) in sums.iter_mut().zip(&right) {
                *sum = left.mul_add(right, *sum);
            }
        }
    }
    sums
}

struct Multiply<'a, T> {
    left: &'a [[T; STRIP]],
    panel: &'a [Row<T>],
    out: &'a mut Strip<T>,
}

impl<T: Real> Multiply<'_, T> {
    #[inline(always)]
    fn run<S: Simd, const N: usize>(self, simd: S) {
        let lanes = Vector::<T, S>::LANES;
        for step in 0..WIDTH / (N * lanes) {
            let lane = step * N * lanes;
            let sums = tile::<T, S, N>(simd, self.left, self.panel, lane);
            for (out, sums) in self.out.0.iter_mut().zip(&sums) {
                for (index, sum) in sums.iter().enumerate() {
                    sum.store(&mut out[lane + index * lanes..]);
                }
            }
        }
    }
}

impl<T: Real> WithSimd for Multiply<'_, T> {
    type Output = ();
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if const { S::REGISTER_COUNT >= 32 } { self.run::<S, 4>(simd) } else { self.run::<S, 2>(simd) }
    }
}
