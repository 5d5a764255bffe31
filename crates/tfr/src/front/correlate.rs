//! The inner loop of the constant-Q transform: the power of a few bands at many positions.

use realfft::num_complex::Complex;
use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector};
use std::f64::consts::TAU;

/// Bands whose sums are held in registers together.
pub(super) const BANDS: usize = 6;

/// One band at one sample rate.
#[derive(Clone, Copy)]
pub(super) struct Band {
    /// In cycles a sample.
    pub frequency: f64,
    /// Of its window, in samples.
    pub length: f64,
}

/// The filters of up to [`BANDS`] neighbouring bands, from their common centre outwards.
///
/// A filter's cosine part is even and its sine part is odd, so a tap serves both sides at once.
pub(super) struct Filters<T> {
    taps: Vec<[[T; 2]; BANDS]>,
    /// The number of taps that each pair of bands needs.
    ends: [usize; BANDS / 2],
}

impl<T: Real> Filters<T> {
    /// Hamming windows of unit sum, for `bands` of rising frequency.
    pub fn new(bands: &[Band]) -> Self {
        let ends = [0, 2, 4].map(|band| bands.get(band).map_or(0, |lower| half_width(lower.length) + 1));
        let mut taps = vec![[[T::zero(); 2]; BANDS]; ends[0]];
        for (band, &Band { frequency, length }) in bands.iter().enumerate() {
            let mut window: Vec<f64> = turning(1.0 / length)
                .take(half_width(length) + 1)
                .enumerate()
                // The last tap counts by the share of it that the window covers, so that the window is
                // the same at every rate.
                .map(|(tap, phase)| (0.54 + 0.46 * phase.re) * (length / 2.0 + 0.5 - tap as f64).min(1.0))
                .collect();
            window[0] /= 2.0;
            let scale = 0.5 / window.iter().sum::<f64>();
            for ((tap, weight), phase) in taps.iter_mut().zip(window).zip(turning(frequency)) {
                tap[band] = [T::of(scale * weight * phase.re), T::of(scale * weight * phase.im)];
            }
        }
        Self { taps, ends }
    }

    /// Writes each band's power at `VECTORS` vectors of positions to rows of `out` that are `pitch` apart.
    /// `offsets` says where in `samples` the samples after and before the centre are, by distance.
    #[inline(always)]
    pub fn power<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        samples: &[T],
        offsets: &[[u32; 2]],
        out: &mut [T],
        pitch: usize,
    ) {
        let lanes = Vector::<T, S>::LANES;
        let mut sums = [[[Vector::splat(simd, T::zero()); 2]; VECTORS]; BANDS];
        // Higher bands have shorter windows, and drop out two by two.
        let [low, middle, high] = self.ends;
        accumulate::<T, S, VECTORS, 6>(simd, &self.taps[..high], offsets, samples, &mut sums);
        accumulate::<T, S, VECTORS, 4>(simd, &self.taps[high..middle], &offsets[high..], samples, &mut sums);
        accumulate::<T, S, VECTORS, 2>(simd, &self.taps[middle..low], &offsets[middle..], samples, &mut sums);
        let out = &mut out[..(BANDS - 1) * pitch + VECTORS * lanes];
        for (band, sums) in sums.into_iter().enumerate() {
            for (index, [real, imaginary]) in sums.into_iter().enumerate() {
                real.mul_add(real, imaginary * imaginary).store(&mut out[band * pitch + index * lanes..]);
            }
        }
    }
}

/// Adds `taps` to the real and imaginary `sums` of the lowest `ACTIVE` bands.
#[inline(always)]
fn accumulate<T: Real, S: Simd, const VECTORS: usize, const ACTIVE: usize>(
    simd: S,
    taps: &[[[T; 2]; BANDS]],
    offsets: &[[u32; 2]],
    samples: &[T],
    sums: &mut [[[Vector<T, S>; 2]; VECTORS]; BANDS],
) {
    let lanes = Vector::<T, S>::LANES;
    for (tap, &[after, before]) in taps.iter().zip(offsets) {
        let after = &samples[after as usize..after as usize + VECTORS * lanes];
        let before = &samples[before as usize..before as usize + VECTORS * lanes];
        let mut folded = sums[0];
        for (index, folded) in folded.iter_mut().enumerate() {
            let after = Vector::load(simd, &after[index * lanes..]);
            let before = Vector::load(simd, &before[index * lanes..]);
            *folded = [after + before, after - before];
        }
        for (sums, &[cosine, sine]) in sums[..ACTIVE].iter_mut().zip(tap) {
            let (cosine, sine) = (Vector::splat(simd, cosine), Vector::splat(simd, sine));
            for (sum, &[even, odd]) in sums.iter_mut().zip(&folded) {
                *sum = [cosine.mul_add(even, sum[0]), sine.mul_add(odd, sum[1])];
            }
        }
    }
}

/// The distance from the centre to the last tap of a window of `length` samples.
pub(super) fn half_width(length: f64) -> usize {
    (length / 2.0 + 0.5) as usize
}

/// The unit phasor that makes `turns` of a turn at each step.
fn turning(turns: f64) -> impl Iterator<Item = Complex<f64>> {
    let step = Complex::cis(TAU * turns);
    std::iter::successors(Some(Complex::new(1.0, 0.0)), move |phase| Some(phase * step))
}
