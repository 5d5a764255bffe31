//! Averaging over slices of time.

use sonodict_core::{Clips, Real, Result, Settings, Stage, check};
use sonodict_kernels::combine_columns;
use std::ops::Range;

sonodict_core::parameters! {
    optional_serde;
    /// Cuts each clip into slices that do not overlap, and averages each over time, as in the first paper.
    ///
    /// A clip gets the whole number of slices nearest to its length, and at least one. They share its
    /// frames evenly, so none is lost and no slice is a stub.
    ///
    /// ```
    /// # use sonodict_tfr::{Axes, Clips, DMatrix, Slice, Stage};
    /// let thirty_seconds = Clips::single(DMatrix::<f32>::zeros(60, 500), Axes::new(0.06))?;
    /// assert_eq!(Slice::default().transform(&thirty_seconds)?.columns(), 15);
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct Slice {
        /// The length of a slice.
        slice_seconds: f64 = 2.0,
    }
}
sonodict_core::saved_as_settings!(Slice, "slice", optional_serde);

impl Settings for Slice {
    fn check(&self) -> Result<()> {
        check::positive("slice-seconds", self.slice_seconds)
    }
}

impl<T: Real> Stage<T> for Slice {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        self.check()?;
        let (rows, mut axes) = (clips.rows(), clips.axes().clone());
        axes.hop_seconds = self.slice_seconds.max(axes.hop_seconds);
        let slice_frames = axes.hop_seconds / clips.axes().hop_seconds;
        let mean = |span: Range<usize>| span.clone().map(move |frame| (frame, 1.0 / span.len() as f64));
        clips.map(axes, |index| {
            let spans = slice_spans(clips.span(index).len(), slice_frames);
            Ok(combine_columns(clips.clip_slice(index), rows, spans.map(mean)))
        })
    }
}

/// The frames of each slice of a clip, for slices of about `slice_frames`, which is at least one.
pub(crate) fn slice_spans(frames: usize, slice_frames: f64) -> impl ExactSizeIterator<Item = Range<usize>> {
    let slices = ((frames as f64 / slice_frames).round() as usize).max(1);
    let edge = move |slice: usize| (slice as u64 * frames as u64 / slices as u64) as usize;
    (0..slices).map(move |slice| edge(slice)..edge(slice + 1))
}
