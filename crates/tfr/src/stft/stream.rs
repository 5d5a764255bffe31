//! The short-time Fourier transform of samples as they come.

use super::framing::{Framing, Workspace};
use crate::audio::check_samples;
use realfft::num_complex::Complex;
use sonodict_core::{Real, Result};
use std::sync::Arc;

/// The short-time Fourier transform of a signal that comes in blocks of any size.
/// [`StftPlan::stream`](crate::StftPlan::stream) makes one.
///
/// Its spectra are bit for bit those of the whole clip. It takes no lock, starts no thread, and allocates
/// only to report an error or to be cloned, so it can run in an audio callback.
///
/// ```
/// let plan = sonodict_tfr::Stft::default().plan(8000)?;
/// let (samples, mut spectra) = ([0.5f32, -0.25].repeat(2000), Vec::new());
/// let mut stream = plan.stream();
/// for block in samples.chunks(128) {
///     stream.process(block, |spectrum| spectra.extend_from_slice(spectrum))?;
/// }
/// stream.flush(|spectrum| spectra.extend_from_slice(spectrum));
/// assert_eq!(spectra, plan.transform(&samples)?.as_slice());
/// # Ok::<(), sonodict_tfr::Error>(())
/// ```
#[derive(Clone)]
pub struct StftStream<T: Real = f32> {
    framing: Arc<Framing<T>>,
    /// The samples under the next window, of which `filled` have come.
    window: Vec<T>,
    filled: usize,
    /// The samples still to come before that window, if hops are longer than windows.
    gap: usize,
    samples: u64,
    frames: u64,
    spectrum: Vec<Complex<T>>,
    work: Workspace<T>,
}

impl<T: Real> std::fmt::Debug for StftStream<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("StftStream").field("samples", &self.samples).finish_non_exhaustive()
    }
}

impl<T: Real> StftStream<T> {
    pub(super) fn new(framing: Arc<Framing<T>>) -> Self {
        Self {
            window: vec![T::zero(); framing.window()],
            filled: framing.lead,
            gap: 0,
            samples: 0,
            frames: 0,
            spectrum: vec![Complex::default(); framing.bins()],
            work: framing.workspace(),
            framing,
        }
    }

    /// Takes the next samples, and calls `on_spectrum` for each frame that they complete. It may change the
    /// spectrum, as for an [inverse](crate::InverseStftStream). Samples that are refused leave the stream as it was.
    pub fn process(
        &mut self,
        mut samples: &[T],
        mut on_spectrum: impl FnMut(&mut [Complex<T>]),
    ) -> Result<()> {
        check_samples(samples, T::one(), self.samples)?;
        self.samples += samples.len() as u64;
        while !samples.is_empty() {
            let skipped = self.gap.min(samples.len());
            let wanted = self.window.len() - self.filled;
            let (taken, rest) = samples[skipped..].split_at(wanted.min(samples.len() - skipped));
            self.window[self.filled..][..taken.len()].copy_from_slice(taken);
            (self.gap, self.filled, samples) = (self.gap - skipped, self.filled + taken.len(), rest);
            if self.filled == self.window.len() {
                on_spectrum(self.next_spectrum());
            }
        }
        Ok(())
    }

    /// Ends the signal, calls `on_spectrum` for its remaining frames, and [resets](Self::reset) the stream.
    pub fn flush(&mut self, mut on_spectrum: impl FnMut(&mut [Complex<T>])) {
        while self.samples > 0 && self.frames < self.framing.frames(self.samples) {
            on_spectrum(self.next_spectrum());
        }
        self.reset();
    }

    /// Forgets the signal so far.
    pub fn reset(&mut self) {
        self.window.fill(T::zero());
        (self.filled, self.gap, self.samples, self.frames) = (self.framing.lead, 0, 0, 0);
    }

    /// The delay in samples, which is half a window: frame `t` comes once `t * hop + latency` have been taken.
    pub fn latency(&self) -> usize {
        self.window.len() - self.framing.lead
    }

    /// Transforms what there is of the window, and moves it on by a hop.
    fn next_spectrum(&mut self) -> &mut [Complex<T>] {
        let hop = self.framing.hop;
        self.framing.analyse(0, &self.window[..self.filled], &mut self.work, &mut self.spectrum);
        self.window.copy_within(hop.min(self.filled)..self.filled, 0);
        (self.filled, self.gap) = (self.filled.saturating_sub(hop), hop.saturating_sub(self.filled));
        self.frames += 1;
        &mut self.spectrum
    }
}
