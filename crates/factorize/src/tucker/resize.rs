//! Brings clips to one length.

use sonodict_core::{DMatrix, Real};

/// The most frames that a clip can be resized to.
pub(super) const MOST_FRAMES: usize = 1 << 20;

/// Resizes a column-major clip of `rows` rows. A new frame is the mean of the stretch of time that it
/// covers, so no frame is skipped, each row keeps its mean, and a clip of the right length is unchanged.
pub(super) fn resize<T: Real>(clip: &[T], rows: usize, frames: usize) -> DMatrix<T> {
    // In ticks of 1 / (length x frames) of the clip, every boundary is a whole number.
    let length = clip.len() / rows;
    let mut resized = vec![T::zero(); rows * frames];
    for (frame, out) in resized.chunks_exact_mut(rows).enumerate() {
        let (start, end) = (frame * length, (frame + 1) * length);
        for old in start / frames..end.div_ceil(frames) {
            let shared = end.min((old + 1) * frames) - start.max(old * frames);
            let weight = T::of(shared as f64 / length as f64);
            out.iter_mut().zip(&clip[old * rows..]).for_each(|(out, &value)| *out += weight * value);
        }
    }
    DMatrix::from_vec(rows, frames, resized)
}
