//! The encoder delay of an M4A file, which Symphonia does not apply.

use crate::file::read_up_to;
use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::ops::Range;

/// An encoder fills up its last packet, and may add one or two more.
pub(super) const LONGEST_PADDING: u64 = 4096;

/// Where the first sound track starts to play, in that track's ticks, from its edit list.
pub(super) fn edit_start(file: &mut File) -> Option<u64> {
    let whole = 0..file.metadata().ok()?.len();
    let mut rest = descend(file, whole, &[b"moov"])?;
    let track = loop {
        let track = descend(file, rest.clone(), &[b"trak"])?;
        let handler = descend(file, track.clone(), &[b"mdia", b"hdlr"])?;
        if read_at(file, handler.start + 8) == Some(*b"soun") {
            break track;
        }
        rest.start = track.end;
    };
    let list = descend(file, track, &[b"edts", b"elst"])?.start;
    let [version] = read_at(file, list)?;
    let edits = u32::from_be_bytes(read_at(file, list + 4)?);
    // A start of -1 marks an empty edit, which only postpones the track; the real one follows it.
    (0..u64::from(edits.min(2))).find_map(|edit| match version {
        0 => u64::try_from(i32::from_be_bytes(read_at(file, list + 12 + 12 * edit)?)).ok(),
        _ => u64::try_from(i64::from_be_bytes(read_at(file, list + 16 + 20 * edit)?)).ok(),
    })
}

/// The delay and the true length in frames, from the `iTunSMPB` tag that Apple's encoder writes.
pub(super) fn gapless_tag(text: &str) -> Option<(u64, u64)> {
    let field = |index| u64::from_str_radix(text.split_whitespace().nth(index)?, 16).ok();
    Some((field(1)?, field(3).filter(|&frames| frames > 0)?))
}

/// The content of the first box with each of `names` in turn, one inside the other.
fn descend(file: &mut File, mut within: Range<u64>, names: &[&[u8; 4]]) -> Option<Range<u64>> {
    for &name in names {
        within = loop {
            let (header, size) = match u32::from_be_bytes(read_at(file, within.start)?) {
                0 => (8, within.end - within.start),
                1 => (16, u64::from_be_bytes(read_at(file, within.start + 8)?)),
                size => (8, size.into()),
            };
            let end = within.start.checked_add(size).filter(|&end| size >= header && end <= within.end)?;
            if read_at(file, within.start + 4) == Some(*name) {
                break within.start + header..end;
            }
            within.start = end;
        };
    }
    Some(within)
}

fn read_at<const COUNT: usize>(file: &mut File, position: u64) -> Option<[u8; COUNT]> {
    file.seek(SeekFrom::Start(position)).ok()?;
    read_up_to(file, COUNT as u64).ok()?.try_into().ok()
}
