//! A file's packets through Symphonia, with every loss noted.

use super::parts::Parts;
use super::section::Section;
use super::track::Track;
use super::{
    BLOCK_SAMPLES, Decode, Planes, check_channels, cut_off, mp4, not_audio, ogg, undecodable, unsupported,
    webm,
};
use crate::signature::Format;
use sonodict_core::{Error, Result};
use std::io::ErrorKind;
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::well_known::*;
use symphonia::core::formats::{FormatReader, probe::Hint};
use symphonia::core::io::{MediaSource, MediaSourceStream};

/// One of the streams that are joined in a file. Most files are just one.
struct Stream {
    reader: Box<dyn FormatReader>,
    track: Track,
    bytes: Section,
}

impl Stream {
    fn open(bytes: Section) -> Result<Self> {
        let (disguised, opus_header) = ogg::disguise_opus(bytes.clone())?;
        let stream = Self::new(Box::new(disguised), bytes.clone(), opus_header);
        stream.map_err(|error| ogg::check_codecs(&bytes).err().unwrap_or(error))
    }

    fn new(source: Box<dyn MediaSource>, bytes: Section, header: Option<Box<[u8]>>) -> Result<Self> {
        let source = MediaSourceStream::new(source, Default::default());
        let probed = symphonia::default::get_probe().probe(
            &Hint::new(),
            source,
            Default::default(),
            Default::default(),
        );
        let mut reader = probed.map_err(|failure| match failure {
            Failure::Unsupported(why) if why.contains("probe") => {
                match bytes.array_at::<2>(0).and_then(|start| Format::of(&start)) {
                    Some(Format::Frames) => unsupported("MPEG audio at an irregular bit rate"),
                    _ => not_audio(),
                }
            }
            // A recorder writes an MP4 file's index last.
            Failure::Unsupported(why) if why.contains("missing") => {
                undecodable(format!("it is cut short: {why}"))
            }
            Failure::Unsupported(why) => unsupported(why),
            Failure::DecodeError(
                "isomp4: invalid number of channels" | "isomp4: invalid pcm sample size",
            ) => unsupported("QuickTime PCM with more than two channels, or of 8 bits"),
            Failure::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
                undecodable("it is cut short")
            }
            other => undecodable(other),
        })?;
        Ok(Self { track: Track::choose(&mut *reader, &bytes, header)?, reader, bytes })
    }

    /// Whether sound is missing from a stream that states no length, and whose reader has stopped.
    fn lacks_its_end(&self, stopped_by_failure: bool) -> bool {
        match self.track.format {
            // A WAV stream past 4 GB always ends in a failure, and its length was checked beforehand.
            FORMAT_ID_WAVE => false,
            FORMAT_ID_MKV => stopped_by_failure && !webm::is_complete(&self.bytes),
            FORMAT_ID_ISOMP4 => stopped_by_failure || mp4::ends_inside_a_fragment(&self.bytes),
            FORMAT_ID_FLAC | FORMAT_ID_MP1 => stopped_by_failure || self.ends_inside_a_frame() == Some(true),
            _ => stopped_by_failure,
        }
    }

    /// A cut leaves the start of one more frame behind the last packet.
    fn ends_inside_a_frame(&self) -> Option<bool> {
        const TAIL_BYTES: u64 = 1 << 18;
        let last = &self.track.last_packet.as_ref()?.data;
        let tail = self.bytes.bytes_at(self.bytes.length().saturating_sub(TAIL_BYTES), TAIL_BYTES).ok()?;
        Some(tail.get(memchr::memmem::rfind(&tail, last)? + last.len()) == Some(&0xFF))
    }
}

/// What could not be read.
#[derive(Default)]
struct Losses {
    cut: bool,
    missing_frames: u64,
    holed: bool,
    damaged_packets: u64,
    shortcoming: Option<String>,
    edit_list: bool,
    /// Why the first unreadable one of the later parts is so.
    part: Option<Error>,
}

pub(super) struct Container {
    file: Section,
    stream: Stream,
    /// The streams that are still to come.
    later: Parts,
    packet: Planes,
    /// Whether `packet` waits for the next block, because its number of channels is another.
    held_over: bool,
    rate_hz: u32,
    frames: u64,
    is_joined: bool,
    ended: bool,
    losses: Losses,
}

impl Container {
    pub(super) fn open(file: Section) -> Result<Self> {
        let Some(mut parts) = Parts::find(&file)? else {
            return Self::of_unknown_format(file);
        };
        let first = file.slice(parts.bytes.pop_front().unwrap_or_default());
        Ok(Self::new(file, Stream::open(first)?, parts))
    }

