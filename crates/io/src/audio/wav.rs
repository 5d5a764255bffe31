//! Finds the samples in a WAV file. Symphonia decodes them, but it reads neither RF64 nor sizes that
//! were never filled in, so it is handed the samples behind a clean header.

use super::container::Container;
use super::{BLOCK_SAMPLES, Decode, Planes, check_channels, check_rate, cut_off, undecodable};
use crate::file::read_up_to;
use sonodict_core::Result;
use sonodict_core::kernels::vectorized;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use symphonia::core::io::ReadOnlySource;

const PCM: u16 = 1;
const EXTENSIBLE: u16 = 0xFFFE;
/// A format chunk is 16 to 50 bytes long.
const LONGEST_FORMAT: u64 = 1024;

/// Where a WAV file's samples lie, and how they are coded.
pub(super) struct Layout {
    /// The format chunk, of 16 bytes or more.
    format: Vec<u8>,
    start: u64,
    /// The bytes of samples that the file holds, and those that it claims.
    held: u64,
    claimed: u64,
}

impl Layout {
    /// The layout, or `None` for another format.
    pub(super) fn find(file: &mut File, length: u64) -> Result<Option<Self>> {
        let start = read_at(file, 0, 12)?;
        if !matches!(
            start.split_at_checked(4),
            Some((b"RIFF" | b"RF64" | b"BW64", [_, _, _, _, b'W', b'A', b'V', b'E']))
        ) {
            return Ok(None);
        }
        let (mut format, mut data, mut long_size) = (None, None, None);
        let mut position = 12;
        while format.is_none() || data.is_none() {
            let Some((name, size)) = chunk_at(file, position)? else {
                return Err(undecodable("the WAV header is cut short or damaged"));
            };
            position += 8;
            match &name {
                b"ds64" => {
                    long_size = read_at(file, position + 8, 8)?.try_into().ok().map(u64::from_le_bytes)
                }
                b"fmt " => format = Some(read_at(file, position, size.min(LONGEST_FORMAT))?),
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
        Ok(Some(Self { format, start, held: claimed.min(rest), claimed }))
    }

    fn field(&self, offset: usize) -> u16 {
        self.format.get(offset..offset + 2).map_or(0, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]))
    }

    pub(super) fn decoder(self, mut file: File) -> Result<Box<dyn Decode>> {
        let channels = usize::from(self.field(2));
        let rate_hz = u32::from(self.field(4)) | u32::from(self.field(6)) << 16;
        check_channels(channels)?;
        check_rate(rate_hz)?;
        file.seek(SeekFrom::Start(self.start)).map_err(undecodable)?;
        let samples = file.take(self.held);
        let coding = if self.field(0) == EXTENSIBLE { self.field(24) } else { self.field(0) };
        if (coding, self.field(14)) == (PCM, 16) {
            let [frames, claimed] = [self.held, self.claimed].map(|bytes| bytes / (2 * channels as u64));
            return Ok(Box::new(Pcm16 { samples, buffer: Vec::new(), channels, rate_hz, frames, claimed }));
        }
        let header = [
            b"RIFF\xFF\xFF\xFF\xFFWAVEfmt ".as_slice(),
            &(self.format.len() as u32).to_le_bytes(),
            &self.format,
            &[0][..self.format.len() % 2],
            b"data",
            &u32::try_from(self.held).unwrap_or(u32::MAX).to_le_bytes(),
        ];
        let source = ReadOnlySource::new(Cursor::new(header.concat()).chain(samples));
        let share = if self.held < self.claimed { self.held as f64 / self.claimed as f64 } else { 1.0 };
        Ok(Box::new(Container::of_wav(Box::new(source), share)?))
    }
}

fn read_at(file: &mut File, position: u64, count: u64) -> Result<Vec<u8>> {
    file.seek(SeekFrom::Start(position)).and_then(|_| read_up_to(file, count)).map_err(undecodable)
}

/// The name and size of the chunk at `position`, if what is there looks like one.
fn chunk_at(file: &mut File, position: u64) -> Result<Option<([u8; 4], u64)>> {
    let Ok([name @ .., a, b, c, d]) = <[u8; 8]>::try_from(read_at(file, position, 8)?) else {
        return Ok(None);
    };
    let printable = name.iter().all(|letter| (b' '..=b'~').contains(letter));
    Ok(printable.then_some((name, u32::from_le_bytes([a, b, c, d]).into())))
}

/// Whether what follows the stated `end` of the samples is more samples, not a chunk, a tag or padding.
fn is_stale(file: &mut File, end: u64, length: u64) -> Result<bool> {
    const LONGEST_PADDING: u64 = 4096;
    if length - end <= LONGEST_PADDING {
        return Ok(false);
    }
    for position in [end, end + 1] {
        if chunk_at(file, position)?.is_some_and(|(_, size)| size <= length - position) {
            return Ok(false);
        }
    }
    let next = read_at(file, end, LONGEST_PADDING)?;
    let is_tag = [b"ID3".as_slice(), b"APETAGEX"]
        .iter()
        .any(|tag| next.starts_with(tag) || next[1..].starts_with(tag));
    Ok(!is_tag && next.iter().any(|&byte| byte != 0))
}

/// 16-bit samples, which are most of what users have, converted in bulk.
struct Pcm16 {
    samples: io::Take<File>,
    buffer: Vec<i16>,
    channels: usize,
    rate_hz: u32,
    frames: u64,
    claimed: u64,
}

impl Decode for Pcm16 {
    fn next(&mut self, planes: &mut Planes) -> Result<()> {
        let frames = (self.samples.limit() / 2).min(BLOCK_SAMPLES as u64) as usize / self.channels;
        self.buffer.resize(frames * self.channels, 0);
        self.samples.read_exact(bytemuck::cast_slice_mut(&mut self.buffer)).map_err(undecodable)?;
        planes.resize(self.channels, Vec::new());
        planes.iter_mut().for_each(|plane| plane.resize(frames, 0.0));
        let level = |sample: i16| f32::from(sample) / 32768.0;
        // With the stride known, the two common cases compile to vector code.
        match planes.as_mut_slice() {
            [mono] => vectorized(
                #[inline(always)]
                || mono.iter_mut().zip(&self.buffer).for_each(|(out, &sample)| *out = level(sample)),
            ),
            [left, right] => {
                let pairs = self.buffer.as_chunks::<2>().0.iter().map(|&pair| bytemuck::cast::<_, i32>(pair));
                for ((left, right), pair) in left.iter_mut().zip(right).zip(pairs) {
                    (*left, *right) = (level(pair as i16), level((pair >> 16) as i16));
                }
            }
            many => {
                for (channel, plane) in many.iter_mut().enumerate() {
                    let frames = self.buffer.chunks_exact(self.channels);
                    plane.iter_mut().zip(frames).for_each(|(out, frame)| *out = level(frame[channel]));
                }
            }
        }
        Ok(())
    }

    fn rate_hz(&self) -> u32 {
        self.rate_hz
    }

    fn stated_frames(&self) -> Option<u64> {
        Some(self.frames)
    }

    fn faults(&self) -> Vec<String> {
        Vec::from_iter(
            (self.frames < self.claimed).then(|| cut_off(self.frames, Some(self.claimed), self.rate_hz)),
        )
    }
}
