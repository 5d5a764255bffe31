//! Power spectra of real frames, one frame in each vector lane.
//!
//! A frame of `2 n` samples is read as `n` complex values, whose radix-2 transform `Z` gives the frame's own:
//! `2 X[k] = (Z[k] + Z*[n - k]) - i exp(-i pi k / n) (Z[k] - Z*[n - k])`.

use sonodict_core::Real;
use sonodict_core::kernels::{Simd, Vector};
use std::f64::consts::PI;

/// A plan for frames whose length is a power of two, and at least 2.
pub(super) struct Fourier<T> {
    /// The real and imaginary parts of `exp(-i pi k / n)`, for each bin `k`.
    twiddles: Vec<[T; 2]>,
}

impl<T: Real> Fourier<T> {
    pub fn new(points: usize) -> Self {
        let angles = (0..=points / 2).map(|bin| -2.0 * PI * bin as f64 / points as f64);
        Self { twiddles: angles.map(|angle| [T::of(angle.cos()), T::of(angle.sin())]).collect() }
    }

    /// The bins, from 0 to half the sample rate.
    pub fn bins(&self) -> usize {
        self.twiddles.len()
    }

    /// Replaces the start of `frames` by the power in each bin. `work` holds anything.
    #[inline(always)]
    pub fn power<S: Simd>(&self, simd: S, frames: &mut [Vector<T, S>], work: &mut Vec<[Vector<T, S>; 2]>) {
        let n = self.bins() - 1;
        let reversed = |index: usize| index.reverse_bits().unbounded_shr(usize::BITS - n.ilog2());
        work.clear();
        work.extend((0..n).map(reversed).map(|index| [frames[2 * index], frames[2 * index + 1]]));
        for span in (0..n.ilog2()).map(|stage| 1 << stage) {
            let stride = n / span;
            for pair in work.chunks_exact_mut(2 * span) {
                let (evens, odds) = pair.split_at_mut(span);
                for (index, (even, odd)) in evens.iter_mut().zip(odds).enumerate() {
                    let [re, im] = turn(simd, *odd, self.twiddles[index * stride]);
                    (*even, *odd) = ([even[0] + re, even[1] + im], [even[0] - re, even[1] - im]);
                }
            }
        }
        for (bin, (out, &twiddle)) in frames.iter_mut().zip(&self.twiddles).enumerate() {
            let (z, mirror) = (work[bin & (n - 1)], work[(n - bin) & (n - 1)]);
            let [re, im] = turn(simd, [z[1] + mirror[1], mirror[0] - z[0]], twiddle);
            let (re, im) = (z[0] + mirror[0] + re, z[1] - mirror[1] + im);
            *out = re.mul_add(re, im * im) * Vector::splat(simd, T::of(0.25));
        }
    }
}

/// A complex product.
#[inline(always)]
fn turn<T: Real, S: Simd>(simd: S, [re, im]: [Vector<T, S>; 2], by: [T; 2]) -> [Vector<T, S>; 2] {
    let (cosine, sine) = (Vector::splat(simd, by[0]), Vector::splat(simd, by[1]));
    [im.neg_mul_add(sine, re * cosine), im.mul_add(cosine, re * sine)]
}
