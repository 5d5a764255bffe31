//! Lower resolutions of one spectrogram.

use sonodict_core::{Axes, Clips, DMatrix, Real, Result, Settings, Stage, check, limits};
use sonodict_kernels::vectorized;

sonodict_core::parameters! {
    optional_serde;
    /// Merges neighbouring frames and bands of a magnitude spectrogram into their root mean square, so that
    /// one pass of the front end serves several resolutions. The last frame and the top band take what
    /// is left over.
    ///
    /// ```
    /// # use sonodict_tfr::{Coarsen, DMatrix, Stage};
    /// let band = DMatrix::from_row_slice(1, 3, &[1.0f32, 7.0, 2.0]);
    /// assert_eq!(Coarsen::default().transform_matrix(band.as_view())?.as_slice(), [5.0, 2.0]);
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct Coarsen {
        /// The frames that become one.
        merge_frames: usize = 2,
        /// The bands that become one.
        merge_bands: usize = 1,
    }
}
sonodict_core::saved_as_settings!(Coarsen, "coarsen", optional_serde);

impl Settings for Coarsen {
    fn check(&self) -> Result<()> {
        check::within("merge-frames", self.merge_frames, 1..=1024)?;
        check::within("merge-bands", self.merge_bands, 1..=limits::BANDS)
    }
}

impl<T: Real> Stage<T> for Coarsen {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        self.check()?;
        let (bands, rows) = (clips.rows(), clips.rows().div_ceil(self.merge_bands));
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let mut axes = Axes::new(clips.axes().hop_seconds * self.merge_frames as f64);
        axes.frequencies_hz =
            clips.axes().frequencies_hz.as_ref().map(|hz| hz.chunks(self.merge_bands).map(mean).collect());
        clips.map(axes, |index| {
            let columns = clips.span(index).len().div_ceil(self.merge_frames);
            // Powers are summed in double precision, where no square of a single overflows or vanishes.
            let (mut values, mut powers) = (Vec::with_capacity(rows * columns), vec![0.0; bands]);
            vectorized!(|| for run in clips.clip_slice(index).chunks(bands * self.merge_frames) {
                let share = (bands as f64) / run.len() as f64;
                powers.fill(0.0);
                for frame in run.chunks_exact(bands) {
                    powers.iter_mut().zip(frame).for_each(|(power, x)| *power += share * x.as_f64().powi(2));
                }
                match self.merge_bands {
                    1 => values.extend(powers.iter().map(|power| T::of(power.sqrt()))),
                    count => values.extend(powers.chunks(count).map(|powers| T::of(mean(powers).sqrt()))),
                }
            });
            Ok(DMatrix::from_vec(rows, columns, values))
        })
    }

    fn receptive_field(&self) -> Option<usize> {
        Some(self.merge_frames)
    }
}