    /// Symphonia searches a file for the start of a stream, and in other data it finds the two bytes that
    /// begin a frame. What it says of those is beside the point.
    fn of_unknown_format(file: Section) -> Result<Self> {
        let starts_like_frames =
            matches!(file.array_at(0), Some([0xFF, 0xE0..=0xFF, _] | [b'I', b'D', b'3']));
        let bare = [FORMAT_ID_MP1, FORMAT_ID_MP2, FORMAT_ID_MP3, FORMAT_ID_ADTS];
        let stream = match Stream::open(file.clone()) {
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
        self.losses.cut |= is_cut;
        self
    }

    fn new(file: Section, stream: Stream, later: Parts) -> Self {
        Self {
            file,
            stream,
            packet: Planes::new(),
            held_over: false,
            rate_hz: 0,
            frames: 0,
            is_joined: !later.bytes.is_empty(),
            ended: false,
            losses: Losses { cut: later.cut, holed: later.holed, ..Losses::default() },
            later,
        }
    }

    /// Decodes up to the next packet that has samples, or to the end.
    fn advance(&mut self) -> Result<bool> {
        while !self.ended {
            match self.stream.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.stream.track.id => {}
                Ok(Some(packet)) => match self.stream.track.decode(packet, &mut self.packet) {
                    None => self.losses.damaged_packets += 1,
                    Some(_) if self.packet.first().is_none_or(Vec::is_empty) => {}
                    Some(rate_hz) => return self.accept(rate_hz).map(|()| true),
                },
                Err(Failure::IoError(cause)) if cause.kind() != ErrorKind::UnexpectedEof => {
                    return Err(undecodable(cause));
                }
                Err(Failure::ResetRequired) => {
                    self.losses.cut = true;
                    self.next_stream(true);
                }
                outcome => self.next_stream(outcome.is_err()),
            }
        }
        Ok(false)
    }

    fn accept(&mut self, rate_hz: u32) -> Result<()> {
        check_channels(self.packet.len())?;
        if self.frames > 0 && rate_hz != self.rate_hz {
            let problem = format!("its sample rate changes from {} to {rate_hz} Hz midway", self.rate_hz);
            return Err(Error::data(problem, "split it there, or convert it to one rate"));
        }
        self.rate_hz = rate_hz;
        self.frames += self.packet[0].len() as u64;
        Ok(())
    }

    /// Notes what the current stream lacked, and opens the next one if there is one.
    fn next_stream(&mut self, stopped_by_failure: bool) {
        let (track, losses) = (&self.stream.track, &mut self.losses);
        losses.missing_frames = losses.missing_frames.saturating_add(track.shortfall());
        // Junk after a recording of the stated length is no loss.
        losses.cut |= !track.timeline.is_exact && self.stream.lacks_its_end(stopped_by_failure);
        losses.holed |= track.has_gaps;
        losses.shortcoming = losses.shortcoming.take().or_else(|| track.shortcoming.clone());
        losses.edit_list |= track.timeline.is_edit_ignored;
        if losses.damaged_packets == 0 && !stopped_by_failure {
            self.stream.track.codec.retire();
        }
        while let Some(bytes) = self.later.bytes.pop_front() {
            match Stream::open(self.file.slice(bytes)) {
                Ok(stream) => return self.stream = stream,
                Err(error) => _ = losses.part.get_or_insert(error),
            }
        }
        self.ended = true;
    }
}

impl Decode for Container {
    fn next(&mut self, planes: &mut Planes) -> Result<()> {
        planes.iter_mut().for_each(Vec::clear);
        let mut samples = 0;
        while samples < BLOCK_SAMPLES && (std::mem::take(&mut self.held_over) || self.advance()?) {
            if samples > 0 && self.packet.len() != planes.len() {
                self.held_over = true;
                break;
            }
            planes.resize(self.packet.len(), Vec::new());
            for (plane, decoded) in planes.iter_mut().zip(&self.packet) {
                plane.extend_from_slice(decoded);
                samples += decoded.len();
            }
        }
        Ok(())
    }

    fn rate_hz(&self) -> u32 {
        self.rate_hz
    }

    fn stated_frames(&self) -> Option<u64> {
        self.stream.track.timeline.frames.filter(|_| !self.is_joined)
    }

    fn faults(&self) -> Vec<String> {
        let Losses { cut, missing_frames, holed, damaged_packets, ref shortcoming, edit_list, ref part } =
            self.losses;
        let mut faults = Vec::new();
        if cut || missing_frames > 0 {
            let stated = (missing_frames > 0).then(|| self.frames.saturating_add(missing_frames));
            faults.push(cut_off(self.frames, stated, self.rate_hz));
        }
        if damaged_packets > 0 {
            faults.push(format!("the file is damaged; {damaged_packets} of its packets had to be skipped"));
        }
        if holed && faults.is_empty() {
            faults.push("the file is damaged; a stretch of it had to be skipped".into());
        }
        if let Some(error) = part {
            faults.push(format!("one of the recordings that are joined in it is left out: {error}"));
        }
        faults.extend(shortcoming.clone());
        if edit_list {
            faults.push(
                "its edit list does more than leave parts out, so the track is read as it is stored; \
                 convert it to WAV or FLAC to apply the edits"
                    .into(),
            );
        }
        faults
    }
}
