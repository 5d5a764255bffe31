//! A square root `R` of the inverse Gram matrix of the active atoms: `R R' = G^-1`.
//!
//! It is as accurate as a Cholesky factor, but solving with it takes only independent products,
//! where a triangular solve waits on each step. It is in double precision whatever the data.

use crate::layout::aligned::Aligned;
use sonodict_kernels::{Simd, Vector, axpy, dot};
use std::ops::Range;

/// Room is kept for whole vectors past the last atom, where every entry is zero.
pub(super) const FIRST_CAPACITY: usize = 72;

/// Calls `$kernel::<S, N>` with the `N` vectors that hold a column in registers, or with 0 for none.
macro_rules! with_width {
    ($factor:ident.$kernel:ident($($argument:expr),*)) => {
        match $factor.size.div_ceil(Vector::<f64, S>::LANES) {
            0..=2 => $factor.$kernel::<S, 2>($($argument),*),
            3..=4 => $factor.$kernel::<S, 4>($($argument),*),
            5..=8 => $factor.$kernel::<S, 8>($($argument),*),
            _ => $factor.$kernel::<S, 0>($($argument),*),
        }
    };
}

#[derive(Debug)]
pub(super) struct Factor {
    pub size: usize,
    /// The distance between columns, and the length of every vector passed in.
    pub capacity: usize,
    values: Aligned<f64>,
}

/// The whole vectors that cover `count` values. Zipped chunks would do, but the compiler leaves them as calls.
#[inline(always)]
pub(super) fn vectors<S: Simd>(count: usize) -> impl Iterator<Item = Range<usize>> {
    let lanes = Vector::<f64, S>::LANES;
    (0..count.div_ceil(lanes)).map(move |index| index * lanes..(index + 1) * lanes)
}

/// Sets a vector of the factor's capacity to zero. At the first capacity that takes no call.
#[inline(always)]
pub(super) fn clear(values: &mut [f64]) {
    let (first, rest) = values.split_at_mut(FIRST_CAPACITY);
    first.fill(0.0);
    if !rest.is_empty() {
        rest.fill(0.0);
    }
}

#[inline(always)]
fn load<S: Simd, const N: usize>(simd: S, values: &[f64]) -> [Vector<f64, S>; N] {
    let lanes = Vector::<f64, S>::LANES;
    let (values, mut vectors) = (&values[..N * lanes], [Vector::splat(simd, 0.0); N]);
    for (i, vector) in vectors.iter_mut().enumerate() {
        *vector = Vector::load(simd, &values[i * lanes..]);
    }
    vectors
}

#[inline(always)]
fn store<S: Simd, const N: usize>(vectors: [Vector<f64, S>; N], out: &mut [f64]) {
    let lanes = Vector::<f64, S>::LANES;
    let out = &mut out[..N * lanes];
    for (i, vector) in vectors.into_iter().enumerate() {
        vector.store(&mut out[i * lanes..]);
    }
}

/// `scale * x + y`.
#[inline(always)]
fn scaled_sum<S: Simd, const N: usize>(
    scale: Vector<f64, S>,
    x: [Vector<f64, S>; N],
    mut y: [Vector<f64, S>; N],
) -> [Vector<f64, S>; N] {
    for i in 0..N {
        y[i] = scale.mul_add(x[i], y[i]);
    }
    y
}

impl Factor {
    pub fn new(capacity: usize) -> Self {
        Self { size: 0, capacity, values: Aligned::zeros(capacity * capacity) }
    }

    pub fn columns(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks_exact(self.capacity).take(self.size).map(|column| &column[..self.size])
    }

    pub fn with_capacity(&self, capacity: usize) -> Self {
        let mut wider = Self { size: self.size, ..Self::new(capacity) };
        for (to, from) in wider.values.chunks_exact_mut(capacity).zip(self.columns()) {
            to[..self.size].copy_from_slice(from);
        }
        wider
    }

