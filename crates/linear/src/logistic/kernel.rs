//! The cross-entropy and its gradient, in one pass over the vectors.

use crate::tiles::{TILE, accumulate, padded, score, softmax};
use sonodict_core::Real;
use sonodict_core::kernels::{Simd, WithSimd};

/// Gives the weighted cross-entropy of some tiles, and its gradient in the weights.
pub(super) struct CrossEntropy<'a, T> {
    pub tiles: &'a [[T; TILE]],
    pub labels: &'a [usize],
    /// What the loss of a vector of each class is multiplied by.
    pub shares: &'a [f64],
    /// Added to the scores: 0 for a real class, and far below for the others.
    pub mask: &'a [T],
    pub weights: &'a [T],
}

impl<T: Real> WithSimd for CrossEntropy<'_, T> {
    type Output = (f64, Vec<T>);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let width = self.mask.len();
        let mut scores = vec![T::zero(); TILE * width];
        let (mut loss, mut gradient) = (0.0, vec![T::zero(); self.weights.len()]);
        for (tile, labels) in
            self.tiles.chunks_exact(self.weights.len() / width).zip(self.labels.chunks(TILE))
        {
            score(simd, self.weights, self.mask, tile, &mut scores);
            loss += residuals(simd, &mut scores, labels, self.shares);
            accumulate(simd, &scores, tile, &mut gradient);
        }
        (loss, gradient)
    }
}

/// Gives the weighted cross-entropy of whole tiles of scores, and replaces them by its derivative.
pub(super) struct Residuals<'a, T> {
    pub scores: &'a mut [T],
    pub labels: &'a [usize],
    pub shares: &'a [f64],
}

impl<T: Real> WithSimd for Residuals<'_, T> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let mut loss = 0.0;
        for (scores, labels) in
            self.scores.chunks_exact_mut(TILE * padded(self.shares.len())).zip(self.labels.chunks(TILE))
        {
            loss += residuals(simd, scores, labels, self.shares);
        }
        loss
    }
}

#[inline(always)]
fn residuals<T: Real, S: Simd>(simd: S, scores: &mut [T], labels: &[usize], shares: &[f64]) -> f64 {
    let width = scores.len() / TILE;
    let (mut own, mut factors) = ([T::zero(); TILE], [T::zero(); TILE]);
    for (vector, &label) in labels.iter().enumerate() {
        (own[vector], factors[vector]) = (scores[vector * width + label], T::of(shares[label]));
    }
    let [tops, rests] = softmax(simd, scores, &factors);
    let mut loss = 0.0;
    for (vector, &label) in labels.iter().enumerate() {
        loss += shares[label] * (tops[vector] - own[vector] + rests[vector]).as_f64();
        scores[vector * width + label] -= factors[vector];
    }
    loss
}
