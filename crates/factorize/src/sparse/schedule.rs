//! The order in which a trainer visits clips.

use sonodict_core::{Error, Random, Result, check};

/// Clips of one recording are alike, so a batch holds several however long they are.
const FEWEST_CLIPS: usize = 8;

/// The order of mini-batches for a [`Trainer`](sonodict_core::Trainer): shuffled passes over the clips, in batches of
/// near-equal size. It takes no memory for the order, so it is cheap to save at every step.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BatchSchedule {
    seed: u64,
    clips: usize,
    batches: usize,
    passes: usize,
    step: usize,
}

impl BatchSchedule {
    /// Batches of about `batch_columns` columns, for clips of about `clip_columns` columns.
    pub fn new(
        clips: usize,
        clip_columns: f64,
        batch_columns: usize,
        passes: usize,
        seed: u64,
    ) -> Result<Self> {
        let batch = ((batch_columns as f64 / clip_columns).round() as usize).max(FEWEST_CLIPS);
        let passes = Self { seed, clips, batches: clips.div_ceil(batch), passes, step: 0 };
        passes.check().map(|()| passes)
    }

    /// Checks a restored schedule: it fails for values that [`new`](Self::new) cannot give.
    pub fn check(&self) -> Result<()> {
        check::some_clips(self.clips)?;
        check::within("clips", self.clips, 1..=u32::MAX as usize)?;
        check::within("batches", self.batches, self.clips.div_ceil(1 << 24)..=self.clips)?;
        check::within("iterations", self.passes, 1..=1 << 30)?;
        check::within("step", self.step, 0..=self.steps())
    }

    /// The number of clips.
    pub fn clips(&self) -> usize {
        self.clips
    }

    /// The batches in one pass.
    pub fn batches(&self) -> usize {
        self.batches
    }

    /// The batches done.
    pub fn step(&self) -> usize {
        self.step
    }

    /// The batches in all passes.
    pub fn steps(&self) -> usize {
        self.passes.saturating_mul(self.batches)
    }

    /// Whether less than three quarters of the batches are done.
    pub fn in_first_three_quarters(&self) -> bool {
        4 * self.step < 3 * self.steps()
    }

    /// The passes done.
    pub fn pass(&self) -> usize {
        self.step / self.batches
    }

    /// The passes left, with the current one.
    pub fn remaining(&self) -> usize {
        self.passes - self.pass()
    }

    /// Moves to the next batch, and returns whether that ended a pass.
    pub fn advance(&mut self) -> Result<bool> {
        if self.remaining() == 0 {
            return Err(Error::data("training is over", "step only while `next_batch` gives a batch"));
        }
        self.step += 1;
        Ok(self.step.is_multiple_of(self.batches))
    }

    /// Ends after `more` passes beyond those done.
    pub fn end_after(&mut self, more: usize) {
        self.passes = self.pass() + more;
    }

    /// A random stream of its own for a clip in this pass.
    pub fn random(&self, id: usize) -> Random {
        Random::new(self.seed, (self.pass() as u64) << 32 ^ id as u64)
    }

    /// The clips of the current batch, in rising order.
    pub fn batch(&self) -> Option<Vec<usize>> {
        let mut random = self.random(u32::MAX as usize);
        let keys = [(); 4].map(|()| random.bits());
        let edge = |batch: usize| batch as u64 * self.clips as u64 / self.batches as u64;
        let places = edge(self.step % self.batches)..edge(self.step % self.batches + 1);
        let mut ids: Vec<_> = places.map(|place| self.shuffled(place, keys)).collect();
        ids.sort_unstable();
        (self.remaining() > 0).then_some(ids)
    }

    /// A Feistel network permutes a square range, and is applied again until it lands on a clip.
    fn shuffled(&self, mut place: u64, keys: [u64; 4]) -> usize {
        let bits = (self.clips.ilog2() + 2) / 2;
        loop {
            let (mut left, mut right) = (place >> bits, place & ((1 << bits) - 1));
            for key in keys {
                let mixed = (right ^ key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let mixed = (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                (left, right) = (right, left ^ mixed >> (64 - bits));
            }
            place = left << bits | right;
            if place < self.clips as u64 {
                return place as usize;
            }
        }
    }
}
