//! Spectra of real frames and their inverse, one frame in each vector lane.
//!
//! A frame of `2 n` samples is read as `n` complex values, whose radix-2 transform `Z` gives the frame's own:
//! `2 X[k] = (Z[k] + Z*[n - k]) - i exp(-i pi k / n) (Z[k] - Z*[n - k])`.

use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector};
use std::f64::consts::PI;

/// A plan for frames whose length is a power of two, and at least 2.
pub(crate) struct Fourier<T> {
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
        self.pack(simd, frames, work);
        for (bin, out) in frames[..self.bins()].iter_mut().enumerate() {
            let [re, im] = self.doubled_bin(simd, work, bin);
            *out = re.mul_add(re, im * im) * Vector::splat(simd, T::of(0.25));
        }
    }

    /// Replaces `work` by the `Z` of `frames`.
    #[inline(always)]
    pub fn pack<S: Simd>(&self, simd: S, frames: &[Vector<T, S>], work: &mut Vec<[Vector<T, S>; 2]>) {
        self.transform(simd, frames.as_chunks().0, work);
    }

    /// `2 X[bin]`, from `Z`.
    #[inline(always)]
    pub fn doubled_bin<S: Simd>(
        &self,
        simd: S,
        packed: &[[Vector<T, S>; 2]],
        bin: usize,
    ) -> [Vector<T, S>; 2] {
        let n = self.bins() - 1;
        let (z, mirror) = (packed[bin & (n - 1)], packed[(n - bin) & (n - 1)]);
        let [re, im] = turn(simd, [z[1] + mirror[1], mirror[0] - z[0]], self.twiddles[bin]);
        [z[0] + mirror[0] + re, z[1] - mirror[1] + im]
    }

    /// Replaces `frames` by `2 n` times the samples, in pairs, whose transform is `bins`, which is overwritten.
    ///
    /// `2 Z[k] = (X[k] + X*[n - k]) + i exp(i pi k / n) (X[k] - X*[n - k])`, and the inverse of a transform is
    /// the transform itself with real and imaginary parts swapped before and after.
    #[inline(always)]
    pub fn unpack<S: Simd>(
        &self,
        simd: S,
        bins: &mut Vec<[Vector<T, S>; 2]>,
        frames: &mut Vec<[Vector<T, S>; 2]>,
    ) {
        let (n, zero) = (self.bins() - 1, Vector::splat(simd, T::zero()));
        // No real frame has an imaginary part at either end of its spectrum.
        (bins[0][1], bins[n][1]) = (zero, zero);
        frames.clear();
        for (bin, &[cosine, sine]) in self.twiddles[..n].iter().enumerate() {
            let (x, mirror) = (bins[bin], bins[n - bin]);
            let [re, im] = turn(simd, [x[0] - mirror[0], x[1] + mirror[1]], [cosine, -sine]);
            frames.push([x[1] - mirror[1] + re, x[0] + mirror[0] - im]);
        }
        std::mem::swap(bins, frames);
        self.transform(simd, bins, frames);
        frames.iter_mut().for_each(|pair| pair.swap(0, 1));
    }

    /// Replaces `out` by the transform of `n` complex values.
    #[inline(always)]
    fn transform<S: Simd>(&self, simd: S, values: &[[Vector<T, S>; 2]], out: &mut Vec<[Vector<T, S>; 2]>) {
        let n = self.bins() - 1;
        let reversed = |index: usize| index.reverse_bits().unbounded_shr(usize::BITS - n.ilog2());
        out.clear();
        out.extend((0..n).map(reversed).map(|index| values[index]));
        for span in (0..n.ilog2()).map(|stage| 1 << stage) {
            let stride = n / span;
            for pair in out.chunks_exact_mut(2 * span) {
                let (evens, odds) = pair.split_at_mut(span);
                for (index, (even, odd)) in evens.iter_mut().zip(odds).enumerate() {
                    let [re, im] = turn(simd, *odd, self.twiddles[index * stride]);
                    (*even, *odd) = ([even[0] + re, even[1] + im], [even[0] - re, even[1] - im]);
                }
            }
        }
    }
}

/// A complex product.
#[inline(always)]
fn turn<T: Real, S: Simd>(simd: S, [re, im]: [Vector<T, S>; 2], by: [T; 2]) -> [Vector<T, S>; 2] {
    let (cosine, sine) = (Vector::splat(simd, by[0]), Vector::splat(simd, by[1]));
    [im.neg_mul_add(sine, re * cosine), im.mul_add(cosine, re * sine)]
}
