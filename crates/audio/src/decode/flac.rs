//! FLAC streams that are joined, tagged or damaged at their start.

use super::parts::Parts;
use super::section::{Scanner, Section};
use sonodict_core::Result;

/// A part for each stream.
pub(super) fn streams(scanner: &mut Scanner, start: u64) -> Result<Parts> {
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

/// Whether `frame` follows the stream's metadata blocks directly.
pub(super) fn starts_with_frame(stream: &Section, frame: &[u8]) -> bool {
    let mut position = 4;
    while let Some([kind, high, middle, low]) = stream.array_at(position) {
        position += 4 + u64::from(u32::from_be_bytes([0, high, middle, low]));
        if kind & 0x80 != 0 {
            break;
        }
    }
    stream.bytes_at(position, frame.len() as u64).is_ok_and(|first| first == frame)
}
