//! HE-AAC, which is AAC-LC at half the rate plus spectral band replication (SBR) for the octave above.
//! Symphonia decodes the first and skips the second.

use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::errors::Error as Failure;
use symphonia::core::packet::Packet;
use symphonia::default::codecs::AacDecoder;

/// The three bits that begin an element of a packet.
const COUPLING: u32 = 2;
const PROGRAM: u32 = 5;
const FILL: u32 = 6;
const END: u32 = 7;

/// The configuration of the AAC-LC core, if `configuration` announces HE-AAC, which Symphonia refuses.
pub(super) fn core_configuration(configuration: &[u8]) -> Option<Box<[u8]>> {
    let field = |start, count| bits(configuration, start, count);
    let (object_type, rate_and_channels, core_type, options) =
        (field(0, 5)?, field(5, 8)?, field(17, 5)?, field(22, 3)?);
    let core = (core_type << 11 | rate_and_channels << 3 | options) as u16;
    matches!(object_type, 5 | 29).then(|| core.to_be_bytes().into())
}

/// Whether an intact packet carries SBR. Most files announce it nowhere else.
///
/// It travels in a fill element behind the channels, whose length only decoding reveals. So wherever the
/// bits look like such an element, a decoder is asked whether one begins there: the packet is ended with
/// each of two elements that the decoder refuses by name.
pub(super) fn has_band_replication(parameters: &AudioCodecParameters, packet: &Packet) -> bool {
    const LONGEST_PACKET: usize = 1536;
    let data = &packet.data[..packet.data.len().min(LONGEST_PACKET)];
    let mut decoder = None;
    (0..8 * data.len()).filter(|&start| looks_like_band_replication(data, start) == Some(true)).any(|start| {
        let decoder = decoder.get_or_insert_with(|| AacDecoder::try_new(parameters, &Default::default()));
        let Ok(decoder) = decoder else { return false };
        [COUPLING, PROGRAM].into_iter().all(|element| {
            let trial =
                Packet::new(packet.track_id, packet.pts, packet.dur, ending_with(data, start, element));
            matches!(decoder.decode(&trial), Err(Failure::Unsupported(_)))
        })
    })
}

fn looks_like_band_replication(data: &[u8], start: usize) -> Option<bool> {
    bits(data, start, 3).filter(|&element| element == FILL)?;
    let (payload, bytes) = match bits(data, start + 3, 4)? {
        15 => (start + 15, 14 + bits(data, start + 7, 8)?),
        bytes => (start + 7, bytes),
    };
    let next = bits(data, payload + 8 * bytes as usize, 3)?;
    Some(bytes > 0 && matches!(bits(data, payload, 4)?, 13 | 14) && matches!(next, FILL | END))
}

/// The first `length` bits of `data`, then `element`, then zeros.
fn ending_with(data: &[u8], length: usize, element: u32) -> Vec<u8> {
    let (whole, spare) = (length / 8, length % 8);
    let kept = u16::from(data[whole] & !(0xFF >> spare)) << 8;
    [&data[..whole], &(kept | (element as u16) << (13 - spare)).to_be_bytes()].concat()
}

fn bits(data: &[u8], start: usize, count: usize) -> Option<u32> {
    (start..start + count)
        .try_fold(0, |value, bit| Some(value << 1 | u32::from(data.get(bit / 8)? >> (7 - bit % 8) & 1)))
}
