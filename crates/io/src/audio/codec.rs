//! From one packet to its samples.

use super::opus::{self, Opus};
use super::{Planes, check_channels, check_rate, undecodable};
use sonodict_core::Result;
use std::cell::Cell;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_OPUS, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::Packet;

thread_local! {
    /// Building its codebooks takes a fifth of the time that a short Vorbis clip does, and the clips of
    /// one data set mostly share them. So the decoder of the last file waits here for the next.
    static IDLE_VORBIS: Cell<Option<Box<dyn AudioDecoder>>> = const { Cell::new(None) };
}

pub(super) enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Opus),
    Retired,
}

impl Codec {
    /// Checks the limits first, since a decoder sizes its buffers from the header.
    pub(super) fn new(parameters: &AudioCodecParameters) -> Result<Self> {
        const MOST_FRAMES_IN_A_PACKET: u64 = 1 << 20;
        if parameters.codec == CODEC_ID_OPUS {
            return Opus::new(parameters.extra_data.as_deref().unwrap_or_default()).map(Self::Opus);
        }
        parameters.channels.as_ref().map_or(Ok(()), |channels| check_channels(channels.count()))?;
        parameters.sample_rate.map_or(Ok(()), check_rate)?;
        if let Some(frames) = parameters.max_frames_per_packet.filter(|&most| most > MOST_FRAMES_IN_A_PACKET)
        {
            return Err(undecodable(format!("it claims packets of {frames} samples")));
        }
        if parameters.codec == CODEC_ID_VORBIS
            && let Some(mut idle) = IDLE_VORBIS.take()
            && idle.codec_params().extra_data == parameters.extra_data
        {
            idle.reset();
            return Ok(Self::Symphonia(idle));
        }
        // The MP3 decoder would trim all that follows the stated length, which can be half the file.
        let options = AudioDecoderOptions::default().gapless(parameters.codec == CODEC_ID_VORBIS);
        let decoder = symphonia::default::get_codecs().make_audio_decoder(parameters, &options);
        decoder.map(Self::Symphonia).map_err(undecodable)
    }

    /// Gives up the decoder at the end of an intact file.
    pub(super) fn retire(&mut self) {
        if let Self::Symphonia(decoder) = std::mem::replace(self, Self::Retired)
            && decoder.codec_params().codec == CODEC_ID_VORBIS
        {
            IDLE_VORBIS.set(Some(decoder));
        }
    }

    /// Replaces `planes` with the packet's samples and gives their rate, unless the packet is damaged.
    pub(super) fn decode(&mut self, packet: &Packet, planes: &mut Planes) -> Option<u32> {
        match self {
            Self::Retired => None,
            Self::Symphonia(decoder) => {
                let samples = decoder.decode(packet).ok()?;
                samples.copy_to_vecs_planar(planes);
                Some(samples.spec().rate())
            }
            Self::Opus(decoder) => {
                decoder.decode(&packet.data, planes)?;
                let padding = packet.trim_end.get() as usize;
                planes.iter_mut().for_each(|plane| plane.truncate(plane.len().saturating_sub(padding)));
                Some(opus::RATE_HZ)
            }
        }
    }
}
