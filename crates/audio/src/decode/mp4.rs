//! What Symphonia does not apply of an MP4 or QuickTime file: which of a track's frames play, and the byte
//! order of wide samples.

use super::section::Section;
use super::timeline::Timeline;
use std::ops::Range;
use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::*;

/// An encoder fills up its last packet, and may add one or two more.
const LONGEST_PADDING: u64 = 4096;
const MOST_EDITS: u32 = 1 << 12;

/// The boxes that describe one track.
pub(super) struct Boxes<'a> {
    file: &'a Section,
    movie: Range<u64>,
    track: Range<u64>,
}

/// What is known of a track from elsewhere.
pub(super) struct Media {
    pub(super) rate_hz: u32,
    /// A track counts in ticks of its own, which need not be frames.
    pub(super) ticks_hz: u32,
    pub(super) ticks: u64,
    /// The delay that the codec's header states.
    pub(super) delay: u64,
    /// The delay and the length from [`gapless_tag`].
    pub(super) tag: Option<(u64, u64)>,
}

impl Media {
    fn in_frames(&self, ticks: u64, ticks_hz: u32) -> u64 {
        let frames = u128::from(ticks) * u128::from(self.rate_hz) / u128::from(ticks_hz.max(1));
        frames.try_into().unwrap_or(u64::MAX)
    }
}

/// One entry of an edit list.
struct Edit {
    /// In the track's ticks.
    start: u64,
    /// In the movie's ticks. Zero means to the end.
    length: u64,
    at_normal_speed: bool,
}

impl<'a> Boxes<'a> {
    pub(super) fn find(file: &'a Section, track_id: u32) -> Option<Self> {
        let movie = descend(file, 0..file.length(), &[b"moov"])?;
        let track = boxes_named(file, movie.clone(), b"trak")
            .find(|track| number_after_dates(file, track.clone(), b"tkhd") == Some(track_id))?;
        Some(Self { file, movie, track })
    }

    /// QuickTime's samples of over 16 bits are big-endian unless a flag says otherwise. Symphonia takes them
    /// all for little-endian.
    pub(super) fn big_endian_codec(&self) -> Option<AudioCodecId> {
        let entries = descend(self.file, self.track.clone(), &[b"mdia", b"minf", b"stbl", b"stsd"])?;
        let entries = self.file.slice(entries).bytes_at(0, 1024).ok()?;
        let codec = match entries.get(12..16)? {
            b"in24" => CODEC_ID_PCM_S24BE,
            b"in32" => CODEC_ID_PCM_S32BE,
            b"fl32" => CODEC_ID_PCM_F32BE,
            b"fl64" => CODEC_ID_PCM_F64BE,
            _ => return None,
        };
        memchr::memmem::find(&entries, b"enda\0\x01").is_none().then_some(codec)
    }

    pub(super) fn timeline(&self, media: &Media) -> Timeline {
        // The header of a fragmented file covers no more than its first fragment.
        let is_fragmented = descend(self.file, self.movie.clone(), &[b"mvex"]).is_some();
        let frames =
            Some(media.in_frames(media.ticks, media.ticks_hz)).filter(|&frames| frames > 0 && !is_fragmented);
        let (spans, is_edit_ignored) = match self.spans(media, frames) {
            Some(spans) => (spans, false),
            None => (Vec::new(), true),
        };
        // Apple's tag is exact, but outlives a trim by the edit list, and a cut.
        let tag = media.tag.filter(|&(delay, length)| {
            let plays_as_much =
                |span: &Range<u64>| span.start == 0 && span.end.saturating_add(LONGEST_PADDING) >= length;
            spans.iter().all(plays_as_much) && frames.is_none_or(|frames| length <= frames && delay < frames)
        });
        let is_exact = media.ticks_hz.is_multiple_of(media.rate_hz);
        let timeline = match (tag, spans.as_slice()) {
            (Some((delay, length)), _) => Timeline::trimmed(delay, Some(length), LONGEST_PADDING),
            (None, [] | [Range { end: u64::MAX, .. }]) => {
                let delay = spans.first().map_or(0, |span| span.start).max(media.delay);
                let padding = if delay > 0 && is_exact { LONGEST_PADDING } else { 0 };
                Timeline::trimmed(delay, frames.map(|frames| frames.saturating_sub(delay)), padding)
            }
            (None, spans) => Timeline::edited(spans, frames.unwrap_or(u64::MAX)),
        };
        Timeline { is_exact: timeline.is_exact && is_exact, is_edit_ignored, ..timeline }
    }

