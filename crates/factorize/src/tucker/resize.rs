//! Brings clips to one length.

use sonodict_core::{Axes, Clips, DMatrix, Real, Result, Stage, check};

/// The most frames that a clip can be resized to.
pub(super) const MOST_FRAMES: usize = 1 << 20;

sonodict_core::parameters! {
    /// Stretches or shrinks each clip to one number of frames. A new frame is the mean of the stretch of
    /// time that it covers, so no frame is skipped and each row keeps its mean.
    ///
    /// The result has the hop of the input, since clips of different lengths share no true one.
    ///
    /// ```
    /// # use sonodict_factorize::{DMatrix, Resize, Stage};
    /// let clip = DMatrix::from_row_slice(1, 4, &[1.0f32, 3.0, 5.0, 7.0]);
    /// assert_eq!(Resize::default().frames(2).transform_matrix(clip.as_view())?.as_slice(), [2.0, 6.0]);
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub struct Resize {
        /// The number of frames in each resized clip.
        frames: usize = 20,
    }
}
sonodict_core::saved_as_settings!(Resize, "resize");

impl<T: Real> Stage<T> for Resize {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::within("frames", self.frames, 1..=MOST_FRAMES)?;
        check::size(clips.rows() * self.frames, clips.len())?;
        let axes: Axes = clips.axes().clone();
        clips.map(axes, |index| Ok(resize(clips.clip_slice(index), clips.rows(), self.frames)))
    }
}

/// Resizes a column-major clip of `rows` rows.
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
