//! From one packet to its samples.

use super::opus::{self, Opus};
use super::{Planes, check_channels, check_rate, undecodable};
use sonodict_core::Result;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_OPUS, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::Packet;

pub(super) enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Opus),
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
        // The MP3 decoder would trim all that follows the stated length, which can be half the file.
        let options = AudioDecoderOptions::default().gapless(parameters.codec == CODEC_ID_VORBIS);
        let decoder = symphonia::default::get_codecs().make_audio_decoder(parameters, &options);
        decoder.map(Self::Symphonia).map_err(undecodable)
    }

    /// Replaces `planes` with the packet's samples and gives their rate, unless the packet is damaged.
    pub(super) fn decode(&mut self, packet: &Packet, planes: &mut Planes) -> Option<u32> {
        match self {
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
