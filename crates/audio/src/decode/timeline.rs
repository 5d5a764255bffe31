//! Which of a track's decoded frames are the true signal.

use super::decoder::Planes;
use std::ops::Range;

#[derive(Default)]
pub(super) struct Timeline {
    /// The length of the true signal.
    pub(super) frames: Option<u64>,
    /// Whether that length is stated, and not just guessed.
    pub(super) is_exact: bool,
    /// Whether the file asks for more than leaving frames out.
    pub(super) is_edit_ignored: bool,
    /// The decoded frames to leave out, in rising order.
    pub(super) skipped: Vec<Range<u64>>,
}

impl Timeline {
    /// A signal between what its encoder added. What follows the padding is more signal: a file joined on.
    pub(super) fn trimmed(delay: u64, frames: Option<u64>, padding: u64) -> Self {
        let end = frames.map_or(u64::MAX, |frames| frames.saturating_add(delay));
        let skipped = vec![0..delay, end..end.saturating_add(padding)];
        Self { frames, is_exact: frames.is_some(), skipped, ..Self::default() }
    }

    /// Only `spans`, which rise and do not overlap, of the first `decoded` frames.
    pub(super) fn edited(spans: &[Range<u64>], decoded: u64) -> Self {
        let (mut skipped, mut frames, mut played) = (Vec::new(), 0, 0);
        for span in spans {
            let (start, end) = (span.start.min(decoded), span.end.min(decoded));
            skipped.push(played..start);
            (frames, played) = (frames + (end - start), end);
        }
        skipped.push(played..u64::MAX);
        Self { frames: Some(frames), is_exact: true, skipped, ..Self::default() }
    }

    /// How many of the `decoded` frames are signal.
    pub(super) fn signal_frames(&self, decoded: Range<u64>) -> u64 {
        let within = |frame: u64| frame.clamp(decoded.start, decoded.end);
        let skipped = self.skipped.iter().map(|skipped| within(skipped.end) - within(skipped.start));
        skipped.take_while(|_| !decoded.is_empty()).fold(decoded.end - decoded.start, u64::saturating_sub)
    }

    /// Removes what is not signal from `planes`, which hold the decoded frames `packet`.
    pub(super) fn trim(&self, packet: Range<u64>, planes: &mut Planes) {
        let in_packet = |frame: u64| (frame.clamp(packet.start, packet.end) - packet.start) as usize;
        let begun = &self.skipped[..self.skipped.partition_point(|skipped| skipped.start < packet.end)];
        for skipped in begun.iter().rev().take_while(|skipped| skipped.end > packet.start) {
            for plane in planes.iter_mut() {
                plane.drain(in_packet(skipped.start)..in_packet(skipped.end));
            }
        }
    }
}
