//! Bands that are weighted sums of a short-time power spectrum.

use super::bank::{Bank, Scratch, ScratchSize, Timing, workspace};
use super::tape::Tape;
use crate::fourier::RealFourier;
use realfft::num_complex::Complex;
use sonodict_core::Real;
use sonodict_kernels::{Simd, WithSimd, dispatch, dot};
use std::ops::Range;

pub(crate) struct Spectrum<T> {
    fourier: RealFourier<T>,
    window: Vec<T>,
    /// Each band's first bin, and its weights from there on.
    bands: Vec<(usize, Vec<T>)>,
}

impl<T: Real> Spectrum<T> {
    /// Transforms of so many `points` under `scale` times `window`. Each of `bands` is a first bin, and the
    /// weights from there on.
    pub fn new(
        points: usize,
        window: &[f64],
        scale: f64,
        bands: impl Iterator<Item = (usize, Vec<f64>)>,
    ) -> Self {
        Self {
            fourier: RealFourier::new(points),
            window: window.iter().map(|weight| T::of(weight * scale)).collect(),
            bands: bands.map(|(first, weights)| (first, weights.into_iter().map(T::of).collect())).collect(),
        }
    }
}

impl<T: Real> Bank<T> for Spectrum<T> {
    fn reach(&self) -> usize {
        self.window.len() / 2 + 2
    }

    fn run(&self) -> usize {
        1
    }

    fn scratch_size(&self, _hop: f64) -> ScratchSize {
        ScratchSize { real: self.fourier.points(), complex: self.fourier.bins() + self.fourier.scratch_len() }
    }

    fn analyse(
        &self,
        tape: &Tape<T>,
        timing: Timing,
        frames: Range<u64>,
        out: &mut [T],
        scratch: &mut Scratch<T>,
    ) {
        let size = self.scratch_size(timing.hop);
        scratch.complex.resize(size.complex, Complex::default());
        let frame = workspace(&mut scratch.real, size.real);
        for (number, out) in frames.zip(out.chunks_exact_mut(self.bands.len())) {
            let samples = tape.since(timing.centre(number) - self.window.len() as i64 / 2);
            dispatch(Column { bank: self, samples, frame, complex: &mut scratch.complex, out });
        }
    }
}

/// The bands of the window that starts `samples`.
struct Column<'a, T> {
    bank: &'a Spectrum<T>,
    samples: &'a [T],
    frame: &'a mut [T],
    complex: &'a mut [Complex<T>],
    out: &'a mut [T],
}

impl<T: Real> WithSimd for Column<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { bank: Spectrum { fourier, window, bands }, samples, frame, complex, out } = self;
        for ((value, &sample), &weight) in frame.iter_mut().zip(&samples[..window.len()]).zip(window) {
            *value = sample * weight;
        }
        frame[window.len()..].fill(T::zero());
        let (spectrum, scratch) = complex.split_at_mut(fourier.bins());
        fourier.forward(frame, spectrum, scratch);
        let powers = frame;
        for (power, value) in powers.iter_mut().zip(spectrum) {
            *power = value.re * value.re + value.im * value.im;
        }
        for (out, (first, weights)) in out.iter_mut().zip(bands) {
            *out = dot(simd, weights, &powers[*first..]);
        }
    }
}
