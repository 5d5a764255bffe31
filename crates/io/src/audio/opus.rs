//! Opus, for which Symphonia reads the containers but has no decoder.

use super::{Planes, check_channels, undecodable};
use ropus::OpusMSDecoder;
use sonodict_core::Result;

pub(super) const RATE_HZ: u32 = 48_000;
/// A packet lasts at most 120 ms.
const LONGEST_PACKET: usize = 5760;

pub(super) struct Opus {
    decoder: Box<OpusMSDecoder>,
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
            return Err(undecodable("the Opus header is cut short"));
        };
        let channels = usize::from(channels);
        check_channels(channels)?;
        let (streams, coupled, mapping) = match (family, table) {
            (0, _) if channels <= 2 => (1, channels as i32 - 1, &[0, 1][..channels]),
            (1 | 2 | 255, &[streams, coupled, ref mapping @ ..]) if mapping.len() >= channels => {
                (streams.into(), coupled.into(), &mapping[..channels])
            }
            _ => return Err(undecodable(format!("Opus channel mapping {family}"))),
        };
        // MP4 stores the same fields big-endian, under version 0.
        let number = if version == 0 { u16::from_be_bytes } else { u16::from_le_bytes };
        let decibels = f32::from(number([gain_0, gain_1]) as i16) / 256.0;
        let decoder = OpusMSDecoder::new(RATE_HZ as i32, channels as i32, streams, coupled, mapping);
        Ok(Self {
            decoder: Box::new(decoder.map_err(|_| undecodable("the Opus header is damaged"))?),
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
        let frames =
            self.decoder.decode(Some(packet), bytes, &mut self.interleaved, LONGEST_PACKET as i32, false);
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
