//! The pages of an Ogg file: where the links of a chain begin, which pages are lost, and what Symphonia
//! misjudges in the first.

use super::errors::unsupported;
use super::parts::Parts;
use super::section::{Scanner, Section};
use sonodict_core::Result;
use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

const MARK: &[u8] = b"OggS\0";
const HEADER_BYTES: usize = 27;
const CHECKSUM: Range<usize> = 22..26;

/// A page that is complete and passes its checksum.
struct Page {
    body: Range<usize>,
    begins_a_stream: bool,
    ends_a_stream: bool,
    /// The frame at which its last packet ends, or -1 if none ends on it.
    granule: i64,
    serial: u32,
    sequence: u32,
}

impl Page {
    fn at(scanner: &mut Scanner, position: u64) -> Result<Option<Self>> {
        let Some(body) = body(scanner.peek(position, HEADER_BYTES as u64 + 255)?) else { return Ok(None) };
        let page = scanner.peek(position, body.end as u64)?.get(..body.end);
        Ok(page.filter(|page| page[CHECKSUM] == checksum(page)).map(|page| Self {
            body,
            begins_a_stream: page[5] & 2 != 0,
            ends_a_stream: page[5] & 4 != 0,
            granule: i64::from_le(bytemuck::pod_read_unaligned(&page[6..14])),
            serial: u32::from_le(bytemuck::pod_read_unaligned(&page[14..18])),
            sequence: u32::from_le(bytemuck::pod_read_unaligned(&page[18..22])),
        }))
    }

    /// The first intact page from `position` on, and where it starts.
    fn next(scanner: &mut Scanner, mut position: u64) -> Result<Option<(u64, Self)>> {
        loop {
            if let Some(page) = Self::at(scanner, position)? {
                return Ok(Some((position, page)));
            }
            let Some(mark) = scanner.find(position + 1, MARK)? else { return Ok(None) };
            position = mark;
        }
    }
}

/// Where the content lies of the page that `bytes` start with.
fn body(bytes: &[u8]) -> Option<Range<usize>> {
    let start = HEADER_BYTES + usize::from(*bytes.get(HEADER_BYTES - 1).filter(|_| bytes.starts_with(MARK))?);
    let length: usize = bytes.get(HEADER_BYTES..start)?.iter().map(|&size| usize::from(size)).sum();
    Some(start..start + length)
}

pub(super) fn checksum(page: &[u8]) -> [u8; 4] {
    let mut sum = Crc32::new(0);
    [&page[..CHECKSUM.start], &[0; 4], &page[CHECKSUM.end..]]
        .iter()
        .for_each(|bytes| sum.process_buf_bytes(bytes));
    sum.crc().to_le_bytes()
}

/// A part for each link, which begins with the first pages of all its streams.
pub(super) fn links(scanner: &mut Scanner, start: u64) -> Result<Parts> {
    let (mut starts, mut position, mut has_lost_pages) = (vec![start], start, false);
    let (mut among_first_pages, mut after_an_end) = (true, false);
    let mut sequences = HashMap::new();
    while let Some((found, page)) = Page::next(scanner, position)? {
        let begins_a_link = page.begins_a_stream && !among_first_pages;
        if begins_a_link {
            sequences.clear();
        }
        let last_sequence = sequences.insert(page.serial, page.sequence);
        // Nothing states how long a link was that has lost its end, or when one starts that has lost its headers.
        let follows_a_lost_end = begins_a_link && found > position && !after_an_end;
        let lacks_headers = !page.begins_a_stream
            && found > start
            && (last_sequence.is_none() || after_an_end && sequences.len() == 1);
        if follows_a_lost_end || lacks_headers {
            return Ok(Parts {
                has_lost_pages,
                ends_at_damage: true,
                ..Parts::from_starts(&starts, position)
            });
        }
        starts.extend(begins_a_link.then_some(found));
        has_lost_pages |= last_sequence.is_some_and(|last| page.sequence != last.wrapping_add(1));
        (among_first_pages, after_an_end) = (page.begins_a_stream, page.ends_a_stream);
        position = found + page.body.end as u64;
    }
    Ok(Parts { has_lost_pages, ..Parts::from_starts(&starts, scanner.length()) })
}

/// For each run of pages that the stream `serial` has lost: the frames from the end of the page before it to the
/// end of the page after it.
pub(super) fn holes(link: &Section, serial: u32) -> Result<VecDeque<Range<i64>>> {
    let (mut scanner, mut position, mut holes) = (Scanner::new(link), 0, VecDeque::new());
    let (mut due, mut granule, mut after_junk, mut is_lost) = (0, 0, false, false);
    while let Some((found, page)) = Page::next(&mut scanner, position)? {
        after_junk |= found > position;
        position = found + page.body.end as u64;
        if page.serial != serial {
            continue;
        }
        // A broadcast goes from its headers straight to the page that is on air.
        is_lost |= page.sequence != due && !page.begins_a_stream && (granule > 0 || after_junk);
        (due, after_junk) = (page.sequence.wrapping_add(1), false);
        if page.granule > granule {
            holes.extend(std::mem::take(&mut is_lost).then_some(granule..page.granule));
            granule = page.granule;
        }
    }
    Ok(holes)
}

/// Symphonia passes over an Opus stream whose channels are ambisonic or unrelated. Such a link is given to
/// it under a header that claims one channel; the true header comes second.
pub(super) fn disguise_opus(link: Section) -> Result<(Section, Option<Box<[u8]>>)> {
    const CHANNELS: usize = 9;
    const FAMILY: usize = 18;
    let Some(body) = body(&link.bytes_at(0, HEADER_BYTES as u64 + 255)?) else { return Ok((link, None)) };
    let mut page = link.bytes_at(0, body.end as u64)?;
    let header = page.get(body.clone()).unwrap_or_default();
    if !header.starts_with(b"OpusHead")
        || header.get(FAMILY).is_none_or(|&family| family <= 1)
        || page[CHECKSUM] != checksum(&page)
    {
        return Ok((link, None));
    }
    let header = header.into();
    (page[body.start + CHANNELS], page[body.start + FAMILY]) = (1, 0);
    let sum = checksum(&page);
    page[CHECKSUM].copy_from_slice(&sum);
    Ok((link.patched(page), Some(header)))
}

/// Symphonia looks for a stream that it knows until the file ends, and then reports only the end.
pub(super) fn check_codecs(link: &Section) -> Result<()> {
    let (mut scanner, mut position) = (Scanner::new(link), 0);
    while let Some(Page { body, begins_a_stream, .. }) = Page::at(&mut scanner, position)? {
        if !begins_a_stream && position > 0 {
            return Err(unsupported("Ogg with a codec other than Vorbis, Opus or FLAC"));
        }
        let header = &scanner.peek(position, body.end as u64)?[body.clone()];
        if [b"\x01vorbis".as_slice(), b"OpusHead", b"\x7FFLAC"].iter().any(|mark| header.starts_with(mark)) {
            break;
        }
        position += body.end as u64;
    }
    Ok(())
}
