//! What the reader asks of every format.

use sonodict_core::Result;

/// A block has about this many samples over all its channels.
pub(super) const BLOCK_SAMPLES: usize = 1 << 16;

/// Decoded samples, a vector for each channel.
pub(super) type Planes = Vec<Vec<f32>>;

/// Turns one file into samples. Its errors do not yet name the file.
pub(super) trait Decode: Send {
    /// Replaces `planes` with the next block, which is empty at the end of the file.
    fn next(&mut self, planes: &mut Planes) -> Result<()>;
    /// The rate of the blocks so far.
    fn rate_hz(&self) -> u32;
    /// The length that the file states or suggests.
    fn stated_frames(&self) -> Option<u64>;
    /// What was missing or damaged, once the end is reached.
    fn warnings(&self) -> Vec<String>;
    /// Whether the file holds sound above half of [`rate_hz`](Self::rate_hz), which is not decoded.
    fn lacks_top_octave(&self) -> bool {
        false
    }
}
