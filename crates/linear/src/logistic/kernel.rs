//! Scores, softmax and gradient in one pass over the vectors, with the classes across the lanes.
//!
//! Weights have [`padded`] classes in each column and one column for each feature. A tile of vectors
//! is still in the first cache when the gradient needs it again.

use sonodict_core::Real;
use sonodict_core::kernels::{Simd, Vector, WithSimd};

/// The vectors handled at once. With a weight and a broadcast value they fit AVX2's 16 registers.
pub(super) const TILE: usize = 12;

/// `classes`, rounded up to whole vectors of any instruction set.
pub(super) fn padded(classes: usize) -> usize {
    classes.next_multiple_of(16)
}

/// Returns the weighted cross-entropy of some tiles, and adds its gradient.
pub(super) struct CrossEntropy<'a, T> {
    /// For each tile and feature, that feature of the tile's vectors.
    pub tiles: &'a [[T; TILE]],
    pub labels: &'a [usize],
    /// What the loss of a vector of each class is multiplied by.
    pub shares: &'a [f64],
    /// Added to the scores: 0 for a real class, and far below for the others.
    pub mask: &'a [T],
    pub weights: &'a [T],
    pub gradient: &'a mut [T],
}

impl<T: Real> WithSimd for CrossEntropy<'_, T> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> f64 {
        let width = self.mask.len();
        let mut scores = vec![T::zero(); TILE * width];
        let mut loss = 0.0;
        for (tile, labels) in
            self.tiles.chunks_exact(self.weights.len() / width).zip(self.labels.chunks(TILE))
        {
            self.score(simd, tile, &mut scores);
            loss += self.residuals(simd, labels, &mut scores);
            self.accumulate(simd, tile, &scores);
        }
        loss
    }
}

impl<T: Real> CrossEntropy<'_, T> {
    #[inline(always)]
    fn score<S: Simd>(&self, simd: S, tile: &[[T; TILE]], scores: &mut [T]) {
        let width = self.mask.len();
        for class in (0..width).step_by(Vector::<T, S>::LANES) {
            let mut sums = [Vector::load(simd, &self.mask[class..]); TILE];
            for (weights, values) in self.weights.chunks_exact(width).zip(tile) {
                let weights = Vector::load(simd, &weights[class..]);
                for (sum, &value) in sums.iter_mut().zip(values) {
                    *sum = weights.mul_add(Vector::splat(simd, value), *sum);
                }
            }
            for (vector, sum) in sums.iter().enumerate() {
                sum.store(&mut scores[vector * width + class..]);
            }
        }
    }

    /// Turns scores into the derivative of the loss in them, and returns the loss.
    #[inline(always)]
    fn residuals<S: Simd>(&self, simd: S, labels: &[usize], scores: &mut [T]) -> f64 {
        let (width, lanes) = (self.mask.len(), Vector::<T, S>::LANES);
        let mut own = [T::zero(); TILE];
        for ((scores, &label), own) in scores.chunks_exact_mut(width).zip(labels).zip(&mut own) {
            let mut top = Vector::load(simd, scores);
            for part in scores.chunks_exact(lanes) {
                top = top.max(Vector::load(simd, part));
            }
            let top = top.largest();
            *own = scores[label] - top;
            for part in scores.chunks_exact_mut(lanes) {
                (Vector::load(simd, part) - Vector::splat(simd, top)).store(part);
            }
        }
        // Smaller probabilities change no sum, and their products would be slow denormals.
        for score in scores.iter_mut() {
            *score = if *score < T::of(-45.0) { T::zero() } else { score.exp_fast() };
        }
        let mut loss = 0.0;
        for ((scores, &label), own) in scores.chunks_exact_mut(width).zip(labels).zip(own) {
            let mut total = Vector::splat(simd, T::zero());
            for part in scores.chunks_exact(lanes) {
                total = total + Vector::load(simd, part);
            }
            let (total, share) = (total.sum(), self.shares[label]);
            loss += share * (total.ln_fast() - own).as_f64();
            let residual = (scores[label] / total - T::one()) * T::of(share);
            for part in scores.chunks_exact_mut(lanes) {
                (Vector::load(simd, part) * Vector::splat(simd, T::of(share) / total)).store(part);
            }
            scores[label] = residual;
        }
        scores[labels.len() * width..].fill(T::zero());
        loss
    }

    #[inline(always)]
    fn accumulate<S: Simd>(&mut self, simd: S, tile: &[[T; TILE]], residuals: &[T]) {
        let (width, zero) = (self.mask.len(), Vector::splat(simd, T::zero()));
        for class in (0..width).step_by(Vector::<T, S>::LANES) {
            let mut held = [zero; TILE];
            for (vector, held) in held.iter_mut().enumerate() {
                *held = Vector::load(simd, &residuals[vector * width + class..]);
            }
            for (gradient, values) in self.gradient.chunks_exact_mut(width).zip(tile) {
                // Two chains of additions hide each other's latency.
                let mut sums = [Vector::load(simd, &gradient[class..]), zero];
                for vector in 0..TILE {
                    sums[vector % 2] =
                        held[vector].mul_add(Vector::splat(simd, values[vector]), sums[vector % 2]);
                }
                (sums[0] + sums[1]).store(&mut gradient[class..]);
            }
        }
    }
}
