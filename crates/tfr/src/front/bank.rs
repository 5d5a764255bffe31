//! What a front end does at one sample rate.

use super::tape::Tape;
use realfft::num_complex::Complex;
use sonodict_core::Real;
use std::ops::Range;

/// Bytes in a cache line, and so more values than it takes to reach the start of one.
const LINE: usize = 64;

/// Filters that turn the signal at one rate into some rows of the spectrogram.
///
/// A frame's bits must not depend on the run that it is computed in: streams rely on that.
pub(crate) trait Bank<T: Real>: Send + Sync {
    /// How many samples it reads on each side of a frame's [`Timing::span`].
    fn reach(&self) -> usize;

    /// The number of frames that it prefers to compute at once.
    fn run(&self) -> usize;

    /// The most scratch that a run needs, when frames are `hop` samples apart.
    fn scratch_size(&self, hop: f64) -> ScratchSize;

    /// Writes the power in its rows of `frames` to `out`, which has a column for each.
    fn analyse(
        &self,
        tape: &Tape<T>,
        timing: Timing,
        frames: Range<u64>,
        out: &mut [T],
        scratch: &mut Scratch<T>,
    );
}

/// Working memory, which holds anything and grows as it is needed.
#[derive(Default)]
pub(crate) struct Scratch<T> {
    pub real: Vec<T>,
    pub complex: Vec<Complex<T>>,
}

/// The number of values in each part of a [`Scratch`].
pub(crate) struct ScratchSize {
    pub real: usize,
    pub complex: usize,
}

impl<T> Scratch<T> {
    pub fn with_capacity(size: ScratchSize) -> Self {
        Self { real: Vec::with_capacity(size.real + LINE), complex: Vec::with_capacity(size.complex) }
    }
}

/// Where frames lie, in samples of one rate.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    /// The distance between frames, which need not be whole.
    pub hop: f64,
    /// The length of the signal so far.
    pub length: f64,
}

impl Timing {
    /// The same frames, after `times` halvings of the rate.
    pub fn halved(self, times: usize) -> Self {
        let factor = 0.5f64.powi(times as i32);
        Self { hop: self.hop * factor, length: self.length * factor }
    }

    /// The number of frames whose centre lies in the signal.
    pub fn frames(self) -> u64 {
        (self.inside() / self.hop).ceil() as u64
    }

    /// The length, less a slack that keeps a hop that is whole but for rounding from adding a frame.
    #[inline]
    fn inside(self) -> f64 {
        self.length * (1.0 - 1e-13)
    }

    /// The sample nearest to the centre of `frame`.
    #[inline]
    pub fn centre(self, frame: u64) -> i64 {
        (frame as f64 * self.hop + 0.5) as i64
    }

    /// The stretch that `frame` stands for. The stretches of all frames tile the signal.
    #[inline]
    pub fn span(self, frame: u64) -> Range<f64> {
        let is_last = (frame + 1) as f64 >= self.inside() / self.hop;
        let end = if is_last { self.length } else { (frame as f64 + 0.5) * self.hop };
        ((frame as f64 - 0.5) * self.hop).max(0.0)..end
    }
}

/// The first `count` values of `scratch` from a cache line's start on. They hold anything.
pub(super) fn workspace<T: Real>(scratch: &mut Vec<T>, count: usize) -> &mut [T] {
    if scratch.len() < count + LINE {
        scratch.resize(count + LINE, T::zero());
    }
    let skip = scratch.as_ptr().align_offset(LINE).min(LINE);
    &mut scratch[skip..skip + count]
}
