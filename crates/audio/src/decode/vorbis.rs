//! Vorbis in 5.1. At its lower qualities libvorbis couples one channel with several others, in steps that must be
//! undone from last to first. Symphonia goes from first to last, so it is given the steps in reverse.

/// The magnitude and angle channel of each of libvorbis's steps.
const STEPS: [[u64; 2]; 4] = [[0, 2], [3, 4], [0, 1], [0, 3]];
const STEP_BITS: usize = 33;
/// The mappings come last but for the modes, behind codebooks of any length.
const TAIL_BYTES: usize = 68;

/// A flag, the number of steps less one, and the channels in three bits each, lowest bit first.
fn packed<'a>(steps: impl DoubleEndedIterator<Item = &'a [u64; 2]>) -> u64 {
    steps.flatten().rev().fold(0, |bits, channel| bits << 3 | channel) << 9
        | (STEPS.len() as u64 - 1) << 1
        | 1
}

/// Reverses those steps in every mapping of the setup `header` that has them.
pub(super) fn reverse_coupling(header: &mut [u8]) {
    let (stated, reversed) = (packed(STEPS.iter()), packed(STEPS.iter().rev()));
    let tail = header.len().saturating_sub(TAIL_BYTES);
    for start in 8 * tail..(8 * header.len()).saturating_sub(STEP_BITS) {
        let place = |bit: usize| ((start + bit) / 8, (start + bit) % 8);
        let is_stated = |bit| u64::from(header[place(bit).0] >> place(bit).1 & 1) == stated >> bit & 1;
        if (0..STEP_BITS).all(is_stated) {
            for bit in 0..STEP_BITS {
                header[place(bit).0] ^= (((stated ^ reversed) >> bit & 1) as u8) << place(bit).1;
            }
        }
    }
}
