//! Resampling of spectrograms to one shape.

use sonodict_core::{Axes, Clips, DMatrix, Real, Result, Settings, Stage, check, limits};
use sonodict_kernels::{Filter, resample};

sonodict_core::parameters! {
    optional_serde;
    /// Stretches or shrinks every clip to the same number of frames, and optionally of bands.
    ///
    /// It interpolates linearly when it stretches, and averages under a triangle when it shrinks, so no
    /// frame is skipped and a constant stays constant. Time becomes relative to the clip: the result's hop
    /// is `1 / frames`.
    ///
    /// ```
    /// # use sonodict_tfr::{DMatrix, Resize, Stage};
    /// let resize = Resize::default().resize_frames(25).resize_bands(Some(20));
    /// assert_eq!(resize.transform_matrix(DMatrix::<f32>::zeros(60, 500).as_view())?.shape(), (20, 25));
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct Resize {
        /// The number of frames in each result.
        resize_frames: usize = 32,
        /// The number of bands in each result, or as many as in the input if there is none.
        resize_bands: Option<usize> = None,
    }
}
sonodict_core::saved_as_settings!(Resize, "resize", optional_serde);

impl Settings for Resize {
    fn check(&self) -> Result<()> {
        check::within("resize-frames", self.resize_frames, 1..=1 << 20)?;
        self.resize_bands.map_or(Ok(()), |bands| check::within("resize-bands", bands, 1..=limits::BANDS))?;
        check::product("resize-frames", &[self.resize_frames, self.resize_bands.unwrap_or(1)])
    }
}

impl<T: Real> Stage<T> for Resize {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        self.check()?;
        let bands = self.resize_bands.unwrap_or(clips.rows());
        check::size(bands.max(clips.rows()), self.resize_frames.saturating_mul(clips.len()))?;
        let mut axes = Axes::new(1.0 / self.resize_frames as f64);
        axes.frequencies_hz = clips
            .axes()
            .frequencies_hz
            .as_ref()
            .map(|hz| resample(hz, 1, bands, Filter::Triangle).data.into());
        clips
            .map(axes, |index| Ok(resize(clips.clip_slice(index), clips.rows(), (bands, self.resize_frames))))
    }
}

/// A column-major matrix of `rows` rows, resampled to another shape.
pub(super) fn resize<T: Real>(values: &[T], rows: usize, (bands, frames): (usize, usize)) -> DMatrix<T> {
    let in_time = resample(values, rows, frames, Filter::Triangle);
    if bands == rows {
        return in_time;
    }
    resample(in_time.transpose().as_slice(), frames, bands, Filter::Triangle).transpose()
}
