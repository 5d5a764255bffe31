//! A file's packets through Symphonia, with every loss noted.

use super::track::Track;
use super::{BLOCK_SAMPLES, Decode, Planes, check_channels, cut_off, mp4, undecodable};
use crate::file::read_up_to;
use sonodict_core::{Error, Result};
use std::fs::File;
use std::io::{ErrorKind, Seek, SeekFrom};
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::well_known::{FORMAT_ID_OGG, FORMAT_ID_WAVE};
use symphonia::core::formats::{FormatReader, probe::Hint};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::packet::Packet;

pub(super) struct Container {
    format: Box<dyn FormatReader>,
    track: Track,
    /// A second handle, to look at the end of the file.
    file: Option<File>,
    packet: Planes,
    /// Whether `packet` waits for the next block, because its number of channels is another.
    held_over: bool,
    last_packet: Option<Packet>,
    rate_hz: u32,
    frames: u64,
    damaged_packets: u64,
    ended: bool,
    cut: bool,
}

impl Container {
    pub(super) fn probe(mut file: File) -> Result<Self> {
        let edit_start = mp4::edit_start(&mut file);
        let second = file.rewind().and_then(|()| file.try_clone()).map_err(undecodable)?;
        Ok(Self { file: Some(second), ..Self::new(Box::new(file), edit_start)? })
    }

    /// A WAV stream that holds this `share` of the samples that its file claimed.
    pub(super) fn of_wav(source: Box<dyn MediaSource>, share: f64) -> Result<Self> {
        let mut container = Self::new(source, None)?;
        container.cut = share < 1.0;
        if container.cut && share > 0.0 {
            container.track.frames = container.track.frames.map(|held| (held as f64 / share).round() as u64);
        }
        Ok(container)
    }

    fn new(source: Box<dyn MediaSource>, edit_start: Option<u64>) -> Result<Self> {
        let stream = MediaSourceStream::new(source, Default::default());
        let probed = symphonia::default::get_probe().probe(
            &Hint::new(),
            stream,
            Default::default(),
            Default::default(),
        );
        let mut format = probed.map_err(|failure| match failure {
            Failure::Unsupported(why) if why.contains("probe") => Error::data(
                "it is not audio in a known format",
                "give WAV, AIFF, CAF, FLAC, Ogg Vorbis, Opus, MP3 or M4A",
            ),
            Failure::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
                undecodable("it is cut short")
            }
            other => undecodable(other),
        })?;
        Ok(Self {
            track: Track::choose(&mut *format, edit_start)?,
            format,
            file: None,
            packet: Planes::new(),
            held_over: false,
            last_packet: None,
            rate_hz: 0,
            frames: 0,
            damaged_packets: 0,
            ended: false,
            cut: false,
        })
    }

    /// Decodes up to the next packet that has samples, or to the end.
    fn advance(&mut self) -> Result<bool> {
        while !self.ended {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => {}
                Ok(Some(packet)) => {
                    let rate_hz = self.track.decode(&packet, &mut self.packet);
                    self.last_packet = Some(packet);
                    match rate_hz {
                        None => self.damaged_packets += 1,
                        Some(_) if self.packet.first().is_none_or(Vec::is_empty) => {}
                        Some(rate_hz) => return self.accept(rate_hz).map(|()| true),
                    }
                }
                Ok(None) => {
                    self.ended = true;
                    self.cut |= self.is_short() || (!self.track.exact && self.lacks_its_end());
                    if self.damaged_packets == 0 {
                        self.track.codec.retire();
                    }
                }
                Err(Failure::ResetRequired) => {
                    self.track = Track::choose(&mut *self.format, None)?;
                    self.track.frames = self.track.frames.map(|frames| frames.saturating_add(self.frames));
                }
                Err(Failure::IoError(cause)) if cause.kind() != ErrorKind::UnexpectedEof => {
                    return Err(undecodable(cause));
                }
                Err(_) => {
                    self.ended = true;
                    // Junk after a complete recording is no loss. A WAV stream past 4 GB always ends this
                    // way, and its length was checked beforehand.
                    let is_wav = self.format.format_info().format == FORMAT_ID_WAVE;
                    self.cut |= self.is_short() || !(self.track.exact || is_wav);
                }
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

    fn is_short(&self) -> bool {
        self.track.exact && self.track.frames.is_some_and(|stated| self.frames + self.track.slack < stated)
    }

    /// For a file that states no length. In Ogg, only damage to the last pages hides the length.
    fn lacks_its_end(&mut self) -> bool {
        self.format.format_info().format == FORMAT_ID_OGG || self.ends_inside_a_frame().unwrap_or(false)
    }

    /// A bare MP3 or AAC stream states no length, but a cut leaves the start of one more frame.
    fn ends_inside_a_frame(&mut self) -> Option<bool> {
        const TAIL_BYTES: u64 = 1 << 14;
        let (file, last) = (self.file.as_mut()?, &self.last_packet.as_ref()?.data);
        file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL_BYTES))).ok()?;
        let tail = read_up_to(file, TAIL_BYTES).ok()?;
        let start = tail.windows(last.len().max(1)).rposition(|window| window == &**last)?;
        Some(tail.get(start + last.len()) == Some(&0xFF))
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
        self.track.frames
    }

    fn faults(&self) -> Vec<String> {
        let stated = self.track.frames.filter(|_| self.is_short());
        let cut = self.cut.then(|| cut_off(self.frames, stated, self.rate_hz));
        let damaged = (self.damaged_packets > 0).then(|| {
            format!("the file is damaged; {} of its packets had to be skipped", self.damaged_packets)
        });
        cut.into_iter().chain(damaged).collect()
    }
}
