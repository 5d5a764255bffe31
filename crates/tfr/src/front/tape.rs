//! The recent past of a signal, addressed by sample number.

use sonodict_core::Real;
use std::ops::Range;

/// Consecutive samples of a signal whose sample 0 is the start of the clip.
#[derive(Clone, Default)]
pub(crate) struct Tape<T> {
    samples: Vec<T>,
    start: i64,
}

impl<T: Real> Tape<T> {
    /// Starts again, with silence from sample `start` up to sample `end`.
    pub fn restart(&mut self, start: i64, end: i64) {
        self.samples.clear();
        self.start = start;
        self.pad_to(end);
    }

    /// Makes room for `count` samples in all.
    pub fn reserve(&mut self, count: usize) {
        self.samples.reserve_exact(count.saturating_sub(self.samples.len()));
    }

    /// The number of the next sample.
    pub fn end(&self) -> i64 {
        self.start + self.samples.len() as i64
    }

    /// The samples from number `first` on.
    pub fn since(&self, first: i64) -> &[T] {
        &self.samples[(first - self.start) as usize..]
    }

    pub fn append(&mut self, samples: &[T]) {
        self.samples.extend_from_slice(samples);
    }

    pub fn extend(&mut self, samples: impl Iterator<Item = T>) {
        self.samples.extend(samples);
    }

    /// The samples with these `numbers`, of which those that have not come are silent.
    pub fn padded(&mut self, numbers: Range<i64>) -> &mut [T] {
        self.pad_to(numbers.end);
        &mut self.samples[(numbers.start - self.start) as usize..(numbers.end - self.start) as usize]
    }

    /// Adds silence up to sample `end`.
    pub fn pad_to(&mut self, end: i64) {
        self.samples.resize((end.max(self.end()) - self.start) as usize, T::zero());
    }

    /// Allows the samples before number `first` to go. They do once that frees more than it moves.
    pub fn release_before(&mut self, first: i64) {
        let count = (first.clamp(self.start, self.end()) - self.start) as usize;
        if 2 * count >= self.samples.len() {
            self.samples.drain(..count);
            self.start += count as i64;
        }
    }
}