    /// The frames that the edit list plays, of which the last may have an open end. `None` if it repeats,
    /// reorders or speeds up any.
    fn spans(&self, media: &Media, frames: Option<u64>) -> Option<Vec<Range<u64>>> {
        let Some(list) = descend(self.file, self.track.clone(), &[b"edts", b"elst"]) else {
            return Some(Vec::new());
        };
        let movie_hz = number_after_dates(self.file, self.movie.clone(), b"mvhd")?;
        // Lengths are rounded to the movie's ticks, which are often milliseconds.
        let rounding = media.in_frames(1, movie_hz) + 1;
        let mut spans: Vec<Range<u64>> = Vec::new();
        for edit in edits(&self.file.slice(list))? {
            let start = media.in_frames(edit.start, media.ticks_hz);
            let end = start.saturating_add(media.in_frames(edit.length, movie_hz));
            let is_open =
                edit.length == 0 || frames.is_none_or(|frames| end.saturating_add(rounding) >= frames);
            let played = spans.last().map_or(0, |span| span.end);
            if !edit.at_normal_speed || start.saturating_add(rounding) < played {
                return None;
            }
            spans.push(start.max(played)..if is_open { u64::MAX } else { end.max(played) });
        }
        Some(spans)
    }
}

/// The edits that play something. One that starts at -1 only postpones the next.
fn edits(list: &Section) -> Option<Vec<Edit>> {
    let [version, _, _, _, count @ ..] = list.array_at::<8>(0)?;
    let count = Some(u32::from_be_bytes(count)).filter(|&count| count <= MOST_EDITS)?;
    let width = if version == 0 { 4 } else { 8 };
    let entries = list.bytes_at(8, u64::from(count) * (2 * width as u64 + 4)).ok()?;
    let number = |bytes: &[u8]| bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
    let playing = entries.chunks_exact(2 * width + 4).filter(|entry| entry[width] < 0x80);
    let edit = |entry: &[u8]| Edit {
        length: number(&entry[..width]),
        start: number(&entry[width..2 * width]),
        at_normal_speed: number(&entry[2 * width..]) == 1 << 16,
    };
    Some(playing.map(edit).collect())
}

/// A movie's header has its ticks a second behind two dates, and a track's header has its number there.
fn number_after_dates(file: &Section, within: Range<u64>, header: &[u8; 4]) -> Option<u32> {
    let start = descend(file, within, &[header])?.start;
    let [version] = file.array_at(start)?;
    file.array_at(start + if version == 0 { 12 } else { 20 }).map(u32::from_be_bytes)
}

/// The delay and the true length in frames, from the `iTunSMPB` tag that Apple's encoder writes.
pub(super) fn gapless_tag(text: &str) -> Option<(u64, u64)> {
    let field = |index| u64::from_str_radix(text.split_whitespace().nth(index)?, 16).ok();
    Some((field(1)?, field(3).filter(|&frames| frames > 0)?))
}

/// Whether the file stops inside a fragment, which Symphonia may take for its end.
pub(super) fn ends_inside_a_fragment(file: &Section) -> bool {
    let (mut rest, mut awaits_samples) = (0..file.length(), false);
    while let Some((name, content)) = first_box(file, rest.clone()) {
        (rest.start, awaits_samples) = (content.end, name == *b"moof");
    }
    let next = file.array_at::<4>(rest.start + 4);
    awaits_samples || (!rest.is_empty() && next.is_none_or(|name| [b"moof", b"mdat"].contains(&&name)))
}

/// Where the fragment begins that makes the file claim more packets than it has bytes. Symphonia would count
/// through them all, which can be billions.
pub(super) fn first_absurd_fragment(file: &Section, start: u64) -> Option<u64> {
    let mut packets = 0;
    for fragment in boxes_named(file, start..file.length(), b"moof") {
        for track in boxes_named(file, fragment.clone(), b"traf") {
            for run in boxes_named(file, track, b"trun") {
                packets +=
                    file.array_at(run.start + 4).map_or(0, |count| u64::from(u32::from_be_bytes(count)));
                if packets > file.length() {
                    return Some(fragment.start - 8);
                }
            }
        }
    }
    None
}

/// The content of the first box with each of `names` in turn, one inside the other.
fn descend(file: &Section, within: Range<u64>, names: &[&[u8; 4]]) -> Option<Range<u64>> {
    names.iter().try_fold(within, |within, name| boxes_named(file, within, name).next())
}

/// The content of each box with this name.
fn boxes_named(file: &Section, mut within: Range<u64>, wanted: &[u8; 4]) -> impl Iterator<Item = Range<u64>> {
    let boxes = std::iter::from_fn(move || {
        first_box(file, within.clone()).inspect(|(_, content)| within.start = content.end)
    });
    boxes.filter(move |(name, _)| name == wanted).map(|(_, content)| content)
}

/// The name and the content of the box that `within` starts with, if it fits there.
fn first_box(file: &Section, within: Range<u64>) -> Option<([u8; 4], Range<u64>)> {
    let [size @ .., a, b, c, d] = file.array_at::<8>(within.start)?;
    let (header, size) = match u32::from_be_bytes(size) {
        0 => (8, within.end - within.start),
        1 => (16, u64::from_be_bytes(file.array_at(within.start + 8)?)),
        size => (8, size.into()),
    };
    let end = within.start.checked_add(size).filter(|&end| size >= header && end <= within.end)?;
    Some(([a, b, c, d], within.start + header..end))
}
