//! One sound track: its length, and which of its decoded frames are the true signal.

use super::codec::Codec;
use super::{Planes, mp4, undecodable};
use sonodict_core::Result;
use std::ops::Range;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::formats::well_known::{FORMAT_ID_ADTS, FORMAT_ID_CAF, FORMAT_ID_ISOMP4};
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::packet::Packet;

/// The track being decoded. A chained Ogg file has one after another.
pub(super) struct Track {
    pub(super) id: u32,
    /// The length without delay and padding.
    pub(super) frames: Option<u64>,
    /// Whether that length is stated, and not just guessed from the bit rate.
    pub(super) exact: bool,
    /// The frames that a complete file may fall short of it.
    pub(super) slack: u64,
    pub(super) codec: Codec,
    /// The frames decoded so far, and those of all decoded frames that the encoder added.
    position: u64,
    delay: Range<u64>,
    padding: Range<u64>,
}

impl Track {
    /// The default sound track. `edit_start` is from an MP4 file's edit list.
    pub(super) fn choose(format: &mut dyn FormatReader, edit_start: Option<u64>) -> Result<Self> {
        let kind = format.format_info().format;
        let in_mp4 = kind == FORMAT_ID_ISOMP4;
        let gapless_tag = format.metadata().skip_to_latest().and_then(|revision| {
            let tag = revision.media.tags.iter().find(|tag| tag.raw.key.ends_with("iTunSMPB"))?;
            mp4::gapless_tag(&tag.raw.value.to_string())
        });
        let track =
            format.default_track(TrackType::Audio).ok_or_else(|| undecodable("it has no sound track"))?;
        let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio());
        let parameters = parameters.ok_or_else(|| undecodable("its codec is unknown"))?;
        let codec = Codec::new(parameters)?;

        // An MP4 track counts in ticks of its own, which need not be frames.
        let in_frames = |ticks: u64| match (track.time_base, parameters.sample_rate) {
            (Some(tick), Some(rate_hz)) if in_mp4 => {
                (ticks as f64 * f64::from(rate_hz) * f64::from(tick.numer.get())
                    / f64::from(tick.denom.get())) as u64
            }
            _ => ticks,
        };
        let stated = track.num_frames.filter(|&frames| frames > 0).map(in_frames);
        let stated_with = |delay: u64| (delay, stated.map(|frames| frames.saturating_sub(delay)));
        let (delay, frames) = match (&codec, gapless_tag) {
            (Codec::Opus(opus), _) => stated_with(opus.delay),
            (_, Some((delay, frames))) if in_mp4 => (delay, Some(frames)),
            _ if in_mp4 => stated_with(edit_start.map_or(0, in_frames)),
            _ if parameters.codec == CODEC_ID_VORBIS => (0, stated),
            _ => (track.delay.map_or(0, u64::from), stated),
        };
        // A stream that was cut out of a longer one states where it ends, not how long it is.
        let frames = frames.map(|end| end.saturating_sub(track.start_ts.get().max(0) as u64));

        let is_mpeg = !in_mp4 && [CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_MP3].contains(&parameters.codec);
        let guessed = kind == FORMAT_ID_ADTS || (is_mpeg && track.delay.is_none());
        // Ogg marks its padding on the packets. Elsewhere it is short, and what follows it is more signal.
        let padding = match track.padding {
            Some(padding) if is_mpeg || kind == FORMAT_ID_CAF => padding.into(),
            _ if in_mp4 && delay > 0 => mp4::LONGEST_PADDING,
            _ => 0,
        };
        let end = frames.map_or(u64::MAX, |frames| frames.saturating_add(delay));
        Ok(Self {
            id: track.id,
            frames,
            exact: frames.is_some() && !guessed,
            // Some writers of CAF count the last packet as full.
            slack: parameters.max_frames_per_packet.filter(|_| kind == FORMAT_ID_CAF).unwrap_or(0),
            codec,
            position: 0,
            delay: 0..delay,
            padding: end..end.saturating_add(padding),
        })
    }

    /// Replaces `planes` with the packet's share of the true signal and gives its rate, unless the packet
    /// is damaged.
    pub(super) fn decode(&mut self, packet: &Packet, planes: &mut Planes) -> Option<u32> {
        let rate_hz = self.codec.decode(packet, planes)?;
        let start = self.position;
        self.position += planes.first().map_or(0, Vec::len) as u64;
        let in_packet = |frame: u64| (frame.clamp(start, self.position) - start) as usize;
        for plane in planes {
            for added in [&self.padding, &self.delay] {
                plane.drain(in_packet(added.start)..in_packet(added.end));
            }
        }
        Some(rate_hz)
    }
}
