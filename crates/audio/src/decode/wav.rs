//! Finds the samples in a WAV file, and how they are coded. Symphonia decodes them, but its own reader takes
//! neither RF64, nor sizes that were never filled in, nor many headers that recorders write.

use super::container::Container;
use super::decoder::Decode;
use super::errors::{check_channels, check_rate, undecodable, unsupported};
use super::pcm::{Coding, Pcm};
use super::section::{Scanner, Section};
use sonodict_core::Result;
use std::io::{Cursor, Read};
use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::io::ReadOnlySource;

const PCM: u16 = 1;
const MICROSOFT_ADPCM: u16 = 2;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const IMA_ADPCM: u16 = 0x11;
const MP2: u16 = 0x50;
const MP3: u16 = 0x55;
const EXTENSIBLE: u16 = 0xFFFE;
/// A format chunk is 16 to 50 bytes long.
const LONGEST_FORMAT: u64 = 1024;

/// Where a WAV file's samples lie, and how they are coded.
pub(super) struct Layout {
    /// The format chunk, of 16 bytes or more.
    format: Vec<u8>,
    samples: Section,
    /// The bytes of samples that the file claims to hold.
    claimed: u64,
}

impl Layout {
    pub(super) fn find(file: &Section) -> Result<Self> {
        let length = file.length();
        let (mut format, mut data, mut long_size) = (None, None, None);
        let mut position = 12;
        while format.is_none() || data.is_none() {
            let Some((name, size)) = chunk_at(file, position)? else {
                return Err(undecodable("the WAV header is cut short or damaged"));
            };
            position += 8;
            match &name {
                b"ds64" => {
                    long_size = file.bytes_at(position + 8, 8)?.try_into().ok().map(u64::from_le_bytes)
                }
                b"fmt " => format = Some(file.bytes_at(position, size.min(LONGEST_FORMAT))?),
                b"data" => data = Some((position, size)),
                _ => {}
            }
            position += size;
            // Chunks of odd size are followed by a zero, which some writers leave out.
            if size % 2 == 1 && chunk_at(file, position)?.is_none() {
                position += 1;
            }
        }
        let (Some(format), Some((start, size))) = (format.filter(|format| format.len() >= 16), data) else {
            return Err(undecodable("the WAV format chunk is cut short"));
        };
        let rest = length.saturating_sub(start);
        let size = long_size.filter(|_| size == u64::from(u32::MAX)).unwrap_or(size);
        let claimed = match size {
            // An honestly empty file may have tags after its samples.
            0 if chunk_at(file, start)?.is_some_and(|(_, size)| size + 8 <= rest) => 0,
            // What writers put down when they cannot know the length; SoX and ALSA have their own values.
            0 | 0xFFFF_FFFF | u64::MAX => rest,
            0x7FFF_F000 | 0x7FFF_FFFF | 0x8000_0000 if size > rest => rest,
            // A recorder that lost power leaves the size that it wrote last, with samples after it.
            _ if size < rest && is_stale(file, start + size, length)? => rest,
            _ => size,
        };
        Ok(Self { format, samples: file.slice(start..start + claimed.min(rest)), claimed })
    }

