//! One sound track: its codec, its length, and how much of it has been read.

use super::codec::Codec;
use super::decoder::Planes;
use super::errors::unsupported;
use super::mp4;
use super::section::Section;
use super::timeline::Timeline;
use sonodict_core::{Error, Result};
use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::formats::well_known::*;
use symphonia::core::formats::{FormatId, FormatReader, TrackType};
use symphonia::core::packet::Packet;
use symphonia::core::units::TimeBase;

/// Timestamps are rounded, and those of live recorders jitter. A longer step is a gap in the sound.
const JITTER_SECONDS: f64 = 0.1;

/// The track being decoded. Files joined end to end have one after another.
pub(super) struct Track {
    pub(super) id: u32,
    pub(super) format: FormatId,
    pub(super) timeline: Timeline,
    pub(super) codec: Codec,
    /// Whether the first intact packet is HE-AAC.
    pub(super) lacks_top_octave: bool,
    /// Whether the codec has refused a packet.
    pub(super) is_damaged: bool,
    time_base: Option<TimeBase>,
    /// The frames that were lost since the last intact packet, and the silence that is owed for earlier ones.
    lost: u64,
    silence: u64,
    /// The frames in the last intact packet.
    last_length: Option<u64>,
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
            lacks_top_octave: false,
            is_damaged: false,
            time_base: track.time_base,
            lost: 0,
            silence: 0,
            last_length: None,
            last_packet: None,
            // Some writers of CAF count the last packet as full.
            slack: parameters.max_frames_per_packet.filter(|_| format == FORMAT_ID_CAF).unwrap_or(0),
            decoded: 0,
            given: 0,
        })
    }

    /// Replaces `planes` with the packet's share of the true signal and gives its rate, unless the packet
    /// is damaged. What was lost before it is then in [`take_silence`](Self::take_silence).
    pub(super) fn decode(&mut self, packet: Packet, planes: &mut Planes) -> Option<u32> {
        self.follow_clock(&packet);
        let stated_length = self.in_frames(packet.dur.get());
        let packet = self.last_packet.insert(packet);
        let Some(rate_hz) = self.codec.decode(packet, planes) else {
            let length = if stated_length > 0 { stated_length } else { self.last_length.unwrap_or(0) };
            (self.is_damaged, self.last_length) = (true, self.last_length.map(|_| length));
            self.skip(length);
            return None;
        };
        if self.last_length.is_none() {
            self.lacks_top_octave = self.codec.has_band_replication(packet);
        }
        let length = |planes: &Planes| planes.first().map_or(0, Vec::len) as u64;
        let start = self.decoded.saturating_add(std::mem::take(&mut self.lost));
        let silence = self.timeline.signal_frames(self.decoded..start);
        (self.decoded, self.last_length) = (start.saturating_add(length(planes)), Some(length(planes)));
        self.timeline.trim(start..self.decoded, planes);
        self.silence = self.silence.saturating_add(silence);
        self.given = self.given.saturating_add(silence).saturating_add(length(planes));
        Some(rate_hz)
    }

    /// Notes that `frames` are lost before the next packet.
    pub(super) fn skip(&mut self, frames: u64) {
        self.lost = self.lost.saturating_add(frames);
    }

    /// The frames of silence that keep the packets decoded since the last call on time.
    pub(super) fn take_silence(&mut self) -> u64 {
        std::mem::take(&mut self.silence)
    }

    /// Whether the last packets were damaged, in a track that states no length to fall short of.
    pub(super) fn ends_in_damage(&self) -> bool {
        self.lost > 0 && !self.timeline.is_exact
    }

    fn in_frames(&self, ticks: u64) -> u64 {
        let (Some(tick), Some(rate_hz)) = (self.time_base, self.codec.rate_hz()) else { return 0 };
        let frames = u128::from(ticks) * u128::from(tick.numer.get()) * u128::from(rate_hz);
        (frames / u128::from(tick.denom.get())).try_into().unwrap_or(u64::MAX)
    }

    /// Finds lost frames from the step between the timestamps of `packet` and the one before it.
    fn follow_clock(&mut self, packet: &Packet) {
        match (&self.last_packet, self.last_length) {
            // An Ogg stream states when it ends, not how long it is, and a broadcast does not start at 0.
            (None, _) if self.format == FORMAT_ID_OGG && self.lost == 0 => {
                let start = packet.pts.saturating_add(packet.trim_start).get().max(0) as u64;
                self.timeline.frames = self.timeline.frames.map(|end| end.saturating_sub(start));
            }
            (Some(last), Some(length)) if self.format != FORMAT_ID_OGG => {
                let step = self.in_frames(packet.pts.get().saturating_sub(last.pts.get()).max(0) as u64);
                let jitter = match self.format {
                    FORMAT_ID_FLAC => 0.0,
                    _ => JITTER_SECONDS * f64::from(self.codec.rate_hz().unwrap_or(0)),
                };
                // The first packet of Vorbis only primes the decoder, and has no length.
                if length > 0 && step > length.saturating_add(jitter as u64) {
                    self.skip(step - length);
                }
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
