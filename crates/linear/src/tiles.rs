//! The two skinny products of a softmax model, with the outputs (classes or components) across the lanes.
//!
//! A tile holds, for each feature, that feature of [`TILE`] vectors. Weights hold a column of `width`
//! outputs for each feature, and scores one for each vector. A tile is still in the first cache when the
//! second product needs it, so both cost one pass over the data.

use sonodict_core::Real;
use sonodict_kernels::parallel::*;
use sonodict_kernels::{Simd, Vector, prefetch};

/// The vectors handled at once. With a weight and a broadcast value they fit AVX2's 16 registers.
pub(crate) const TILE: usize = 12;

/// The score of an output that does not exist: finite, yet its probability is exactly 0.
pub(crate) const ABSENT: f64 = -1e30;

/// `outputs`, rounded up to whole vectors of any instruction set.
pub(crate) fn padded(outputs: usize) -> usize {
    outputs.next_multiple_of(16)
}

/// Tiles of `(value - origin) * scale` for each feature of a column-major matrix, then a feature of ones.
pub(crate) fn pack<T: Real>(values: &[T], origins: &[T], scales: &[T]) -> Vec<[T; TILE]> {
    let features = origins.len();
    let mut tiles = vec![[T::zero(); TILE]; (values.len() / features).div_ceil(TILE) * (features + 1)];
    tiles.par_chunks_mut(features + 1).zip(values.par_chunks(TILE * features)).for_each(|(tile, vectors)| {
        for (place, vector) in (0..TILE).zip(vectors.chunks_exact(features)) {
            for (((packed, &value), &origin), &scale) in tile.iter_mut().zip(vector).zip(origins).zip(scales)
            {
                packed[place] = (value - origin) * scale;
            }
        }
        tile[features] = [T::one(); TILE];
    });
    tiles
}

/// Keeps the compiler from addressing `values` by base and index, which on Intel processors doubles the
/// micro-operations of each multiply-add that reads them.
#[inline(always)]
fn unindexed<T>(values: &[T; TILE]) -> &[T; TILE] {
    std::hint::black_box(values)
}

/// `scores = offsets + weights tile`.
#[inline(always)]
pub(crate) fn score<T: Real, S: Simd>(
    simd: S,
    weights: &[T],
    offsets: &[T],
    tile: &[[T; TILE]],
    scores: &mut [T],
) {
    let width = offsets.len();
    for output in (0..width).step_by(Vector::<T, S>::LANES) {
        let mut sums = [Vector::load(simd, &offsets[output..]); TILE];
        for (weights, values) in weights.chunks_exact(width).zip(tile) {
            let (weights, values) = (Vector::load(simd, &weights[output..]), unindexed(values));
            for (sum, &value) in sums.iter_mut().zip(values) {
                *sum = weights.mul_add(Vector::splat(simd, value), *sum);
            }
        }
        for (vector, sum) in sums.iter().enumerate() {
            sum.store(&mut scores[vector * width + output..]);
        }
    }
}

/// Replaces each vector's scores by their softmax times its factor, and returns their log-sum-exp as
/// two terms: the top score, and the rest. Training spends much of its time here, so unlike the plain
/// [`softmax`](sonodict_kernels::softmax) this one works on whole padded vectors.
#[inline(always)]
pub(crate) fn softmax<T: Real, S: Simd>(simd: S, scores: &mut [T], factors: &[T; TILE]) -> [[T; TILE]; 2] {
    let (width, lanes) = (scores.len() / TILE, Vector::<T, S>::LANES);
    let (mut tops, mut totals) = ([T::zero(); TILE], [T::one(); TILE]);
    for (scores, top) in scores.chunks_exact_mut(width).zip(&mut tops) {
        let mut largest = Vector::load(simd, scores);
        for part in scores.chunks_exact(lanes) {
            largest = largest.max(Vector::load(simd, part));
        }
        *top = largest.largest();
        for part in scores.chunks_exact_mut(lanes) {
            (Vector::load(simd, part) - Vector::splat(simd, *top)).store(part);
        }
    }
    // Smaller probabilities change no sum, and their products would be slow denormals.
    let least = T::of(-45.0);
    for score in scores.iter_mut() {
        let power = score.max(least).exp_fast();
        *score = if *score < least { T::zero() } else { power };
    }
    for ((scores, total), &factor) in scores.chunks_exact_mut(width).zip(&mut totals).zip(factors) {
        let mut sum = Vector::splat(simd, T::zero());
        for part in scores.chunks_exact(lanes) {
            sum = sum + Vector::load(simd, part);
        }
        *total = sum.sum();
        for part in scores.chunks_exact_mut(lanes) {
            (Vector::load(simd, part) * Vector::splat(simd, factor / *total)).store(part);
        }
    }
    for total in &mut totals {
        *total = total.ln_fast();
    }
    [tops, totals]
}

/// `sums += scores tile'`.
#[inline(always)]
pub(crate) fn accumulate<T: Real, S: Simd>(simd: S, scores: &[T], tile: &[[T; TILE]], sums: &mut [T]) {
    let (width, zero) = (scores.len() / TILE, Vector::splat(simd, T::zero()));
    for output in (0..width).step_by(Vector::<T, S>::LANES) {
        let mut held = [zero; TILE];
        for (vector, held) in held.iter_mut().enumerate() {
            *held = Vector::load(simd, &scores[vector * width + output..]);
        }
        for (sums, values) in sums.chunks_exact_mut(width).zip(tile) {
            let values = unindexed(values);
            // This tile is in cache by now, so memory is free to bring the next.
            prefetch(values, tile.len());
            // Two chains of additions hide each other's latency.
            let mut chains = [Vector::load(simd, &sums[output..]), zero];
            for vector in 0..TILE {
                chains[vector % 2] =
                    held[vector].mul_add(Vector::splat(simd, values[vector]), chains[vector % 2]);
            }
            (chains[0] + chains[1]).store(&mut sums[output..]);
        }
    }
}

/// Adds the value and the sums of one block of tiles to those of another.
pub(crate) fn add<T: Real>((value, mut sums): (f64, Vec<T>), (more, part): (f64, Vec<T>)) -> (f64, Vec<T>) {
    sums.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
    (value + more, sums)
}
