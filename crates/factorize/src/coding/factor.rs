//! A square root `R` of the inverse Gram matrix of the active atoms: `R R' = G^-1`.
//!
//! It is as accurate as a Cholesky factor, but solving with it takes only independent products,
//! where a triangular solve waits on each step. It is in double precision whatever the data.

use crate::layout::aligned::Aligned;
use sonodict_kernels::{Simd, Vector, axpy, dot};
use std::ops::Range;

/// Room is kept for whole vectors past the last atom, where every entry is zero.
pub(super) const FIRST_CAPACITY: usize = 8;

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
        let (padded, mut square) = (self.size.next_multiple_of(Vector::<f64, S>::LANES), 0.0);
        out[..padded].fill(0.0);
        for column in self.values.chunks_exact(self.capacity).take(self.size) {
            let along = dot(simd, &column[..padded], right);
            square += along * along;
            axpy(simd, &mut out[..padded], along, column);
        }
        square
    }

    /// Adds an atom with a `sign`, given `mix = G^-1 g` for its products `g` with the others and its squared
    /// distance from their span.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, mix: &[f64], sign: f64, distance: f64) {
        let scale = distance.sqrt().recip();
        let column = &mut self.values[self.size * self.capacity..][..self.capacity];
        column.fill(0.0);
        for at in vectors::<S>(self.size) {
            (Vector::load(simd, &mix[at.clone()]) * Vector::splat(simd, -sign * scale))
                .store(&mut column[at]);
        }
        column[self.size] = scale;
        self.size += 1;
    }

    /// Removes the atom at `place`, and moves the last atom there. `out` gets the column of `G^-1` that
    /// the atom had, in the old order.
    ///
    /// A Householder reflection gathers the atom's row into the last column, which is then dropped.
    #[inline(always)]
    pub fn swap_remove<S: Simd>(&mut self, simd: S, place: usize, out: &mut [f64]) {
        let (last, capacity) = (self.size - 1, self.capacity);
        let out = &mut out[..self.size.next_multiple_of(Vector::<f64, S>::LANES)];
        out.fill(0.0);
        for column in self.values.chunks_exact(capacity).take(self.size) {
            axpy(simd, out, column[place], column);
        }
        let (kept, dropped) = self.values.split_at_mut(last * capacity);
        let signed_length = out[place].sqrt().copysign(dropped[place]);
        let scale = -1.0 / (out[place] + signed_length * dropped[place]);
        dropped.iter_mut().zip(&*out).for_each(|(to, sum)| *to = *to * signed_length + sum);
        for column in kept.chunks_exact_mut(capacity) {
            let share = scale * column[place];
            axpy(simd, &mut column[..out.len()], share, dropped);
            column[place] = column[last];
            column[last] = 0.0;
        }
        self.size = last;
    }
}
