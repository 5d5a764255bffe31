//! Matrix products. Work is cut at fixed sizes and summed in a fixed order, so that no result
//! depends on the number of threads.

use super::{MatMut, MatRef, view_mut};
use crate::{DMatrix, DMatrixView, Real};
use rayon::prelude::*;
use std::ops::Range;

/// A copy of a view, a column at a time. nalgebra's `into_owned` goes value by value, which is far slower.
pub fn copied<T: Real>(matrix: DMatrixView<'_, T>) -> DMatrix<T> {
    let mut values = Vec::with_capacity(matrix.len());
    matrix.column_iter().for_each(|column| values.extend_from_slice(column.as_slice()));
    DMatrix::from_vec(matrix.nrows(), matrix.ncols(), values)
}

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

/// Maps the blocks of `0..count` in parallel, and adds the results in a tree that only `count` and
/// `block` decide. When `count` is 0, `map` sees one empty block.
pub fn sum_blocks<V: Send>(
    count: usize,
    block: usize,
    map: impl Fn(Range<usize>) -> V + Sync,
    add: impl Fn(V, V) -> V + Sync,
) -> V {
    type Map<'a, V> = &'a (dyn Fn(Range<usize>) -> V + Sync);
    fn sum<V: Send>(range: Range<usize>, block: usize, map: Map<V>, add: &(dyn Fn(V, V) -> V + Sync)) -> V {
        if range.len() <= block {
            return map(range);
        }
        let middle = range.start + range.len().div_ceil(block) / 2 * block;
        let (left, right) = rayon::join(
            || sum(range.start..middle, block, map, add),
            || sum(middle..range.end, block, map, add),
        );
        add(left, right)
    }
    sum(0..count, block.max(1), &map, &add)
}
