//! The cross-entropy and its gradient, in one pass over the vectors.

use crate::columns::ColumnTargets;
use crate::tiles::{ABSENT, TILE, accumulate, padded, score, softmax};
use sonodict_core::Real;
use sonodict_kernels::{Simd, dispatched};

/// The targets in the form that the kernels take.
pub(super) struct Classes<'a, T> {
    pub labels: &'a [usize],
    /// Each vector's share of the summed weight.
    shares: Vec<f64>,
    /// Added to the scores: 0 for a class that has a vector, and far below for the others and the padding.
    pub mask: Vec<T>,
}

impl<'a, T: Real> Classes<'a, T> {
    pub fn new(targets: &'a ColumnTargets) -> Self {
        let (present, total) = (targets.present(), targets.total());
        let mask = |class| T::of(if present.get(class) == Some(&true) { 0.0 } else { ABSENT });
        let shares = targets.weights.iter().map(|weight| weight / total).collect();
        Self { labels: &targets.labels, shares, mask: (0..padded(present.len())).map(mask).collect() }
    }
}

dispatched!(
    /// Gives the weighted cross-entropy of the `tiles` of some `vectors`, and its gradient in the weights.
    pub(super) fn loss_and_gradient<T: Real, S: Simd>(
        simd: S,
        tiles: &[[T; TILE]],
        vectors: std::ops::Range<usize>,
        classes: &Classes<'_, T>,
        weights: &[T],
    ) -> (f64, Vec<T>) {
        let width = classes.mask.len();
        let mut scores = vec![T::zero(); TILE * width];
        let (mut loss, mut gradient) = (0.0, vec![T::zero(); weights.len()]);
        let targets = classes.labels[vectors.clone()].chunks(TILE).zip(classes.shares[vectors].chunks(TILE));
        for (tile, (labels, shares)) in tiles.chunks_exact(weights.len() / width).zip(targets) {
            score(simd, weights, &classes.mask, tile, &mut scores);
            loss += residuals(simd, &mut scores, labels, shares);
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
        let targets = classes.labels.chunks(TILE).zip(classes.shares.chunks(TILE));
        for (scores, (labels, shares)) in scores.chunks_exact_mut(TILE * classes.mask.len()).zip(targets) {
            loss += residuals(simd, scores, labels, shares);
        }
        loss
    }
);

#[inline(always)]
fn residuals<T: Real, S: Simd>(simd: S, scores: &mut [T], labels: &[usize], shares: &[f64]) -> f64 {
    let width = scores.len() / TILE;
    let (mut own, mut factors) = ([T::zero(); TILE], [T::zero(); TILE]);
    for (vector, &label) in labels.iter().enumerate() {
        (own[vector], factors[vector]) = (scores[vector * width + label], T::of(shares[vector]));
    }
    let [tops, rests] = softmax(simd, scores, &factors);
    let mut loss = 0.0;
    for (vector, &label) in labels.iter().enumerate() {
        loss += shares[vector] * (tops[vector] - own[vector] + rests[vector]).as_f64();
        scores[vector * width + label] -= factors[vector];
    }
    loss
}
