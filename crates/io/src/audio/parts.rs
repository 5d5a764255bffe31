//! Files that were joined end to end. Symphonia carries the first one's header over to the others, or
//! forgets what the earlier ones lacked, so it is given one part at a time.

use super::section::{Scanner, Section};
use super::{frames, mp4, ogg};
use crate::signature::{Format, LONGEST_MARK};
use sonodict_core::Result;
use std::collections::VecDeque;
use std::ops::Range;

/// The streams in a file, and the damage that showed on the way through it.
#[derive(Default)]
pub(super) struct Parts {
    pub(super) bytes: VecDeque<Range<u64>>,
    /// Whether something that is neither sound nor a tag interrupts a stream.
    pub(super) holed: bool,
    /// Whether the last frame or fragment is unusable.
    pub(super) cut: bool,
}

impl Parts {
    /// `None` unless the file's own header, or a run of frames, shows what it is.
    pub(super) fn find(file: &Section) -> Result<Option<Self>> {
        let start = after_tags(file);
        let mut scanner = Scanner::new(file);
        Ok(match Format::of(&file.bytes_at(start, LONGEST_MARK)?) {
            Some(Format::Ogg) => Some(ogg::links(&mut scanner, start)?),
            Some(Format::Flac) => Some(flac_streams(&mut scanner, start)?),
            Some(Format::Caf) => Some(Self::from_starts(&[start], caf_end(file, start))),
            Some(Format::Mp4) => {
                let end = mp4::first_absurd_fragment(file, start);
                Some(Self { cut: end.is_some(), ..Self::from_starts(&[start], end.unwrap_or(file.length())) })
            }
            Some(Format::Frames) | None => frames::runs(&mut scanner, start)?,
            Some(_) => Some(Self::from_starts(&[start], file.length())),
        })
    }

    /// Parts that each reach to the next.
    pub(super) fn from_starts(starts: &[u64], length: u64) -> Self {
        let ends = starts.iter().skip(1).chain([&length]);
        Self { bytes: starts.iter().zip(ends).map(|(&start, &end)| start..end).collect(), ..Self::default() }
    }
}

/// Where the ID3v2 tags at the start of a file end.
fn after_tags(file: &Section) -> u64 {
    let mut position = 0;
    while let Some([b'I', b'D', b'3', 2..=4, _, _, size @ ..]) = file.array_at::<10>(position) {
        position += 10 + size.iter().fold(0, |size, &byte| size << 7 | u64::from(byte & 0x7F));
    }
    position
}

/// libsndfile pads a CAF file to an even length, and Symphonia would take that byte for a chunk cut short.
fn caf_end(file: &Section, start: u64) -> u64 {
    let mut end = start + 8;
    while end < file.length()
        && let Some(size) = file.array_at(end + 4)
    {
        end = u64::from_be_bytes(size).saturating_add(end + 12);
    }
    if end == file.length() - 1 { end } else { file.length() }
}

fn flac_streams(scanner: &mut Scanner, start: u64) -> Result<Parts> {
    const ID3V1_BYTES: u64 = 128;
    let (mut starts, mut position) = (vec![start], start);
    while let Some(found) = scanner.find(position + 1, b"fLaC")? {
        // The block that follows a true mark is the stream's description, of 34 bytes.
        if let [_, _, _, _, 0 | 0x80, 0, 0, 34, ..] = scanner.peek(found, 8)? {
            starts.push(found);
        }
        position = found;
    }
    let mut parts = Parts::from_starts(&starts, scanner.length());
    // Symphonia would take a closing tag for the end of the last frame, and drop both.
    for part in parts.bytes.iter_mut().filter(|part| part.end - part.start > ID3V1_BYTES) {
        if scanner.peek(part.end - ID3V1_BYTES, 3)?.starts_with(b"TAG") {
            part.end -= ID3V1_BYTES;
        }
    }
    Ok(parts)
}
