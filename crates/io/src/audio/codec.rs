//! From one packet to its samples.

use super::opus::{self, Opus};
use super::{Planes, aac, check_channels, undecodable, unsupported};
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
        let mut parameters = parameters.clone();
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
            Err(other) => Err(undecodable(other)),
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

    /// What is decoded only in part, or wrongly, in the stream that has this intact packet.
    pub(super) fn shortcoming(&self, packet: &Packet) -> Option<String> {
        let Self::Symphonia(decoder) = self else { return None };
        let parameters = decoder.codec_params();
        let problem = match parameters.codec {
            CODEC_ID_AAC if aac::has_band_replication(parameters, packet) => {
                format!("it is HE-AAC, of which nothing above {} Hz is decoded", parameters.sample_rate? / 2)
            }
            CODEC_ID_VORBIS if has_chained_coupling(parameters) => {
                "it is Vorbis in 5.1 with coupled channels, whose levels are decoded wrongly".into()
            }
            _ => return None,
        };
        Some(format!("{problem}; convert it to WAV or FLAC"))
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

/// Whether a Vorbis stream couples a channel more than once, as libvorbis does for 5.1 at lower qualities.
/// Symphonia undoes the steps from first to last, where it should go backwards.
fn has_chained_coupling(parameters: &AudioCodecParameters) -> bool {
    const PAIRS: [u64; 8] = [0, 2, 3, 4, 0, 1, 0, 3];
    // A flag, the number of steps less one, and the channels in three bits each, lowest bit first.
    let steps = PAIRS.iter().rev().fold(0, |bits, channel| bits << 3 | channel) << 9 | 3 << 1 | 1;
    let header = parameters.extra_data.as_deref().unwrap_or_default();
    // The steps are near the end, behind codebooks of any length.
    header.windows(5).rev().take(64).any(|window| {
        let bits = window.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        (0..8).any(|shift| bits >> shift & ((1 << 33) - 1) == steps)
    })
}
