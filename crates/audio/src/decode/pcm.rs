//! Samples that lie uncompressed in a file, frame after frame.

use super::codec::Codec;
use super::decoder::{BLOCK_SAMPLES, Decode, Planes};
use super::errors::{check_channels, check_rate, cut_off, failed, undecodable};
use super::section::Section;
use sonodict_core::Result;
use sonodict_kernels::vectorized;
use std::io::Read;
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_PCM_S16LE, CODEC_ID_PCM_S32LE};
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters};
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

/// How one sample is stored.
#[derive(Clone, Copy)]
pub(super) struct Coding {
    codec: AudioCodecId,
    /// Integers of more than four bytes are read as their top four.
    bytes: usize,
    /// The bits in use, if they are the lowest of 32.
    pub(super) low_bits: Option<u32>,
}

impl Coding {
    pub(super) fn new(codec: AudioCodecId, bytes: usize) -> Self {
        Self { codec, bytes, low_bits: None }
    }
}

enum Converter {
    /// 16-bit samples, which are most of what users have, are converted in bulk from this buffer.
    Bulk(Vec<i16>),
    Codec(Codec),
}

pub(super) struct Pcm {
    samples: Section,
    coding: Coding,
    converter: Converter,
    channels: usize,
    rate_hz: u32,
    /// The frames that the file holds, those that it claims, and those not yet read.
    frames: u64,
    claimed: u64,
    unread: u64,
}

impl Pcm {
    pub(super) fn new(
        samples: Section,
        claimed_bytes: u64,
        coding: Coding,
        channels: usize,
        rate_hz: u32,
    ) -> Result<Self> {
        check_channels(channels)?;
        check_rate(rate_hz)?;
        let converter = if coding.codec == CODEC_ID_PCM_S16LE {
            Converter::Bulk(Vec::new())
        } else {
            Converter::Codec(Codec::new(&AudioCodecParameters {
                codec: coding.codec,
                sample_rate: Some(rate_hz),
                channels: Some(Channels::Discrete(channels as u16)),
                bits_per_coded_sample: coding.low_bits,
                ..Default::default()
            })?)
        };
        let [frames, claimed] =
            [samples.length(), claimed_bytes].map(|bytes| bytes / (coding.bytes * channels) as u64);
        Ok(Self { samples, coding, converter, channels, rate_hz, frames, claimed, unread: frames })
    }
}

impl Decode for Pcm {
    fn next(&mut self, planes: &mut Planes) -> Result<()> {
        let frames = self.unread.min((BLOCK_SAMPLES / self.channels) as u64);
        self.unread -= frames;
        let count = frames as usize * self.channels;
        match &mut self.converter {
            _ if count == 0 => planes.clear(),
            Converter::Bulk(buffer) => {
                buffer.resize(count, 0);
                self.samples.read_exact(bytemuck::cast_slice_mut(buffer)).map_err(failed)?;
                deinterleave(buffer, self.channels, planes);
            }
            Converter::Codec(codec) => {
                let Coding { codec: kind, bytes: width, .. } = self.coding;
                let mut bytes = vec![0; count * width];
                self.samples.read_exact(&mut bytes).map_err(failed)?;
                if kind == CODEC_ID_PCM_S32LE && width > 4 {
                    bytes =
                        bytes.chunks_exact(width).flat_map(|sample| &sample[width - 4..]).copied().collect();
                }
                let packet = Packet::new(0, Timestamp::ZERO, Duration::new(frames), bytes);
                codec.decode(&packet, planes).ok_or_else(|| undecodable("the decoder failed"))?;
            }
        }
        Ok(())
    }

    fn rate_hz(&self) -> u32 {
        self.rate_hz
    }

    fn stated_frames(&self) -> Option<u64> {
        Some(self.frames)
    }

    fn warnings(&self) -> Vec<String> {
        Vec::from_iter(
            (self.frames < self.claimed).then(|| cut_off(self.frames, Some(self.claimed), self.rate_hz)),
        )
    }
}

fn deinterleave(samples: &[i16], channels: usize, planes: &mut Planes) {
    let frames = samples.len() / channels;
    planes.resize(channels, Vec::new());
    planes.iter_mut().for_each(|plane| plane.resize(frames, 0.0));
    let level = |sample: i16| f32::from(sample) / 32768.0;
    // With the stride known, the two common cases compile to vector code.
    match planes.as_mut_slice() {
        [mono] => vectorized(
            #[inline(always)]
            || mono.iter_mut().zip(samples).for_each(|(out, &sample)| *out = level(sample)),
        ),
        [left, right] => {
            let pairs = samples.as_chunks::<2>().0.iter().map(|&pair| bytemuck::cast::<_, i32>(pair));
            for ((left, right), pair) in left.iter_mut().zip(right).zip(pairs) {
                (*left, *right) = (level(pair as i16), level((pair >> 16) as i16));
            }
        }
        many => {
            for (channel, plane) in many.iter_mut().enumerate() {
                let frames = samples.chunks_exact(channels);
                plane.iter_mut().zip(frames).for_each(|(out, frame)| *out = level(frame[channel]));
            }
        }
    }
}
