//! One frame of the short-time Fourier transform, to its spectrum and back.

use crate::fourier::RealFourier;
use realfft::num_complex::Complex;
use sonodict_core::{Error, Real, Result};
use sonodict_kernels::vectorized;

/// The least share of a window's peak power that must fall on each sample, for the inverse to be accurate.
const LEAST_COVER: f64 = 1e-6;

pub(super) struct Framing<T> {
    fourier: RealFourier<T>,
    pub hop: usize,
    /// The zeros before the window in a transform.
    padding: usize,
    /// The samples of a window that lie before its frame's centre.
    pub lead: usize,
    /// The window, with the scale of each direction.
    analysis: Vec<T>,
    pub synthesis: Vec<T>,
    /// What a sample is multiplied by on its way through both.
    pub gains: Vec<T>,
    covers_every_sample: bool,
}

/// The memory that a frame is transformed in.
#[derive(Clone)]
pub(super) struct Workspace<T> {
    frame: Vec<T>,
    scratch: Vec<Complex<T>>,
}

impl<T: Real> Framing<T> {
    pub fn new(weights: &[f64], hop: usize, points: usize, normalize: bool) -> Self {
        let padding = (points - weights.len()) / 2;
        let lead = points / 2 - padding;
        let scale = if normalize { weights.iter().sum::<f64>().recip() } else { 1.0 };
        let peak = weights.iter().fold(0.0, |peak: f64, weight| peak.max(weight.abs()));
        // At the ends of a clip, a sample can count only on the frames just before and after it.
        let power = |at: Option<usize>| at.and_then(|at| weights.get(at)).map_or(0.0, |w| (w / peak).powi(2));
        let cover = |offset: usize| power(Some(lead + offset)) + power((lead + offset).checked_sub(hop));
        let map = |of: &dyn Fn(f64) -> f64| weights.iter().map(|&weight| T::of(of(weight))).collect();
        Self {
            fourier: RealFourier::new(points),
            hop,
            padding,
            lead,
            analysis: map(&|weight| weight * scale),
            synthesis: map(&|weight| weight / (peak * peak * scale * points as f64)),
            gains: map(&|weight| (weight / peak).powi(2)),
            covers_every_sample: (0..hop).all(|offset| cover(offset) > LEAST_COVER),
        }
    }

    /// The samples in a window.
    pub fn window(&self) -> usize {
        self.analysis.len()
    }

    pub fn bins(&self) -> usize {
        self.fourier.bins()
    }

    /// The frames of a clip of `length` samples. The last lies at its end or beyond.
    pub fn frames(&self, length: u64) -> u64 {
        length.div_ceil(self.hop as u64).saturating_add(1)
    }

    pub fn workspace(&self) -> Workspace<T> {
        Workspace {
            frame: vec![T::zero(); self.fourier.points()],
            scratch: vec![Complex::default(); self.fourier.scratch_len()],
        }
    }

    pub fn check_invertible(&self) -> Result<()> {
        if self.covers_every_sample {
            return Ok(());
        }
        let (window, hop) = (self.window(), self.hop);
        let problem =
            format!("windows of {window} samples, {hop} apart, miss some samples and have no inverse");
        Err(Error::setting(
            "hop-samples",
            problem,
            format!("lower it, for example to {}", (window / 2).min(hop / 2).max(1)),
        ))
    }

    /// Writes the spectrum of a window that holds `silent` zeros, then `samples`, and then zeros.
    pub fn analyse(
        &self,
        silent: usize,
        samples: &[T],
        work: &mut Workspace<T>,
        spectrum: &mut [Complex<T>],
    ) {
        let (before, rest) = work.frame.split_at_mut(self.padding + silent);
        let (windowed, after) = rest.split_at_mut(samples.len());
        vectorized!(|| {
            before.fill(T::zero());
            for ((out, &sample), &weight) in windowed.iter_mut().zip(samples).zip(&self.analysis[silent..]) {
                *out = sample * weight;
            }
            after.fill(T::zero());
        });
        self.fourier.forward(&mut work.frame, spectrum, &mut work.scratch);
    }

    /// The samples under the window of the frame that has `spectrum`, which is overwritten. They are unscaled.
    pub fn synthesise<'w>(&self, spectrum: &mut [Complex<T>], work: &'w mut Workspace<T>) -> &'w [T] {
        self.fourier.inverse(spectrum, &mut work.frame, &mut work.scratch);
        &work.frame[self.padding..][..self.window()]
    }
}
