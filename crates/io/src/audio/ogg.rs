//! The pages of an Ogg file: where the links of a chain begin, and what Symphonia misjudges in the first.

use super::parts::Parts;
use super::section::{Scanner, Section};
use super::unsupported;
use sonodict_core::Result;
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
}

impl Page {
    fn at(scanner: &mut Scanner, position: u64) -> Result<Option<Self>> {
        let Some(body) = body(scanner.peek(position, HEADER_BYTES as u64 + 255)?) else { return Ok(None) };
        let page = scanner.peek(position, body.end as u64)?.get(..body.end);
        Ok(page.filter(|page| page[CHECKSUM] == checksum(page)).map(|page| Self {
            body,
            begins_a_stream: page[5] & 2 != 0,
            ends_a_stream: page[5] & 4 != 0,
        }))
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

/// A link begins with the first pages of all its streams.
pub(super) fn links(scanner: &mut Scanner, start: u64) -> Result<Parts> {
    let (mut starts, mut holed) = (vec![start], false);
    let (mut position, mut after_junk) = (start, false);
    let (mut among_first_pages, mut after_an_end) = (true, false);
    loop {
        if let Some(page) = Page::at(scanner, position)? {
            if page.begins_a_stream && !among_first_pages {
                starts.push(position);
            }
            // Between two complete links there may be a tag.
            holed |= after_junk && !(after_an_end && page.begins_a_stream);
            (among_first_pages, after_an_end) = (page.begins_a_stream, page.ends_a_stream);
            (position, after_junk) = (position + page.body.end as u64, false);
        } else if let Some(next) = scanner.find(position + 1, MARK)? {
            (position, after_junk) = (next, true);
        } else {
            return Ok(Parts { holed, ..Parts::from_starts(&starts, scanner.length()) });
        }
    }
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
