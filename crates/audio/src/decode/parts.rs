//! Files that were joined end to end. Symphonia carries the first one's header over to the others, or
//! forgets what the earlier ones lacked, so it is given one part at a time.

use std::collections::VecDeque;
use std::ops::Range;

/// The streams in a file, and the damage that showed on the way through it.
#[derive(Default)]
pub(super) struct Parts {
    pub(super) bytes: VecDeque<Range<u64>>,
    /// Whether the last frame or fragment is unusable.
    pub(super) is_cut: bool,
    /// Whether the parts stop at damage of unknown length, with more sound behind it.
    pub(super) ends_at_damage: bool,
    /// Whether an Ogg stream has lost pages.
    pub(super) has_lost_pages: bool,
}

impl Parts {
    /// Parts that each reach to the next.
    pub(super) fn from_starts(starts: &[u64], length: u64) -> Self {
        let ends = starts.iter().skip(1).chain([&length]);
        Self { bytes: starts.iter().zip(ends).map(|(&start, &end)| start..end).collect(), ..Self::default() }
    }
}
