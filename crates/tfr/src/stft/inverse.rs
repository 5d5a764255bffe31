//! Weighted overlap-add of spectra as they come.

use super::framing::{Framing, Workspace};
use crate::audio::check_synthesised;
use realfft::num_complex::Complex;
use sonodict_core::{Error, Real, Result};
use sonodict_kernels::vectorized;
use std::ops::Range;
use std::sync::Arc;

/// The inverse short-time Fourier transform of spectra that come one by one.
/// [`StftPlan::inverse_stream`](crate::StftPlan::inverse_stream) makes one.
///
/// Its samples are bit for bit those of [`StftPlan::inverse`](crate::StftPlan::inverse). Like
/// [`StftStream`](crate::StftStream), it can run in an audio callback.
#[derive(Clone)]
pub struct InverseStftStream<T: Real = f32> {
    framing: Arc<Framing<T>>,
    /// For each sample under the next window: the sum of the frames so far, and of their gains.
    sums: Vec<T>,
    gains: Vec<T>,
    /// How many of those samples lie before the signal's start.
    early: usize,
    samples: Vec<T>,
    spectrum: Vec<Complex<T>>,
    work: Workspace<T>,
}

impl<T: Real> std::fmt::Debug for InverseStftStream<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("InverseStftStream").field("latency", &self.latency()).finish_non_exhaustive()
    }
}

impl<T: Real> InverseStftStream<T> {
    pub(super) fn new(framing: Arc<Framing<T>>) -> Result<Self> {
        framing.check_invertible()?;
        let zeros = || vec![T::zero(); framing.window()];
        Ok(Self {
            sums: zeros(),
            gains: zeros(),
            early: framing.lead,
            samples: zeros(),
            spectrum: vec![Complex::default(); framing.bins()],
            work: framing.workspace(),
            framing,
        })
    }

    /// Takes the next frame's spectrum, and returns the samples that no later frame can change: a hop of them,
    /// and fewer at the start. A spectrum that is refused leaves the stream as it was.
    pub fn process(&mut self, spectrum: &[Complex<T>]) -> Result<&[T]> {
        let (framing, hop) = (&*self.framing, self.framing.hop);
        if spectrum.len() != framing.bins() {
            let problem = format!("the spectrum has {} bins, not {}", spectrum.len(), framing.bins());
            return Err(Error::shape(problem, "give one frame that this plan made"));
        }
        self.spectrum.copy_from_slice(spectrum);
        let frame = framing.synthesise(&mut self.spectrum, &mut self.work);
        check_synthesised(frame)?;
        vectorized!(|| {
            for ((sum, &sample), &weight) in self.sums.iter_mut().zip(frame).zip(&framing.synthesis) {
                *sum += sample * weight;
            }
            self.gains.iter_mut().zip(&framing.gains).for_each(|(sum, &gain)| *sum += gain);
        });
        let count = self.divide(self.early.min(hop)..hop);
        for values in [&mut self.sums, &mut self.gains] {
            let kept = values.len() - hop;
            values.copy_within(hop.., 0);
            values[kept..].fill(T::zero());
        }
        self.early = self.early.saturating_sub(hop);
        Ok(&self.samples[..count])
    }

    /// Ends the signal, returns its remaining samples up to the last frame's centre, and [resets](Self::reset)
    /// the stream.
    pub fn flush(&mut self) -> &[T] {
        let end = self.latency();
        let count = self.divide(self.early.min(end)..end);
        self.reset();
        &self.samples[..count]
    }

    /// Forgets the spectra so far.
    pub fn reset(&mut self) {
        self.sums.fill(T::zero());
        self.gains.fill(T::zero());
        self.early = self.framing.lead;
    }

    /// The delay in samples: after frame `t`, at least the first `t * hop - latency` have been returned.
    pub fn latency(&self) -> usize {
        self.framing.lead.saturating_sub(self.framing.hop)
    }

    /// Completes the samples at `places` under the window, and returns their number.
    fn divide(&mut self, places: Range<usize>) -> usize {
        let pairs = self.sums[places.clone()].iter().zip(&self.gains[places.clone()]);
        vectorized!(|| self.samples.iter_mut().zip(pairs).for_each(|(out, (&sum, &gain))| *out = sum / gain));
        places.len()
    }
}
