//! The cross-entropy and its gradient, in one pass over the vectors.

use super::problem::Classes;
use crate::tiles::{TILE, accumulate, score, softmax};
use sonodict_core::Real;
use sonodict_kernels::{Simd, dispatched};

dispatched!(
    /// Gives the weighted cross-entropy of some tiles, and its gradient in the weights.
    pub(super) fn loss_and_gradient<T: Real, S: Simd>(
        simd: S,
        tiles: &[[T; TILE]],
        labels: &[usize],
        classes: &Classes<'_, T>,
        weights: &[T],
    ) -> (f64, Vec<T>) {
        let width = classes.mask.len();
        let mut scores = vec![T::zero(); TILE * width];
        let (mut loss, mut gradient) = (0.0, vec![T::zero(); weights.len()]);
        for (tile, labels) in tiles.chunks_exact(weights.len() / width).zip(labels.chunks(TILE)) {
            score(simd, weights, &classes.mask, tile, &mut scores);
            loss += residuals(simd, &mut scores, labels, &classes.shares);
            accumulate(simd, &scores, tile, &mut gradient);
        }
        (loss, gradient)
    }
);

dispatched!(
    /// Gives the weighted cross-entropy of whole tiles of scores, and replaces them by its derivative.
    pub(super) fn differentiate<T: Real, S: Simd>(
        simd: S,
        scores: &mut [T],
        classes: &Classes<'_, T>,
    ) -> f64 {
        let mut loss = 0.0;
        for (scores, labels) in
            scores.chunks_exact_mut(TILE * classes.mask.len()).zip(classes.labels.chunks(TILE))
        {
            loss += residuals(simd, scores, labels, &classes.shares);
        }
        loss
    }
);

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
