//! From one packet to its samples.

use super::decoder::Planes;
use super::errors::{check_channels, failed, undecodable, unsupported};
use super::opus::{self, Opus};
use super::{aac, vorbis};
use sonodict_core::Result;
use std::cell::Cell;
use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Failure;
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
        if let Some(frames) = parameters.max_frames_per_packet.filter(|&most| most > MOST_FRAMES_IN_A_PACKET)
        {
            return Err(undecodable(format!("it claims packets of {frames} samples")));
        }
        let mut parameters = parameters.clone();
        if let (CODEC_ID_VORBIS, Some(header)) = (parameters.codec, &mut parameters.extra_data) {
            vorbis::reverse_coupling(header);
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
        let is_aac = parameters.codec == CODEC_ID_AAC;
        if is_aac && let Some(core) = parameters.extra_data.as_deref().and_then(aac::core_configuration) {
            parameters.extra_data = Some(core);
        }
        // CAF states the eight bits that are stored, where the decoder expects the sixteen that come out.
        if [CODEC_ID_PCM_ALAW, CODEC_ID_PCM_MULAW].contains(&parameters.codec) {
            (parameters.bits_per_sample, parameters.bits_per_coded_sample) = (None, None);
        }
        match symphonia::default::get_codecs().make_audio_decoder(&parameters, &options) {
            Ok(decoder) => Ok(Self::Symphonia(decoder)),
            Err(Failure::Unsupported(_)) if is_aac => {
                Err(unsupported("AAC other than AAC-LC in mono or stereo"))
            }
            Err(Failure::Unsupported(why)) if why.starts_with("core") => Err(unsupported("its codec")),
            Err(Failure::Unsupported(why)) => Err(unsupported(why)),
            Err(other) => Err(failed(other)),
        }
    }

    /// The rate by the codec's own header, where it has one. MP4 has no room for a rate above 65,535 Hz, and
    /// states that of HE-AAC with the octave that is not decoded.
    pub(super) fn rate_hz(&self) -> Option<u32> {
        match self {
            Self::Symphonia(decoder) => decoder.codec_params().sample_rate,
            Self::Opus(_) => Some(opus::RATE_HZ),
            Self::Retired => None,
        }
    }

    /// Whether this intact packet is HE-AAC, whose top octave is not decoded.
    pub(super) fn has_band_replication(&self, packet: &Packet) -> bool {
        let Self::Symphonia(decoder) = self else { return false };
        decoder.codec_params().codec == CODEC_ID_AAC
            && aac::has_band_replication(decoder.codec_params(), packet)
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
