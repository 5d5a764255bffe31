//! The end of a WebM or Matroska file that was written as a stream, as browsers record it.

use super::section::{Scanner, Section};

/// Whether the file ends where an element does. Symphonia reports a sudden end either way, since the
/// elements that hold the sound state no size.
pub(super) fn is_complete(file: &Section) -> bool {
    let (mut scanner, mut position) = (Scanner::new(file), 0);
    while position < file.length() {
        match scanner.peek(position, 16).ok().and_then(distance_to_next_element) {
            Some(distance) => position += distance,
            None => return false,
        }
    }
    position == file.length()
}

/// An element of unknown size is entered, and any other is passed over.
fn distance_to_next_element(bytes: &[u8]) -> Option<u64> {
    let (name_bytes, _) = number(bytes)?;
    let (size_bytes, size) = number(&bytes[name_bytes..])?;
    let is_unknown = size == (1 << (7 * size_bytes)) - 1;
    Some((name_bytes + size_bytes) as u64 + if is_unknown { 0 } else { size })
}

/// The length and the value of a number whose leading zeros count its further bytes.
fn number(bytes: &[u8]) -> Option<(usize, u64)> {
    let length = bytes.first().filter(|&&first| first != 0)?.leading_zeros() as usize + 1;
    let marked = bytes.get(..length)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
    Some((length, marked ^ 1 << (7 * length)))
}
