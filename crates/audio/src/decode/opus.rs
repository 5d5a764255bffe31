//! Opus, for which Symphonia reads the containers but has no decoder.

use super::decoder::Planes;
use super::errors::{check_channels, undecodable, unsupported};
use ropus::OpusMSDecoder;
use ropus::opus::multistream::OpusProjectionDecoder;
use sonodict_core::Result;

pub(super) const RATE_HZ: u32 = 48_000;
/// A packet lasts at most 120 ms.
const LONGEST_PACKET: usize = 5760;

/// For one to eight speakers: which channel in Opus's order is the first, second and so on in WAV's.
const SPEAKER_ORDER: [&[usize]; 8] = [
    &[0],
    &[0, 1],
    &[0, 2, 1],
    &[0, 1, 2, 3],
    &[0, 2, 1, 3, 4],
    &[0, 2, 1, 5, 3, 4],
    &[0, 2, 1, 6, 5, 3, 4],
    &[0, 2, 1, 7, 5, 6, 3, 4],
];

enum Decoder {
    /// Each channel is one of the coded ones.
    Mapped(Box<OpusMSDecoder>),
    /// Each channel is a mixture of them, as ambisonic encoders prefer.
    Mixed(Box<OpusProjectionDecoder>),
}

impl Decoder {
    fn new(family: u8, channels: usize, table: &[u8]) -> Result<Self> {
        let (rate_hz, count) = (RATE_HZ as i32, channels as i32);
        let mapped = |streams: u8, coupled: u8, mapping: &[u8]| {
            let decoder = OpusMSDecoder::new(rate_hz, count, streams.into(), coupled.into(), mapping);
            decoder.ok().map(|decoder| Self::Mapped(Box::new(decoder)))
        };
        let decoder = match (family, table) {
            (0, _) if channels <= 2 => mapped(1, channels as u8 - 1, &[0, 1]),
            (1, &[streams, coupled, ref mapping @ ..]) if channels <= mapping.len().min(8) => mapped(
                streams,
                coupled,
                &Vec::from_iter(SPEAKER_ORDER[channels - 1].iter().map(|&at| mapping[at])),
            ),
            (2 | 255, &[streams, coupled, ref mapping @ ..]) if channels <= mapping.len() => {
                mapped(streams, coupled, mapping)
            }
            (3, &[streams, coupled, ref matrix @ ..]) => {
                let bytes = matrix.len() as i32;
                let decoder =
                    OpusProjectionDecoder::new(rate_hz, count, streams.into(), coupled.into(), matrix, bytes);
                decoder.ok().map(|decoder| Self::Mixed(Box::new(decoder)))
            }
            (0..=3 | 255, _) => None,
            _ => return Err(unsupported(format!("Opus with channel mapping {family}"))),
        };
        decoder.ok_or_else(|| undecodable("the Opus header is damaged"))
    }
}

pub(super) struct Opus {
    decoder: Decoder,
    channels: usize,
    gain: f32,
    interleaved: Vec<i16>,
    /// The frames at the start that only warm the decoder up.
    pub(super) delay: u64,
}

impl Opus {
    /// A decoder for the stream with this identification header (RFC 7845, section 5.1).
    pub(super) fn new(header: &[u8]) -> Result<Self> {
        let Some(&[version, channels, delay_0, delay_1, _, _, _, _, gain_0, gain_1, family, ref table @ ..]) =
            header.strip_prefix(b"OpusHead")
        else {
            return Err(match header.starts_with(b"OpusHead") {
                true => undecodable("the Opus header is cut short"),
                false => unsupported("Opus in this container"),
            });
        };
        let channels = usize::from(channels);
        check_channels(channels)?;
        // MP4 stores the same fields big-endian, under version 0.
        let number = if version == 0 { u16::from_be_bytes } else { u16::from_le_bytes };
        let decibels = f32::from(number([gain_0, gain_1]) as i16) / 256.0;
        Ok(Self {
            decoder: Decoder::new(family, channels, table)?,
            channels,
            gain: 10f32.powf(decibels / 20.0) / 32768.0,
            interleaved: vec![0; channels * LONGEST_PACKET],
            delay: number([delay_0, delay_1]).into(),
        })
    }

    /// Replaces `planes` with the packet's samples, unless it is damaged.
    pub(super) fn decode(&mut self, packet: &[u8], planes: &mut Planes) -> Option<()> {
        // An empty packet asks for a lost one to be concealed, at a length that is not known here.
        let bytes = i32::try_from(packet.len()).ok().filter(|&bytes| bytes > 0)?;
        let (out, room) = (&mut self.interleaved, LONGEST_PACKET as i32);
        let frames = match &mut self.decoder {
            Decoder::Mapped(decoder) => decoder.decode(Some(packet), bytes, out, room, false),
            Decoder::Mixed(decoder) => decoder.decode(Some(packet), bytes, out, room, false),
        };
        let frames = usize::try_from(frames.ok()?).ok()?;
        planes.resize(self.channels, Vec::new());
        for (channel, plane) in planes.iter_mut().enumerate() {
            let samples = self.interleaved.chunks_exact(self.channels).take(frames);
            plane.clear();
            plane.extend(samples.map(|frame| self.gain * f32::from(frame[channel])));
        }
        Some(())
    }
}
