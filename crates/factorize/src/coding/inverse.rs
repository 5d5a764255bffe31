//! The inverse Gram matrix of a few active atoms, in the data's own precision.
//!
//! An atom keeps its *slot* while it is active, and a free slot has a row of zeros. Adding or removing an atom is
//! then one update of rank one, with no sum across lanes and nothing moved.

use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector};

/// The most active atoms.
pub(super) const SLOTS: usize = u64::BITS as usize;

/// A value for each slot.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Row<T>(pub [T; SLOTS]);

impl<T: Real> Row<T> {
    #[inline(always)]
    pub fn zeros() -> Self {
        Self([T::zero(); SLOTS])
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, at: usize) -> Vector<T, S> {
        Vector::load(simd, &self.0[at % SLOTS / Vector::<T, S>::LANES * Vector::<T, S>::LANES..])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, at: usize, values: Vector<T, S>) {
        values.store(&mut self.0[at % SLOTS / Vector::<T, S>::LANES * Vector::<T, S>::LANES..]);
    }
}

/// The first slot of each vector that covers so many `slots`.
#[inline(always)]
pub(super) fn vectors<T: Real, S: Simd>(slots: usize) -> impl Iterator<Item = usize> {
    let lanes = Vector::<T, S>::LANES;
    (0..slots.div_ceil(lanes)).map(move |index| index * lanes)
}

/// Runs `$kernel::<T, S, N>` on blocks of `N` vectors that cover `$size` slots.
macro_rules! in_blocks {
    ($size:expr, $kernel:ident($($argument:expr),*)) => {{
        let (lanes, mut first) = (Vector::<T, S>::LANES, 0);
        while $size > first + 4 * lanes {
            $kernel::<T, S, 4>(first, $($argument),*);
            first += 4 * lanes;
        }
        match ($size - first).div_ceil(lanes) {
            0 => {}
            1 => $kernel::<T, S, 1>(first, $($argument),*),
            2 => $kernel::<T, S, 2>(first, $($argument),*),
            3 => $kernel::<T, S, 3>(first, $($argument),*),
            _ => $kernel::<T, S, 4>(first, $($argument),*),
        }
    }};
}

/// `out = rows' right` for an even number of rows, up to the end of the last vector that covers them.
#[inline(always)]
pub(super) fn multiply<T: Real, S: Simd>(simd: S, rows: &[Row<T>], right: &Row<T>, out: &mut Row<T>) {
    #[inline(always)]
    fn block<T: Real, S: Simd, const N: usize>(
        first: usize,
        simd: S,
        rows: &[Row<T>],
        right: &Row<T>,
        out: &mut Row<T>,
    ) {
        let lanes = Vector::<T, S>::LANES;
        // Even and odd rows have sums of their own, which halves the wait.
        let mut sums = [[Vector::splat(simd, T::zero()); N]; 2];
        for (rows, right) in rows.as_chunks::<2>().0.iter().zip(right.0.as_chunks::<2>().0) {
            for half in 0..2 {
                for (index, sum) in sums[half].iter_mut().enumerate() {
                    *sum = Vector::splat(simd, right[half])
                        .mul_add(rows[half].get(simd, first + index * lanes), *sum);
                }
            }
        }
        for (index, &even) in sums[0].iter().enumerate() {
            out.set(first + index * lanes, even + sums[1][index]);
        }
    }
    in_blocks!(rows.len(), block(simd, rows, right, out));
}

/// `rows += scale along along'`.
#[inline(always)]
pub(super) fn add_square<T: Real, S: Simd>(simd: S, rows: &mut [Row<T>], scale: T, along: &Row<T>) {
    #[inline(always)]
    fn block<T: Real, S: Simd, const N: usize>(
        first: usize,
        simd: S,
        rows: &mut [Row<T>],
        scale: T,
        along: &Row<T>,
    ) {
        let (lanes, mut scaled) = (Vector::<T, S>::LANES, [Vector::splat(simd, scale); N]);
        for (index, scaled) in scaled.iter_mut().enumerate() {
            *scaled = *scaled * along.get(simd, first + index * lanes);
        }
        for (rows, along) in rows.as_chunks_mut::<2>().0.iter_mut().zip(along.0.as_chunks::<2>().0) {
            for half in 0..2 {
                for (index, &scaled) in scaled.iter().enumerate() {
                    let (at, row) = (first + index * lanes, &mut rows[half]);
                    row.set(at, Vector::splat(simd, along[half]).mul_add(scaled, row.get(simd, at)));
                }
            }
        }
    }
    in_blocks!(rows.len(), block(simd, rows, scale, along));
}
