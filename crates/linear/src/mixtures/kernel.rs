//! The expectation step. A diagonal Gaussian's log-density is linear in `(x, 1, x^2)`, and those are
//! also the statistics that the maximisation step needs.

use crate::tiles::{TILE, accumulate, score, softmax};
use sonodict_core::Real;
use sonodict_kernels::{Simd, dispatched};

/// A mixture's log-densities as `offsets + weights (x, 1, x^2)`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Densities<T> {
    pub weights: Vec<T>,
    pub offsets: Vec<T>,
}

dispatched!(
    /// Writes the log-likelihood of each vector, and adds to `sums`, unless it is empty, `(x, 1, x^2)`
    /// weighted by each component's responsibility.
    pub(super) fn expectation<T: Real, S: Simd>(
        simd: S,
        densities: &Densities<T>,
        tiles: &[[T; TILE]],
        likelihoods: &mut [T],
        sums: &mut [T],
    ) {
        let Densities { weights, offsets } = densities;
        let features = weights.len() / offsets.len() / 2;
        let mut powers = vec![[T::zero(); TILE]; 2 * features + 1];
        let mut scores = vec![T::zero(); TILE * offsets.len()];
        for (tile, likelihoods) in tiles.chunks_exact(features + 1).zip(likelihoods.chunks_mut(TILE)) {
            let (plain, squares) = powers.split_at_mut(features + 1);
            plain.copy_from_slice(tile);
            for (square, &value) in squares.as_flattened_mut().iter_mut().zip(tile.as_flattened()) {
                *square = value * value;
            }
            score(simd, weights, offsets, &powers, &mut scores);
            let mut counted = [T::zero(); TILE];
            counted[..likelihoods.len()].fill(T::one());
            let [tops, rests] = softmax(simd, &mut scores, &counted);
            for ((likelihood, top), rest) in likelihoods.iter_mut().zip(tops).zip(rests) {
                *likelihood = top + rest;
            }
            if !sums.is_empty() {
                accumulate(simd, &scores, &powers, sums);
            }
        }
    }
);
