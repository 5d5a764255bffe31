//! A file's packets through Symphonia, with every loss noted.

use super::decoder::{BLOCK_SAMPLES, Decode, Planes};
use super::errors::{check_channels, cut_off, failed, not_audio, time_lost};
use super::parts::Parts;
use super::section::{Scanner, Section};
use super::stream::Stream;
use super::{flac, frames, mp4, ogg};
use crate::file::SIGNATURE_BYTES;
use crate::format::Format;
use sonodict_core::{Error, Result};
use std::io::ErrorKind;
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::well_known::*;
use symphonia::core::io::MediaSource;

/// What could not be read.
#[derive(Default)]
struct Losses {
    is_cut: bool,
    /// The frames that the file states beyond its end.
    missing_frames: u64,
    /// The frames that were read as silence, and the first of them.
    silenced_frames: u64,
    first_silenced: u64,
    is_edit_ignored: bool,
    lacks_top_octave: bool,
    /// Why the last of the joined streams cannot be opened.
    last_stream: Option<Error>,
}

pub(super) struct Container {
    file: Section,
    stream: Stream,
    /// The streams that are still to come.
    later: Parts,
    packet: Planes,
    /// The frames of silence that are due before `packet`.
    silence: u64,
    /// Whether `packet` is decoded but not yet in a block.
    held_over: bool,
    rate_hz: u32,
    frames: u64,
    is_joined: bool,
    ended: bool,
    losses: Losses,
}

impl Container {
    pub(super) fn open(file: Section) -> Result<Self> {
        let Some(mut parts) = find_parts(&file)? else {
            return Self::of_unknown_format(file);
        };
        let first = file.slice(parts.bytes.pop_front().unwrap_or_default());
        Ok(Self::new(file, Stream::open(first, parts.has_lost_pages)?, parts))
    }

    /// Symphonia searches a file for the start of a stream, and in other data it finds the two bytes that
    /// begin a frame. What it says of those is beside the point.
    fn of_unknown_format(file: Section) -> Result<Self> {
        let starts_like_frames =
            matches!(file.array_at(0), Some([0xFF, 0xE0..=0xFF, _] | [b'I', b'D', b'3']));
        let bare = [FORMAT_ID_MP1, FORMAT_ID_MP2, FORMAT_ID_MP3, FORMAT_ID_ADTS];
        let stream = match Stream::open(file.clone(), false) {
            outcome if starts_like_frames => outcome?,
            Ok(stream) if !bare.contains(&stream.track.format) => stream,
            _ => return Err(not_audio()),
        };
        Ok(Self::new(file, stream, Parts::default()))
    }

    /// A WAV stream of `samples`, which are this `share` of those that its file claimed.
    pub(super) fn of_wav(source: Box<dyn MediaSource>, samples: Section, share: f64) -> Result<Self> {
        let mut stream = Stream::new(source, samples.clone(), None)?;
        if share < 1.0 && share > 0.0 {
            let frames = &mut stream.track.timeline.frames;
            *frames = frames.map(|held| (held as f64 / share).round() as u64);
        }
        Ok(Self::new(samples, stream, Parts::default()).known_to_be_cut(share < 1.0))
    }

    pub(super) fn known_to_be_cut(mut self, is_cut: bool) -> Self {
        self.losses.is_cut |= is_cut;
        self
    }

    fn new(file: Section, stream: Stream, later: Parts) -> Self {
        Self {
            file,
            stream,
            packet: Planes::new(),
            silence: 0,
            held_over: false,
            rate_hz: 0,
            frames: 0,
            is_joined: !later.bytes.is_empty(),
            ended: false,
            losses: Losses { is_cut: later.is_cut, ..Losses::default() },
            later,
        }
    }

    /// Decodes up to the next packet that has samples, or to the end.
    fn advance(&mut self) -> Result<bool> {
        while !self.ended {
            match self.stream.next_packet() {
                Ok(Some(packet)) => {
                    let rate_hz = self.stream.track.decode(packet, &mut self.packet);
                    self.silence = self.silence.saturating_add(self.stream.track.take_silence());
                    if let Some(rate_hz) = rate_hz
                        && self.packet.first().is_some_and(|plane| !plane.is_empty())
                    {
                        return self.accept(rate_hz).map(|()| true);
                    }
                }
                Err(Failure::IoError(cause)) if cause.kind() != ErrorKind::UnexpectedEof => {
                    return Err(failed(cause));
                }
                Err(Failure::ResetRequired) => {
                    self.losses.is_cut = true;
                    self.next_stream(true)?;
                }
                outcome => self.next_stream(outcome.is_err())?,
            }
        }
        Ok(false)
    }

