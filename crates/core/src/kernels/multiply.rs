//! The matrix product `a b` on one thread, in tiles that fill the vector registers.
//!
//! An entry is summed in the order of the inner dimension, [`DEPTH`] terms at a time, whatever tile it
//! falls in. Only the product of a matrix and a single vector is summed in another order.
#![allow(unsafe_code)]

use super::transpose::{GROUP, transpose};
use super::{MatMut, MatRef, Simd, Vector, WithSimd, axpy, dispatch, dot};
use crate::Real;
use std::array::from_fn;
use std::cell::Cell;
use std::ops::Range;

/// The terms that are summed in registers. A tile's columns of `b` then stay in the first cache.
const DEPTH: usize = 512;
/// The columns of a tile. With two vectors of rows they fill 12 of 16 registers, and with four, 24 of 32.
const WIDTH: usize = 6;
/// The size of a block of `a`, which stays in the second cache while all of `b` passes.
const BLOCK_BYTES: usize = 256 << 10;
/// Up to this many columns of `b`, packing `a` costs more than it saves.
const FEW_COLUMNS: usize = 3 * WIDTH;
const CACHE_LINE: usize = 64;

thread_local! {
    static PACKED: Cell<Vec<f64>> = const { Cell::new(Vec::new()) };
}

/// `out = scale a b`, plus what `out` held if `add` is set.
pub(super) fn multiply<T: Real>(mut out: MatMut<T>, add: bool, a: MatRef<T>, b: MatRef<T>, scale: T) {
    assert_eq!((out.shape(), a.ncols()), ((a.nrows(), b.ncols()), b.nrows()));
    if a.nrows() == 0 || b.ncols() == 0 || (add && a.ncols() == 0) {
        return;
    }
    if a.ncols() == 0 {
        return (0..b.ncols()).for_each(|column| out.column(column).fill(T::zero()));
    }
    let mut scratch = PACKED.take();
    scratch.resize((BLOCK_BYTES + CACHE_LINE) / size_of::<f64>(), 0.0);
    let skip = scratch.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE / size_of::<f64>());
    let packed = bytemuck::cast_slice_mut(&mut scratch[skip..]);
    dispatch(Product { out, add, a, b, scale, packed });
    PACKED.set(scratch);
}

struct Product<'a, T> {
    out: MatMut<'a, T>,
    add: bool,
    a: MatRef<'a, T>,
    b: MatRef<'a, T>,
    scale: T,
    packed: &'a mut [T],
}

impl<T: Real> WithSimd for Product<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { mut out, add, a, b, scale, packed } = self;
        if (a.nrows() == 1 || b.ncols() == 1) && a.across == 1 && b.down == 1 {
            for column in 0..b.ncols() {
                for (row, out) in out.column(column).iter_mut().enumerate() {
                    let before = if add { *out } else { T::zero() };
                    *out = before + scale * dot(simd, a.transpose().column(row), b.column(column));
                }
            }
            return;
        }
        if (a.ncols() == 1 || b.ncols() == 1) && a.down == 1 {
            for column in 0..b.ncols() {
                let out = out.column(column);
                if !add {
                    out.fill(T::zero());
                }
                for inner in 0..a.ncols() {
                    axpy(simd, out, scale * b.entry(inner, column), a.column(inner));
                }
            }
            return;
        }

        let lanes = Vector::<T, S>::LANES;
        let height = lanes * if S::REGISTER_COUNT >= 32 { 4 } else { 2 };
        let pitch = height.max(GROUP);
        for first in (0..a.ncols()).step_by(DEPTH) {
            let (depth, add) = (DEPTH.min(a.ncols() - first), add || first > 0);
            let block = BLOCK_BYTES / size_of::<T>() / (depth * pitch) * height;
            for top in (0..a.nrows()).step_by(block) {
                let a = a.submatrix(top, first, block.min(a.nrows() - top), depth);
                // Strips have a tile's height, but for the last. One that is under a vector high needs padding.
                let (whole, rest) = (a.nrows() / height, a.nrows() % height);
                let (first_strips, last_strip) = packed.split_at_mut(whole * pitch * depth);
                let parts =
                    [(0, whole, height, first_strips), (whole * height, rest.min(1), rest, last_strip)];
                for (row, count, height, packed) in parts {
                    if count == 0 {
                        continue;
                    }
                    let (mut a, packed) =
                        (a.subrows(row, count * height), &mut packed[..count * pitch * depth]);
                    let in_place = a.down == 1 && b.ncols() <= FEW_COLUMNS && height >= lanes;
                    if !in_place {
                        for (index, strip) in packed.chunks_exact_mut(pitch * depth).enumerate() {
                            pack(simd, a.subrows(index * height, height), strip, pitch);
                        }
                        a = MatRef::from_column_major_slice(packed, pitch, count * depth);
                    }
                    let out = out.reborrow().subrows_mut(top + row, count * height);
                    let mut strips =
                        Strips { out, add, a, in_place, height, b: b.subrows(first, depth), scale };
                    match height.div_ceil(lanes) {
                        4 if const { S::REGISTER_COUNT >= 32 } => strips.multiply::<S, 4>(simd),
                        3 if const { S::REGISTER_COUNT >= 32 } => strips.multiply::<S, 3>(simd),
                        2 => strips.multiply::<S, 2>(simd),
                        _ => strips.multiply::<S, 1>(simd),
                    }
                }
            }
        }
    }
}

