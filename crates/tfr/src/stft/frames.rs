//! Windowed frames to spectra and back, with a frame in each vector lane.

use super::StftPlan;
use sonodict_core::nalgebra::Complex;
use sonodict_kernels::{Simd, Vector, WithSimd};
use std::ops::Range;

impl StftPlan {
    /// The first point of a frame's window that lies within a clip of `length`, and the samples from there on.
    fn covered(&self, frame: usize, length: usize) -> (usize, Range<usize>) {
        let (centre, half) = (frame * self.hop(), self.window.len() / 2);
        (half.saturating_sub(centre), centre.saturating_sub(half).min(length)..(centre + half).min(length))
    }
}

/// Gives the spectra of `frames`, one after another.
pub(super) struct Analyse<'a> {
    pub plan: &'a StftPlan,
    pub samples: &'a [f32],
    pub frames: Range<usize>,
}

impl WithSimd for Analyse<'_> {
    type Output = Vec<Complex<f32>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { plan, samples, frames } = self;
        let (lanes, bins, points) = (Vector::<f32, S>::LANES, plan.fourier.bins(), plan.window.len());
        let (mut across, mut values, mut work) = (vec![0.0; points * lanes], Vec::new(), Vec::new());
        let mut spectra = vec![Complex::default(); bins * frames.len()];
        for (first, out) in frames.step_by(lanes).zip(spectra.chunks_mut(lanes * bins)) {
            across.fill(0.0);
            for lane in 0..out.len() / bins {
                let (point, span) = plan.covered(first + lane, samples.len());
                let places = across[point * lanes..].chunks_exact_mut(lanes);
                places.zip(&samples[span]).for_each(|(place, &sample)| place[lane] = sample);
            }
            values.clear();
            for (across, weight) in across.chunks_exact(lanes).zip(&plan.window) {
                // The window sums to half its points, and `doubled_bin` gives twice the transform.
                values.push(Vector::load(simd, across) * Vector::splat(simd, weight / points as f32));
            }
            plan.fourier.pack(simd, &values, &mut work);
            let (mut re, mut im) = ([0.0; 16], [0.0; 16]);
            for bin in 0..bins {
                let value = plan.fourier.doubled_bin(simd, &work, bin);
                value[0].store(&mut re);
                value[1].store(&mut im);
                for (lane, spectrum) in out.chunks_exact_mut(bins).enumerate() {
                    spectrum[bin] = Complex::new(re[lane], im[lane]);
                }
            }
        }
        spectra
    }
}

/// Adds to `out` the windowed frames of `spectra`, whose first is frame number `first`.
pub(super) struct Synthesise<'a> {
    pub plan: &'a StftPlan,
    pub spectra: &'a [Complex<f32>],
    pub first: usize,
    pub out: &'a mut [f32],
}

impl WithSimd for Synthesise<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { plan, spectra, first, out } = self;
        let (lanes, bins, points) = (Vector::<f32, S>::LANES, plan.fourier.bins(), plan.window.len());
        let (mut across, mut values, mut work) = (vec![0.0; points * lanes], Vec::new(), Vec::new());
        for (first, spectra) in (first..).step_by(lanes).zip(spectra.chunks(lanes * bins)) {
            let (mut re, mut im) = ([0.0; 16], [0.0; 16]);
            values.clear();
            for bin in 0..bins {
                for (lane, spectrum) in spectra.chunks_exact(bins).enumerate() {
                    (re[lane], im[lane]) = (spectrum[bin].re, spectrum[bin].im);
                }
                values.push([Vector::load(simd, &re), Vector::load(simd, &im)]);
            }
            plan.fourier.unpack(simd, &mut values, &mut work);
            // The spectra were divided by half the points, and `unpack` multiplies by all of them.
            let samples = work.as_flattened().iter().zip(&plan.window);
            for (across, (&sample, weight)) in across.chunks_exact_mut(lanes).zip(samples) {
                (sample * Vector::splat(simd, 0.5 * weight)).store(across);
            }
            for lane in 0..spectra.len() / bins {
                let (point, span) = plan.covered(first + lane, out.len());
                let places = across[point * lanes..].chunks_exact(lanes);
                out[span].iter_mut().zip(places).for_each(|(sample, place)| *sample += place[lane]);
            }
        }
    }
}