    fn field(&self, offset: usize) -> u16 {
        self.format.get(offset..offset + 2).map_or(0, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]))
    }

    pub(super) fn decoder(self) -> Result<Box<dyn Decode>> {
        let channels = usize::from(self.field(2));
        let rate_hz = u32::from(self.field(4)) | u32::from(self.field(6)) << 16;
        check_channels(channels)?;
        check_rate(rate_hz)?;
        let tag = if self.field(0) == EXTENSIBLE { self.field(24) } else { self.field(0) };
        let coding = match (tag, self.field(14)) {
            (PCM, bits) => self.integers(bits, channels)?,
            (FLOAT, 32) => Coding::new(CODEC_ID_PCM_F32LE, 4),
            (FLOAT, 64) => Coding::new(CODEC_ID_PCM_F64LE, 8),
            (A_LAW, _) => Coding::new(CODEC_ID_PCM_ALAW, 1),
            (MU_LAW, _) => Coding::new(CODEC_ID_PCM_MULAW, 1),
            (MICROSOFT_ADPCM | IMA_ADPCM, 4) => return Ok(Box::new(self.adpcm(tag)?)),
            (MP2 | MP3, _) => {
                let is_cut = self.samples.length() < self.claimed;
                return Ok(Box::new(Container::open(self.samples)?.known_to_be_cut(is_cut)));
            }
            (_, bits) => return Err(unsupported(format!("WAV with the codec {tag:#06X} at {bits} bits"))),
        };
        Ok(Box::new(Pcm::new(self.samples, self.claimed, coding, channels, rate_hz)?))
    }

    /// Samples take whole bytes, and fill them from the top.
    fn integers(&self, bits: u16, channels: usize) -> Result<Coding> {
        let has_four_bytes = usize::from(self.field(12)) == 4 * channels;
        // Cool Edit calls its floats PCM, and says what they are in one further field.
        if has_four_bytes && bits > 16 && self.format.len() == 20 && self.field(18) == 1 {
            return Err(unsupported("WAV with Cool Edit's floats"));
        }
        Ok(match usize::from(bits.div_ceil(8)) {
            1 => Coding::new(CODEC_ID_PCM_U8, 1),
            2 => Coding::new(CODEC_ID_PCM_S16LE, 2),
            3 if has_four_bytes => {
                let mut coding = Coding::new(CODEC_ID_PCM_S32LE, 4);
                coding.low_bits = top_byte_is_spare(&self.samples)?.then_some(bits.into());
                coding
            }
            3 => Coding::new(CODEC_ID_PCM_S24LE, 3),
            bytes @ 4..=8 => Coding::new(CODEC_ID_PCM_S32LE, bytes),
            _ => return Err(unsupported(format!("PCM of {bits} bits"))),
        })
    }

    /// Symphonia is handed the samples behind a plain header.
    fn adpcm(mut self, tag: u16) -> Result<Container> {
        if self.field(0) == EXTENSIBLE {
            let extra = self.format.split_off(self.format.len().min(40));
            self.format =
                [&tag.to_le_bytes(), &self.format[2..16], &(extra.len() as u16).to_le_bytes(), &extra]
                    .concat();
        }
        let held = self.samples.length();
        let header = [
            b"RIFF\xFF\xFF\xFF\xFFWAVEfmt ".as_slice(),
            &(self.format.len() as u32).to_le_bytes(),
            &self.format,
            &[0][..self.format.len() % 2],
            b"data",
            &u32::try_from(held).unwrap_or(u32::MAX).to_le_bytes(),
        ];
        let source = ReadOnlySource::new(Cursor::new(header.concat()).chain(self.samples.clone()));
        let share = if held < self.claimed { held as f64 / self.claimed as f64 } else { 1.0 };
        Container::of_wav(Box::new(source), self.samples, share)
    }
}

/// Which of four bytes holds nothing of a 24-bit sample. ALSA leaves the top one, the standard the bottom
/// one, and their headers are alike, so the first samples that use either byte decide.
fn top_byte_is_spare(samples: &Section) -> Result<bool> {
    const STRETCH: u64 = 1 << 16;
    let mut scanner = Scanner::new(samples);
    for position in (0..samples.length()).step_by(STRETCH as usize) {
        let words = scanner.peek(position, STRETCH)?.as_chunks::<4>().0;
        let uses_bottom = words.iter().any(|word| word[0] != 0);
        let uses_top = words.iter().any(|word| !matches!(word[3], 0 | 0xFF));
        match (uses_bottom, uses_top) {
            (true, true) => return Err(undecodable("its header states 24 bits, but its samples fill 32")),
            (false, false) => {}
            _ => return Ok(uses_bottom),
        }
    }
    Ok(true)
}

/// The name and size of the chunk at `position`, if what is there looks like one.
fn chunk_at(file: &Section, position: u64) -> Result<Option<([u8; 4], u64)>> {
    let Ok([name @ .., a, b, c, d]) = <[u8; 8]>::try_from(file.bytes_at(position, 8)?) else {
        return Ok(None);
    };
    let printable = name.iter().all(|letter| (b' '..=b'~').contains(letter));
    Ok(printable.then_some((name, u32::from_le_bytes([a, b, c, d]).into())))
}

/// Whether what follows the stated `end` of the samples is more samples, not a chunk, a tag or padding.
fn is_stale(file: &Section, end: u64, length: u64) -> Result<bool> {
    const LONGEST_PADDING: u64 = 4096;
    if length - end <= LONGEST_PADDING {
        return Ok(false);
    }
    for position in [end, end + 1] {
        if chunk_at(file, position)?.is_some_and(|(_, size)| size <= length - position) {
            return Ok(false);
        }
    }
    let next = file.bytes_at(end, LONGEST_PADDING)?;
    let is_tag = [b"ID3".as_slice(), b"APETAGEX"]
        .iter()
        .any(|tag| next.starts_with(tag) || next[1..].starts_with(tag));
    Ok(!is_tag && next.iter().any(|&byte| byte != 0))
}
