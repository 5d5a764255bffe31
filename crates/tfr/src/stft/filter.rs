//! A block in, a block out, and the spectra in between open to change.

use super::inverse::InverseStftStream;
use super::stream::StftStream;
use realfft::num_complex::Complex;
use sonodict_core::{Real, Result};

/// Changes a live signal through its spectra, in place, on blocks of any size.
/// [`StftPlan::filter`](crate::StftPlan::filter) makes one.
///
/// It joins an [`StftStream`] to an [`InverseStftStream`] with a constant delay, and like them can run in an
/// audio callback.
///
/// ```
/// let mut filter = sonodict_tfr::Stft::default().plan(8000)?.filter()?;
/// let mut signal = [1.0f32; 4000];
/// for block in signal.chunks_mut(128) {
///     filter.process(block, |spectrum| {
///         spectrum.iter_mut().for_each(|bin| *bin *= 0.5);
///         Ok(())
///     })?;
/// }
/// assert!(signal[filter.latency()..].iter().all(|sample| (sample - 0.5).abs() < 1e-5));
/// # Ok::<(), sonodict_tfr::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct StftFilter<T: Real = f32> {
    analysis: StftStream<T>,
    synthesis: InverseStftStream<T>,
    hop: usize,
    /// The samples that wait for their turn: a ring of a window and a hop.
    ring: Vec<T>,
    read: usize,
    written: usize,
}

impl<T: Real> StftFilter<T> {
    pub(super) fn new(
        analysis: StftStream<T>,
        synthesis: InverseStftStream<T>,
        window: usize,
        hop: usize,
    ) -> Self {
        Self { analysis, synthesis, hop, ring: vec![T::zero(); window + hop], read: 0, written: window - 1 }
    }

    /// Replaces `block` by the output, which is [`latency`](Self::latency) samples late. `change` is called with
    /// the spectrum of each frame that the block completes. After an error the filter starts afresh, and the rest
    /// of the block is silent.
    pub fn process(
        &mut self,
        block: &mut [T],
        mut change: impl FnMut(&mut [Complex<T>]) -> Result<()>,
    ) -> Result<()> {
        for start in (0..block.len()).step_by(self.hop) {
            let end = block.len().min(start + self.hop);
            self.exchange(&mut block[start..end], &mut change).inspect_err(|_| {
                block[start..].fill(T::zero());
                self.reset();
            })?;
        }
        Ok(())
    }

    /// Forgets the signal so far.
    pub fn reset(&mut self) {
        self.analysis.reset();
        self.synthesis.reset();
        self.ring.fill(T::zero());
        (self.read, self.written) = (0, self.latency());
    }

    /// The delay in samples, which is one less than the window.
    pub fn latency(&self) -> usize {
        self.ring.len() - self.hop - 1
    }

    /// Processes at most a hop of samples, which complete at most one frame.
    fn exchange(
        &mut self,
        piece: &mut [T],
        change: &mut impl FnMut(&mut [Complex<T>]) -> Result<()>,
    ) -> Result<()> {
        let Self { analysis, synthesis, ring, read, written, .. } = self;
        let size = ring.len();
        let advance =
            |place: &mut usize| std::mem::replace(place, if *place + 1 == size { 0 } else { *place + 1 });
        let mut outcome = Ok(());
        analysis.process(piece, |spectrum| {
            outcome = change(spectrum).and_then(|()| {
                synthesis.process(spectrum)?.iter().for_each(|&sample| ring[advance(written)] = sample);
                Ok(())
            });
        })?;
        piece.iter_mut().for_each(|sample| *sample = ring[advance(read)]);
        outcome
    }
}
