//! Bare streams of MP3, MP2 or AAC, in which every frame states its own rate and channels.

use super::errors::time_lost;
use super::parts::Parts;
use super::section::Scanner;
use sonodict_core::Result;

const HEADER_BYTES: u64 = 6;
const LONGEST_FRAME: u64 = 1 << 13;
/// A header's first bits turn up in any data, but not so many times in a row at the right distances.
const CONVINCING_FRAMES: u64 = 4;
/// How far into a file its first frame may be.
const LONGEST_PREAMBLE: u64 = 1 << 20;
const TAGS: [&[u8]; 4] = [b"ID3", b"TAG", b"APETAGEX", b"LYRICS"];

#[derive(Clone, Copy)]
struct Frame {
    bytes: u64,
    /// The bits that give the codec, the rate and the number of channels.
    kind: [u8; 3],
}

impl Frame {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let &[0xFF, second @ 0xE0..=0xFF, third, fourth, fifth, sixth, ..] = bytes else { return None };
        if second & 0xF6 == 0xF0 {
            let bytes = u64::from(fourth & 3) << 11 | u64::from(fifth) << 3 | u64::from(sixth >> 5);
            return (bytes > 7).then_some(Self { bytes, kind: [0, third & 0x3D, fourth >> 6] });
        }
        let (version, layer) = (second >> 3 & 3, 4 - (second >> 1 & 3));
        let (kilobits, samples): ([u64; 14], u64) = match (version, layer) {
            (3, 2) => ([32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384], 1152),
            (3, 3) => ([32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320], 1152),
            (0 | 2, 2 | 3) => (
                [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
                if layer == 2 { 1152 } else { 576 },
            ),
            _ => return None,
        };
        let bit_rate = 1000 * kilobits.get(usize::from(third >> 4).checked_sub(1)?)?;
        let rate_hz =
            [44_100, 48_000, 32_000].get(usize::from(third >> 2 & 3))? / [4, 0, 2, 1][usize::from(version)];
        Some(Self {
            bytes: samples / 8 * bit_rate / rate_hz + u64::from(third >> 1 & 1),
            kind: [second & 0xFE, third & 0x0C, u8::from(fourth >> 6 == 3)],
        })
    }

    /// The frame at the start of `bytes`, if frames of its kind follow it for a while or to the very end.
    fn convincing(mut bytes: &[u8]) -> Option<Self> {
        let first = Self::parse(bytes)?;
        for count in 1..=CONVINCING_FRAMES {
            let frame = Self::parse(bytes).filter(|frame| frame.kind == first.kind)?;
            bytes = bytes.get(frame.bytes as usize..)?;
            if bytes.is_empty() && count > 1 {
                break;
            }
        }
        Some(first)
    }
}

/// A part for each run of frames of one kind, or `None` if the file has no such run. Frames carry no time, so the
/// parts end at the first damage that has sound behind it.
pub(super) fn runs(scanner: &mut Scanner, origin: u64) -> Result<Option<Parts>> {
    let Some((mut position, mut current)) = next_run(scanner, origin, origin + LONGEST_PREAMBLE)? else {
        return Ok(None);
    };
    let first = Frame::parse(scanner.peek(origin, HEADER_BYTES)?);
    if position > origin && first.is_some_and(|first| first.kind == current.kind) {
        return Err(time_lost(0.0));
    }
    let (mut start, mut parts) = (position, Parts::default());
    let length = scanner.length();
    loop {
        while let Some(frame) = Frame::parse(scanner.peek(position, HEADER_BYTES)?)
            && frame.kind == current.kind
            && position + frame.bytes <= length
        {
            position += frame.bytes;
        }
        let rest = scanner.peek(position, 8)?;
        let is_tag = TAGS.iter().any(|tag| rest.starts_with(tag));
        let is_frame = Frame::parse(rest).is_some() || (rest.starts_with(&[0xFF]) && rest.len() < 8);
        let Some((next, frame)) = next_run(scanner, position, length)? else {
            // A picture in a closing tag would be taken for damaged frames.
            parts.bytes.push_back(start..if is_tag { position } else { length });
            parts.is_cut = is_frame;
            return Ok(Some(parts));
        };
        if next > position && !is_tag {
            parts.bytes.push_back(start..position);
            return Ok(Some(Parts { ends_at_damage: true, ..parts }));
        }
        if frame.kind != current.kind {
            parts.bytes.push_back(start..position);
            (start, current) = (next, frame);
        }
        position = next;
    }
}

fn next_run(scanner: &mut Scanner, mut position: u64, limit: u64) -> Result<Option<(u64, Frame)>> {
    while let Some(found) = scanner.find(position, &[0xFF])?.filter(|&found| found < limit) {
        if let Some(frame) = Frame::convincing(scanner.peek(found, CONVINCING_FRAMES * LONGEST_FRAME)?) {
            return Ok(Some((found, frame)));
        }
        position = found + 1;
    }
    Ok(None)
}
