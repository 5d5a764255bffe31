//! One sound track: its codec, its length, and how much of it has been read.

use super::codec::Codec;
use super::section::Section;
use super::timeline::Timeline;
use super::{Planes, mp4, unsupported};
use sonodict_core::{Error, Result};
use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::formats::well_known::*;
use symphonia::core::formats::{FormatId, FormatReader, TrackType};
use symphonia::core::packet::Packet;

/// The track being decoded. Files joined end to end have one after another.
pub(super) struct Track {
    pub(super) id: u32,
    pub(super) format: FormatId,
    pub(super) timeline: Timeline,
    pub(super) codec: Codec,
    /// What [`Codec::shortcoming`] said of the first packet.
    pub(super) shortcoming: Option<String>,
    /// Whether packets are missing between those that were read.
    pub(super) has_gaps: bool,
    pub(super) last_packet: Option<Packet>,
    /// The frames that a complete file may fall short of its stated length.
    slack: u64,
    /// The frames decoded so far, and those among them that are signal.
    decoded: u64,
    given: u64,
}

impl Track {
    /// The default sound track of `file`. `header` replaces the codec's header that `reader` found.
    pub(super) fn choose(
        reader: &mut dyn FormatReader,
        file: &Section,
        header: Option<Box<[u8]>>,
    ) -> Result<Self> {
        let format = reader.format_info().format;
        let tag = reader.metadata().skip_to_latest().and_then(|revision| {
            let tag = revision.media.tags.iter().find(|tag| tag.raw.key.ends_with("iTunSMPB"))?;
            mp4::gapless_tag(&tag.raw.value.to_string())
        });
        if reader.tracks().iter().all(|track| track.track_type() == Some(TrackType::Video)) {
            return Err(Error::data("it has no sound track", "give a file with sound"));
        }
        let track = reader.default_track(TrackType::Audio);
        let (track, mut parameters) = track
            .and_then(|track| Some((track, track.codec_params.as_ref()?.audio()?.clone())))
            .ok_or_else(|| unsupported("it has no sound track in a known codec"))?;
        let boxes = (format == FORMAT_ID_ISOMP4).then(|| mp4::Boxes::find(file, track.id)).flatten();
        parameters.codec = boxes.as_ref().and_then(mp4::Boxes::big_endian_codec).unwrap_or(parameters.codec);
        parameters.extra_data = header.or(parameters.extra_data);
        let codec = Codec::new(&parameters)?;

        let stated = track.num_frames.filter(|&frames| frames > 0);
        let is_mpeg = [CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_MP3].contains(&parameters.codec);
        let timeline = match (&codec, boxes) {
            (_, Some(boxes)) => boxes.timeline(&mp4::Media {
                rate_hz: codec.rate_hz().unwrap_or(0),
                ticks_hz: track.time_base.map_or(0, |tick| tick.denom.get()),
                ticks: track.duration.map_or(0, |ticks| ticks.get()),
                delay: if let Codec::Opus(opus) = &codec { opus.delay } else { 0 },
                tag,
            }),
            // Ogg marks its padding on the packets, and with Vorbis its delay too.
            (Codec::Opus(opus), _) => {
                Timeline::trimmed(opus.delay, stated.map(|frames| frames.saturating_sub(opus.delay)), 0)
            }
            _ if parameters.codec == CODEC_ID_VORBIS => Timeline::trimmed(0, stated, 0),
            // The length of a bare stream is guessed from its bit rate.
            _ if format == FORMAT_ID_ADTS || (is_mpeg && track.delay.is_none()) => {
                Timeline { frames: stated, ..Timeline::default() }
            }
            _ => {
                let padding = track.padding.filter(|_| is_mpeg || format == FORMAT_ID_CAF);
                Timeline::trimmed(track.delay.map_or(0, u64::from), stated, padding.map_or(0, u64::from))
            }
        };
        Ok(Self {
            id: track.id,
            format,
            timeline,
            codec,
            shortcoming: None,
            has_gaps: false,
            last_packet: None,
            // Some writers of CAF count the last packet as full.
            slack: parameters.max_frames_per_packet.filter(|_| format == FORMAT_ID_CAF).unwrap_or(0),
            decoded: 0,
            given: 0,
        })
    }

    /// Replaces `planes` with the packet's share of the true signal and gives its rate, unless the packet
    /// is damaged.
    pub(super) fn decode(&mut self, packet: Packet, planes: &mut Planes) -> Option<u32> {
        self.follow_clock(&packet);
        let packet = self.last_packet.insert(packet);
        let rate_hz = self.codec.decode(packet, planes)?;
        if self.decoded == 0 {
            self.shortcoming = self.codec.shortcoming(packet);
        }
        let length = |planes: &Planes| planes.first().map_or(0, Vec::len) as u64;
        let start = self.decoded;
        self.decoded += length(planes);
        self.timeline.trim(start..self.decoded, planes);
        self.given += length(planes);
        Some(rate_hz)
    }

    fn follow_clock(&mut self, packet: &Packet) {
        match &self.last_packet {
            // An Ogg stream states when it ends, not how long it is, and a broadcast does not start at 0.
            None if self.format == FORMAT_ID_OGG => {
                let start = packet.pts.saturating_add(packet.trim_start).get().max(0) as u64;
                self.timeline.frames = self.timeline.frames.map(|end| end.saturating_sub(start));
            }
            Some(last) if self.format == FORMAT_ID_FLAC => {
                self.has_gaps |= packet.pts > last.pts.saturating_add(last.dur);
            }
            _ => {}
        }
    }

    /// The stated frames that have not come.
    pub(super) fn shortfall(&self) -> u64 {
        let stated = self.timeline.frames.filter(|_| self.timeline.is_exact).unwrap_or(0);
        Some(stated.saturating_sub(self.given)).filter(|&missing| missing > self.slack).unwrap_or(0)
    }
}