    /// `out = G^-1 right`, up to the end of its last vector. Returns `right' out`.
    #[inline(always)]
    pub fn solve<S: Simd>(&self, simd: S, right: &[f64], out: &mut [f64]) -> f64 {
        with_width!(self.solve_in(simd, right, out))
    }

    #[inline(always)]
    fn solve_in<S: Simd, const N: usize>(&self, simd: S, right: &[f64], out: &mut [f64]) -> f64 {
        let (values, mut square) = (&*self.values, 0.0);
        if N == 0 {
            let padded = self.size.next_multiple_of(Vector::<f64, S>::LANES);
            out[..padded].fill(0.0);
            for k in 0..self.size {
                let column = &values[k * self.capacity..][..padded];
                let along = dot(simd, column, right);
                square += along * along;
                axpy(simd, &mut out[..padded], along, column);
            }
            return square;
        }
        let (right, mut sums) = (load::<S, N>(simd, right), [Vector::splat(simd, 0.0); N]);
        for k in 0..self.size {
            let column = load::<S, N>(simd, &values[k * self.capacity..]);
            let mut along = column[0] * right[0];
            for i in 1..N {
                along = column[i].mul_add(right[i], along);
            }
            let along = along.sum();
            square += along * along;
            sums = scaled_sum(Vector::splat(simd, along), column, sums);
        }
        store(sums, out);
        square
    }

    /// Adds an atom with a `sign`, given `mix = G^-1 g` for its products `g` with the others and its squared
    /// distance from their span.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, mix: &[f64], sign: f64, distance: f64) {
        let scale = distance.sqrt().recip();
        let column = &mut self.values[self.size * self.capacity..][..self.capacity];
        clear(column);
        for at in vectors::<S>(self.size) {
            (Vector::load(simd, &mix[at.clone()]) * Vector::splat(simd, -sign * scale))
                .store(&mut column[at]);
        }
        column[self.size] = scale;
        self.size += 1;
    }

    /// Removes the atom at `place`, and moves the last atom there. `out` gets the column of `G^-1` that
    /// the atom had, in the old order.
    #[inline(always)]
    pub fn swap_remove<S: Simd>(&mut self, simd: S, place: usize, out: &mut [f64]) {
        with_width!(self.remove_in(simd, place, out));
        self.size -= 1;
    }

    /// A Householder reflection gathers the atom's row into the last column, which is then dropped.
    #[inline(always)]
    fn remove_in<S: Simd, const N: usize>(&mut self, simd: S, place: usize, out: &mut [f64]) {
        let (last, capacity) = (self.size - 1, self.capacity);
        let padded = self.size.next_multiple_of(Vector::<f64, S>::LANES);
        let values = &mut *self.values;
        let mut sums = [Vector::splat(simd, 0.0); N];
        if N == 0 {
            out[..padded].fill(0.0);
        }
        for k in 0..=last {
            let column = &values[k * capacity..][..capacity];
            if N == 0 {
                axpy(simd, &mut out[..padded], column[place], column);
            }
            sums = scaled_sum(Vector::splat(simd, column[place]), load(simd, column), sums);
        }
        store(sums, out);

        let (values, dropped) = values.split_at_mut(last * capacity);
        let signed_length = out[place].sqrt().copysign(dropped[place]);
        let scale = -1.0 / (out[place] + signed_length * dropped[place]);
        let mirror = scaled_sum(Vector::splat(simd, signed_length), load(simd, dropped), sums);
        if N == 0 {
            dropped[..padded].iter_mut().zip(&*out).for_each(|(to, sum)| *to = *to * signed_length + sum);
        }
        for k in 0..last {
            let column = &mut values[k * capacity..][..capacity];
            let share = scale * column[place];
            if N == 0 {
                axpy(simd, &mut column[..padded], share, dropped);
            }
            store(scaled_sum(Vector::splat(simd, share), mirror, load(simd, column)), column);
            column[place] = column[last];
            column[last] = 0.0;
        }
    }
}
