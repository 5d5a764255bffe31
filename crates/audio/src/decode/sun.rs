//! Sun's `.au` files: six big-endian numbers, a note, and the samples.

use super::errors::{undecodable, unsupported};
use super::pcm::{Coding, Pcm};
use super::section::Section;
use sonodict_core::Result;
use symphonia::core::codecs::audio::well_known::*;

pub(super) fn open(file: &Section) -> Result<Pcm> {
    let header = file.array_at::<24>(0).ok_or_else(|| undecodable("the header is cut short"))?;
    let [_, start, size, encoding, rate_hz, channels] =
        bytemuck::cast::<_, [u32; 6]>(header).map(u32::from_be);
    let (codec, bytes) = match encoding {
        1 => (CODEC_ID_PCM_MULAW, 1),
        2 => (CODEC_ID_PCM_S8, 1),
        3 => (CODEC_ID_PCM_S16BE, 2),
        4 => (CODEC_ID_PCM_S24BE, 3),
        5 => (CODEC_ID_PCM_S32BE, 4),
        6 => (CODEC_ID_PCM_F32BE, 4),
        7 => (CODEC_ID_PCM_F64BE, 8),
        27 => (CODEC_ID_PCM_ALAW, 1),
        other => return Err(unsupported(format!("Sun audio in encoding {other}"))),
    };
    if (start as usize) < header.len() {
        return Err(undecodable("the samples start inside the header"));
    }
    let rest = file.slice(start.into()..u64::MAX);
    // A writer that cannot go back leaves the size open.
    let claimed = if matches!(size, 0 | u32::MAX) { rest.length() } else { size.into() };
    Pcm::new(rest.slice(0..claimed), claimed, Coding::new(codec, bytes), channels as usize, rate_hz)
}