    fn seconds(&self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.rate_hz.max(1))
    }

    fn accept(&mut self, rate_hz: u32) -> Result<()> {
        check_channels(self.packet.len())?;
        if self.frames > 0 && rate_hz != self.rate_hz {
            let problem = format!("its sample rate changes from {} to {rate_hz} Hz midway", self.rate_hz);
            return Err(Error::data(problem, "split it there, or convert it to one rate"));
        }
        self.rate_hz = rate_hz;
        self.losses.lacks_top_octave |= self.stream.track.lacks_top_octave;
        if self.losses.silenced_frames == 0 {
            self.losses.first_silenced = self.frames;
        }
        self.losses.silenced_frames = self.losses.silenced_frames.saturating_add(self.silence);
        // A timestamp that is itself damaged could ask for years of silence.
        if self.losses.silenced_frames > self.file.length().saturating_mul(64).max(1 << 22) {
            return Err(time_lost(self.seconds(self.frames)));
        }
        self.frames += self.silence + self.packet[0].len() as u64;
        Ok(())
    }

    /// Notes what the current stream lacked, and opens the next one if there is one.
    fn next_stream(&mut self, stopped_by_failure: bool) -> Result<()> {
        let track = &self.stream.track;
        // Junk after a recording of the stated length is no loss.
        let is_cut = !track.timeline.is_exact && self.stream.lacks_its_end(stopped_by_failure);
        let shortfall = track.shortfall();
        self.losses.is_edit_ignored |= track.timeline.is_edit_ignored;
        if !track.is_damaged && !stopped_by_failure {
            self.stream.track.codec.retire();
        }
        let lost = time_lost(self.seconds(self.frames));
        let next = self.later.bytes.pop_front();
        match next.map(|bytes| Stream::open(self.file.slice(bytes), self.later.has_lost_pages)) {
            Some(Ok(stream)) if !is_cut => {
                self.silence = self.silence.saturating_add(shortfall);
                self.stream = stream;
                return Ok(());
            }
            Some(Err(error)) if self.later.bytes.is_empty() => self.losses.last_stream = Some(error),
            None if !self.later.ends_at_damage => {}
            _ => return Err(lost),
        }
        self.losses.is_cut |= is_cut || self.stream.track.ends_in_damage();
        self.losses.missing_frames = shortfall.saturating_add(self.silence);
        self.ended = true;
        Ok(())
    }
}

impl Decode for Container {
    fn next(&mut self, planes: &mut Planes) -> Result<()> {
        planes.iter_mut().for_each(Vec::clear);
        let mut samples = 0;
        while samples < BLOCK_SAMPLES && (self.held_over || self.advance()?) {
            self.held_over = true;
            if samples > 0 && self.packet.len() != planes.len() {
                break;
            }
            planes.resize(self.packet.len(), Vec::new());
            let silence = self.silence.min((BLOCK_SAMPLES / planes.len()) as u64);
            (self.silence, self.held_over) = (self.silence - silence, silence > 0);
            for (plane, decoded) in planes.iter_mut().zip(&self.packet) {
                match silence {
                    0 => plane.extend_from_slice(decoded),
                    _ => plane.resize(plane.len() + silence as usize, 0.0),
                }
            }
            samples = planes.len() * planes[0].len();
        }
        Ok(())
    }

    fn rate_hz(&self) -> u32 {
        self.rate_hz
    }

    fn stated_frames(&self) -> Option<u64> {
        self.stream.track.timeline.frames.filter(|_| !self.is_joined)
    }

    fn lacks_top_octave(&self) -> bool {
        self.losses.lacks_top_octave
    }

    fn warnings(&self) -> Vec<String> {
        let (losses, mut warnings) = (&self.losses, Vec::new());
        if losses.is_cut || losses.missing_frames > 0 {
            let stated =
                (losses.missing_frames > 0).then(|| self.frames.saturating_add(losses.missing_frames));
            warnings.push(cut_off(self.frames, stated, self.rate_hz));
        }
        if losses.silenced_frames > 0 {
            let [start, length] =
                [losses.first_silenced, losses.silenced_frames].map(|count| self.seconds(count));
            warnings.push(format!(
                "the file is damaged or has gaps; {length:.2} s of it, from {start:.2} s on, are read as silence"
            ));
        }
        if let Some(error) = &losses.last_stream {
            warnings.push(format!("the last of the recordings that are joined in it is left out: {error}"));
        }
        if losses.lacks_top_octave {
            let decoded_hz = self.rate_hz / 2;
            warnings.push(format!(
                "it is HE-AAC, of which nothing above {decoded_hz} Hz is decoded; convert it to WAV or FLAC"
            ));
        }
        if losses.is_edit_ignored {
            warnings.push(
                "its edit list does more than leave parts out, so the track is read as it is stored; \
                 convert it to WAV or FLAC to apply the edits"
                    .into(),
            );
        }
        warnings
    }
}

/// The streams of a file. `None` unless its own header, or a run of frames, shows what it is.
fn find_parts(file: &Section) -> Result<Option<Parts>> {
    let (start, mut scanner) = (after_tags(file), Scanner::new(file));
    Ok(match Format::of(&file.bytes_at(start, SIGNATURE_BYTES)?) {
        Some(Format::Ogg) => Some(ogg::links(&mut scanner, start)?),
        Some(Format::Flac) => Some(flac::streams(&mut scanner, start)?),
        Some(Format::Caf) => Some(Parts::from_starts(&[start], caf_end(file, start))),
        Some(Format::Mp4) => {
            let end = mp4::first_absurd_fragment(file, start);
            Some(Parts {
                is_cut: end.is_some(),
                ..Parts::from_starts(&[start], end.unwrap_or(file.length()))
            })
        }
        Some(Format::Frames) | None => frames::runs(&mut scanner, start)?,
        Some(_) => Some(Parts::from_starts(&[start], file.length())),
    })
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
