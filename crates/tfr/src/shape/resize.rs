//! Resampling of spectrograms to one shape.

use sonodict_core::{Axes, Clips, DMatrix, Real, Result, Stage, check, limits};

sonodict_core::parameters! {
    /// Stretches or shrinks every clip to the same number of frames, and optionally of bands.
    ///
    /// It interpolates linearly when it stretches, and averages under a triangle when it shrinks, so no
    /// frame is skipped and a constant stays constant. Time becomes relative to the clip: the result's hop
    /// is `1 / frames`.
    ///
    /// ```
    /// # use sonodict_core::{DMatrix, Stage};
    /// # use sonodict_tfr::Resize;
    /// let resize = Resize::default().resize_frames(25).resize_bands(Some(20));
    /// assert_eq!(resize.transform_matrix(DMatrix::<f32>::zeros(60, 500).as_view())?.shape(), (20, 25));
    /// # Ok::<(), sonodict_core::Error>(())
    /// ```
    pub struct Resize {
        /// The number of frames in each result.
        resize_frames: usize = 32,
        /// The number of bands in each result, or as many as in the input if there is none.
        resize_bands: Option<usize> = None,
    }
}
sonodict_core::saved_as_settings!(Resize, "resize");

impl sonodict_core::Settings for Resize {}

impl<T: Real> Stage<T> for Resize {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::within("resize-frames", self.resize_frames, 1..=1 << 20)?;
        self.resize_bands.map_or(Ok(()), |bands| check::within("resize-bands", bands, 1..=limits::BANDS))?;
        let bands = self.resize_bands.unwrap_or(clips.rows());
        check::size(bands.max(clips.rows()), self.resize_frames.saturating_mul(clips.len()))?;
        let mut axes = Axes::new(1.0 / self.resize_frames as f64);
        axes.frequencies_hz = clips.axes().frequencies_hz.as_ref().map(|hz| resample(hz, 1, bands));
        clips
            .map(axes, |index| Ok(resize(clips.clip_slice(index), clips.rows(), (bands, self.resize_frames))))
    }
}

/// A column-major matrix of `rows` rows, resampled to another shape.
pub(super) fn resize<T: Real>(values: &[T], rows: usize, (bands, frames): (usize, usize)) -> DMatrix<T> {
    let in_time = DMatrix::from_vec(rows, frames, resample(values, rows, frames));
    if bands == rows {
        return in_time;
    }
    DMatrix::from_vec(frames, bands, resample(in_time.transpose().as_slice(), frames, bands)).transpose()
}

/// A column-major matrix of `rows` rows, resampled to `count` columns.
fn resample<T: Real>(values: &[T], rows: usize, count: usize) -> Vec<T> {
    let columns = values.len() / rows;
    let step = columns as f64 / count as f64;
    let width = step.max(1.0);
    let mut out = vec![T::zero(); rows * count];
    for (index, out) in out.chunks_exact_mut(rows).enumerate() {
        let centre = (index as f64 + 0.5) * step - 0.5;
        let near = (centre - width).ceil() as usize..columns.min((centre + width) as usize + 1);
        let height = |column: usize| (1.0 - (column as f64 - centre).abs() / width).max(0.0);
        let total: f64 = near.clone().map(height).sum();
        for column in near {
            let weight = T::of(height(column) / total);
            out.iter_mut().zip(&values[column * rows..]).for_each(|(out, &value)| *out += weight * value);
        }
    }
    out
}