/// Copies the columns of `a` to `packed`, `pitch` values apart. One that is under a vector high is padded.
#[inline(always)]
fn pack<T: Real, S: Simd>(simd: S, a: MatRef<T>, packed: &mut [T], pitch: usize) {
    let (rows, lanes) = (a.nrows(), Vector::<T, S>::LANES);
    if a.across == 1 {
        if rows.next_multiple_of(GROUP) < lanes {
            packed.fill(T::zero());
        }
        return transpose::<T, S>(|row| a.transpose().column(row), (a.ncols(), rows), packed, pitch);
    }
    for (column, out) in packed.chunks_exact_mut(pitch).enumerate() {
        if a.down != 1 {
            Vector::splat(simd, T::zero()).store(out);
            (0..rows).for_each(|row| out[row] = a.entry(row, column));
        } else if rows < lanes {
            Vector::load_partial(simd, a.column(column)).store(out);
        } else {
            for start in (0..pitch / lanes).map(|index| (index * lanes).min(rows - lanes)) {
                Vector::load(simd, &a.column(column)[start..]).store(&mut out[start..]);
            }
        }
    }
}

/// Strips of `height` adjacent rows. In `a` they lie one below another if `in_place`, or else side by side.
struct Strips<'a, T> {
    out: MatMut<'a, T>,
    add: bool,
    a: MatRef<'a, T>,
    in_place: bool,
    height: usize,
    b: MatRef<'a, T>,
    scale: T,
}

impl<T: Real> Strips<'_, T> {
    /// Never inlined, so that each shape of tile is a function with all the registers for its loop.
    #[inline(never)]
    fn multiply<S: Simd, const M: usize>(&mut self, simd: S) {
        let columns = self.b.ncols();
        let narrow = if columns % WIDTH > 4 { 0 } else { columns % WIDTH };
        simd.vectorize(Tiles::<T, M, WIDTH>(self, 0..columns - narrow));
        match narrow {
            0 => {}
            1..=2 => simd.vectorize(Tiles::<T, M, 2>(self, columns - narrow..columns)),
            _ => simd.vectorize(Tiles::<T, M, 4>(self, columns - narrow..columns)),
        }
    }
}

/// Some columns of the product of the strips, in tiles of `M` vectors by `N` columns.
struct Tiles<'s, 'a, T, const M: usize, const N: usize>(&'s mut Strips<'a, T>, Range<usize>);

impl<T: Real, const M: usize, const N: usize> WithSimd for Tiles<'_, '_, T, M, N> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(&mut Strips { ref mut out, add, a, in_place, height, b, scale }, columns) = self;
        for left in columns.clone().step_by(N) {
            let b = b.subcols(left, N.min(columns.end - left));
            for (index, top) in (0..out.shape().0).step_by(height).enumerate() {
                let a =
                    if in_place { a.subrows(top, height) } else { a.subcols(index * b.nrows(), b.nrows()) };
                let out = out.reborrow().submatrix_mut(top, left, height, b.ncols());
                tile::<T, S, M, N>(simd, out, add, a, b, scale);
            }
        }
    }
}

/// [`multiply`] for up to `M` vectors of rows and `N` columns. Where there are fewer, the last vector
/// overlaps the one before it and the last column is repeated.
#[inline(always)]
fn tile<T: Real, S: Simd, const M: usize, const N: usize>(
    simd: S,
    out: MatMut<T>,
    add: bool,
    a: MatRef<T>,
    b: MatRef<T>,
    scale: T,
) {
    let (lanes, zero, (rows, width)) = (Vector::<T, S>::LANES, Vector::splat(simd, T::zero()), out.shape());
    let starts: [_; M] =
        from_fn(|index| if index + 1 < M { index * lanes } else { rows.saturating_sub(lanes) });
    assert!(rows > (M - 1) * lanes && a.nrows() >= rows.max(lanes) && a.down == 1 && !a.start.is_null());
    assert!(a.ncols() == b.nrows() && b.ncols() == width && width > 0);

    let columns: [_; N] = from_fn(|column| column.min(width - 1) * b.across);
    let (mut sums, mut left) = ([[zero; M]; N], [zero; M]);
    for inner in 0..a.ncols() {
        for (left, start) in left.iter_mut().zip(starts) {
            // SAFETY: the assertions put a vector of adjacent rows from `start` on in the shape of `a`.
            let rows = unsafe { std::slice::from_raw_parts(a.start.add(start).add(inner * a.across), lanes) };
            *left = Vector::load(simd, rows);
        }
        for (sums, column) in sums.iter_mut().zip(columns) {
            // SAFETY: `inner` is a row of `b`, and `column` is the offset of one of its columns.
            let right = Vector::splat(simd, unsafe { *b.start.add(column).add(inner * b.down) });
            for (sum, left) in sums.iter_mut().zip(left) {
                *sum = left.mul_add(right, *sum);
            }
        }
    }

    // All is read before any is written, so that what is repeated is added once.
    let (scale, span) = (Vector::splat(simd, scale), if M == 1 { rows.min(lanes) } else { lanes });
    let values = &mut out.values[..(width - 1) * out.across + rows];
    let places: [_; N] = from_fn(|column| column.min(width - 1) * out.across);
    for (sums, place) in sums.iter_mut().zip(places) {
        for (sum, start) in sums.iter_mut().zip(starts) {
            // SAFETY: `start + span` is at most `rows`, and `place + rows` at most the length of `values`.
            let out = unsafe { values.get_unchecked(place + start..place + start + span) };
            let before = match (add, span == lanes) {
                (false, _) => zero,
                (true, true) => Vector::load(simd, out),
                (true, false) => Vector::load_partial(simd, out),
            };
            *sum = scale.mul_add(*sum, before);
        }
    }
    for (sums, place) in sums.iter().zip(places) {
        for (sum, start) in sums.iter().zip(starts) {
            // SAFETY: as above.
            let out = unsafe { values.get_unchecked_mut(place + start..place + start + span) };
            if span == lanes { sum.store(out) } else { sum.store_partial(out) }
        }
    }
}
