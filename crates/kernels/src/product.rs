//! Matrix products. Work is cut at fixed sizes and summed in a fixed order, so that no result
//! depends on the number of threads.

use crate::operand::view_mut;
use crate::parallel::*;
use crate::real::Real;
use faer::{MatMut, MatRef};
use nalgebra::DMatrix;
use std::ops::Range;

/// `out = a b`, on this thread.
pub fn gemm<T: Real>(out: MatMut<'_, T>, a: MatRef<'_, T>, b: MatRef<'_, T>) {
    T::matmul(out, false, a, b, T::one());
}

/// `out += scale a b`, on this thread.
pub fn gemm_add<T: Real>(out: MatMut<'_, T>, scale: T, a: MatRef<'_, T>, b: MatRef<'_, T>) {
    T::matmul(out, true, a, b, scale);
}

/// `a b`, on all threads: by blocks of columns, or by blocks of the inner dimension when that is long.
pub fn product<T: Real>(a: MatRef<'_, T>, b: MatRef<'_, T>) -> DMatrix<T> {
    const COLUMNS: usize = 192;
    const DEPTH: usize = 1024;
    let (rows, depth, columns) = (a.nrows(), a.ncols(), b.ncols());
    let zeros = || DMatrix::from_vec(rows, columns, vec![T::zero(); rows * columns]);
    if depth >= 2 * DEPTH && depth >= 4 * columns {
        let part = |inner: Range<usize>| {
            let mut out = zeros();
            gemm(
                view_mut(&mut out),
                a.subcols(inner.start, inner.len()),
                b.subrows(inner.start, inner.len()),
            );
            out
        };
        return sum_blocks(depth, DEPTH, part, |left, right| left + right);
    }
    let mut out = zeros();
    out.as_mut_slice().par_chunks_mut(rows.max(1) * COLUMNS).enumerate().for_each(|(block, out)| {
        let width = out.len() / rows;
        gemm(MatMut::from_column_major_slice_mut(out, rows, width), a, b.subcols(block * COLUMNS, width));
    });
    out
}
