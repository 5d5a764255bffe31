//! One stream of a file, as Symphonia reads it. Most files are just one.

use super::errors::{failed, not_audio, undecodable, unsupported};
use super::section::Section;
use super::track::Track;
use super::{flac, mp4, ogg, webm};
use crate::format::Format;
use sonodict_core::Result;
use std::collections::VecDeque;
use std::io::ErrorKind;
use std::ops::Range;
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::well_known::*;
use symphonia::core::formats::{FormatReader, probe::Hint};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::packet::Packet;

pub(super) struct Stream {
    reader: Box<dyn FormatReader>,
    pub(super) track: Track,
    bytes: Section,
    /// What [`ogg::holes`] found, as far as it is still to come.
    holes: VecDeque<Range<i64>>,
    read_ahead: VecDeque<Packet>,
}

impl Stream {
    /// `is_damaged` says that the file has lost pages somewhere, if it is Ogg.
    pub(super) fn open(bytes: Section, is_damaged: bool) -> Result<Self> {
        let (disguised, opus_header) = ogg::disguise_opus(bytes.clone())?;
        let stream = Self::new(Box::new(disguised), bytes.clone(), opus_header);
        let mut stream = stream.map_err(|error| ogg::check_codecs(&bytes).err().unwrap_or(error))?;
        if is_damaged && stream.track.format == FORMAT_ID_OGG {
            stream.holes = ogg::holes(&bytes, stream.track.id)?;
        }
        Ok(stream)
    }

    pub(super) fn new(
        source: Box<dyn MediaSource>,
        bytes: Section,
        header: Option<Box<[u8]>>,
    ) -> Result<Self> {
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
            other => failed(other),
        })?;
        let track = Track::choose(&mut *reader, &bytes, header)?;
        Ok(Self { track, reader, bytes, holes: VecDeque::new(), read_ahead: VecDeque::new() })
    }

    /// The track's next packet. The track is told of lost time that the timestamps would not show it.
    pub(super) fn next_packet(&mut self) -> Result<Option<Packet>, Failure> {
        let next = self.read_ahead.pop_front().map_or_else(|| self.read_packet(), |packet| Ok(Some(packet)));
        let Some(packet) = next? else { return Ok(None) };
        if let Some(hole) = self.holes.front().filter(|hole| packet.pts.get() >= hole.start).cloned() {
            self.holes.pop_front();
            let lost = self.lost_in(hole, &packet);
            self.track.skip(lost);
        }
        // A stream that was cut out of a longer one also starts with a late frame, but has no junk before it.
        if self.track.format == FORMAT_ID_FLAC
            && self.track.last_packet.is_none()
            && packet.pts.get() > 0
            && !flac::starts_with_frame(&self.bytes, &packet.data)
        {
            self.track.skip(packet.pts.get() as u64);
        }
        Ok(Some(packet))
    }

    fn read_packet(&mut self) -> Result<Option<Packet>, Failure> {
        loop {
            match self.reader.next_packet()? {
                Some(packet) if packet.track_id != self.track.id => {}
                packet => return Ok(packet),
            }
        }
    }

    /// The frames that an Ogg stream lost before `first`. A page states only when it ends, and Symphonia times the
    /// one after a hole as if there were none, so that page is read ahead to learn its length.
    fn lost_in(&mut self, hole: Range<i64>, first: &Packet) -> u64 {
        let is_on_the_page = |packet: &Packet| packet.pts.get() < hole.end;
        while self.read_ahead.back().is_none_or(is_on_the_page)
            && let Ok(Some(packet)) = self.read_packet()
        {
            self.read_ahead.push_back(packet);
        }
        let page = std::iter::once(first).chain(&self.read_ahead).filter(|packet| is_on_the_page(packet));
        hole.end.abs_diff(hole.start).saturating_sub(page.map(|packet| packet.dur.get()).sum())
    }

    /// Whether sound is missing from a stream that states no length, and whose reader has stopped.
    pub(super) fn lacks_its_end(&self, stopped_by_failure: bool) -> bool {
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
