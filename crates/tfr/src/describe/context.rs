//! Giving each column the frames around it.

use sonodict_core::{Clips, DMatrix, Real, Result, Settings, Stage, check};

sonodict_core::parameters! {
    optional_serde;
    /// Stacks runs of frames into columns, earliest first, so that any dictionary learns time-frequency
    /// atoms. A clip's last frame is repeated to fill its last patches.
    ///
    /// ```
    /// # use sonodict_tfr::{DMatrix, Patches, Stage};
    /// let band = DMatrix::from_row_slice(1, 3, &[1.0f32, 2.0, 3.0]);
    /// let patches = Patches::default().patch_frames(2).stride_frames(2).transform_matrix(band.as_view())?;
    /// assert_eq!(patches.as_slice(), [1.0, 2.0, 3.0, 3.0]);
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct Patches {
        /// The length of a patch.
        patch_frames: usize = 4,
        /// The step from one patch to the next.
        stride_frames: usize = 2,
    }
}
sonodict_core::saved_as_settings!(Patches, "patches", optional_serde);

impl Settings for Patches {
    fn check(&self) -> Result<()> {
        check::within("patch-frames", self.patch_frames, 1..=1024)?;
        check::within("stride-frames", self.stride_frames, 1..=1024)
    }
}

impl<T: Real> Stage<T> for Patches {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        self.check()?;
        let (rows, height) = (clips.rows(), clips.rows() * self.patch_frames);
        check::size(height, clips.columns() / self.stride_frames + clips.len())?;
        clips.map(clips.axes().stacked(self.patch_frames, self.stride_frames), |index| {
            let (clip, frames) = (clips.clip_slice(index), clips.span(index).len());
            let mut values = Vec::with_capacity(height * frames.div_ceil(self.stride_frames));
            for first in (0..frames).step_by(self.stride_frames) {
                for frame in first..first + self.patch_frames {
                    values.extend_from_slice(&clip[frame.min(frames - 1) * rows..][..rows]);
                }
            }
            Ok(DMatrix::from_vec(height, values.len() / height, values))
        })
    }
}

sonodict_core::parameters! {
    optional_serde;
    /// Stacks moving averages of several lengths, so that each column shows a moment and its background.
    /// Each is centred on its frame, and is cut short at the clip's ends.
    ///
    /// ```
    /// # use sonodict_tfr::{DMatrix, Stage, TimeScales};
    /// let scales = TimeScales::default().scales_seconds(vec![0.06, 10.0]);
    /// let stacked = scales.transform_matrix(DMatrix::from_row_slice(1, 2, &[1.0f32, 3.0]).as_view())?;
    /// assert_eq!(stacked.as_slice(), [1.0, 2.0, 3.0, 2.0]);
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct TimeScales {
        /// The length of each average.
        scales_seconds: Vec<f64> = vec![0.06, 0.25, 1.0],
    }
}
sonodict_core::saved_as_settings!(TimeScales, "time-scales", optional_serde);

impl Settings for TimeScales {
    fn check(&self) -> Result<()> {
        check::listed("scales-seconds", &self.scales_seconds, "give a length, such as 0.25")?;
        self.scales_seconds.iter().try_for_each(|&seconds| check::positive("scales-seconds", seconds))
    }
}

impl<T: Real> Stage<T> for TimeScales {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        self.check()?;
        let (rows, height) = (clips.rows(), clips.rows() * self.scales_seconds.len());
        check::size(height, clips.columns())?;
        clips.map(clips.axes().stacked(self.scales_seconds.len(), 1), |index| {
            let frames = clips.span(index).len();
            // Differences of running totals cost the same at every scale, and are never negative unless
            // the input is.
            let mut totals = vec![0.0; rows];
            for (at, value) in clips.clip_slice(index).iter().enumerate() {
                totals.push(totals[at] + value.as_f64());
            }
            let mut values = Vec::with_capacity(height * frames);
            for frame in 0..frames {
                for width in self.scales_seconds.iter().map(|&seconds| clips.axes().frames(seconds)) {
                    let (first, end) =
                        (frame.saturating_sub(width / 2), frames.min(frame + width.div_ceil(2)));
                    let ends = totals[first * rows..][..rows].iter().zip(&totals[end * rows..]);
                    values.extend(ends.map(|(before, after)| T::of((after - before) / (end - first) as f64)));
                }
            }
            Ok(DMatrix::from_vec(height, frames, values))
        })
    }
}
