//! Pooling that keeps the order of events.

use sonodict_core::{Clips, DMatrix, Featurizer, Pool, Pooling, Real, Result, Settings, check};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{apportion, combine_columns, excess};
use std::ops::Range;

sonodict_core::parameters! {
    optional_serde;
    /// Pools each clip into the means of consecutive segments, earliest first, followed by summaries of the
    /// whole clip. It tells a rise from a fall, and a word from its reverse, which [`Pool`] cannot.
    ///
    /// Segments stretch with the clip. Each is a triangular window that reaches to the middle of its
    /// neighbours, so an event that comes a little late changes the features only a little. One segment
    /// is the plain mean.
    ///
    /// ```
    /// # use sonodict_tfr::{Clips, DMatrix, Featurizer, Segments};
    /// let rise = Clips::single(DMatrix::from_row_slice(1, 2, &[1.0f32, 3.0]), Default::default())?;
    /// assert_eq!(Segments::default().segments(2).features(&rise)?.as_slice(), [1.0, 3.0]);
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct Segments {
        /// The number of segments.
        segments: usize = 3,
        /// The summaries of the whole clip.
        pooling: Vec<Pooling> = Vec::new(),
    }
}
sonodict_core::saved_as_settings!(Segments, "segments", optional_serde);

impl Settings for Segments {
    fn check(&self) -> Result<()> {
        check::within("segments", self.segments, 1..=256)
    }
}

impl<T: Real> Featurizer<T> for Segments {
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        self.features_of_windows(clips, &clips.spans())
    }

    fn features_of_windows(&self, clips: &Clips<T>, windows: &[Range<usize>]) -> Result<DMatrix<T>> {
        self.check()?;
        check::size(clips.rows() * self.segments, windows.len())?;
        let pool = |pooling| Pool::default().pooling(pooling).features_of_windows(clips, windows);
        if self.segments == 1 {
            return pool([&[Pooling::Mean], &self.pooling[..]].concat());
        }
        let whole = if self.pooling.is_empty() {
            DMatrix::zeros(0, windows.len())
        } else {
            pool(self.pooling.clone())?
        };
        let (means, rows) = (clips.rows() * self.segments, clips.rows() * self.segments + whole.nrows());
        let mut features = vec![T::zero(); rows * windows.len()];
        features.par_chunks_mut(rows).zip(windows).enumerate().for_each(|(index, (features, window))| {
            let frames = &clips.as_slice()[window.start * clips.rows()..window.end * clips.rows()];
            let weights = self.windows::<T>(window.len());
            let terms = weights.as_slice().chunks_exact(window.len()).map(|segment| {
                segment.iter().map(|weight| weight.as_f64()).enumerate().filter(|term| term.1 != 0.0)
            });
            features[..means].copy_from_slice(combine_columns(frames, clips.rows(), terms).as_slice());
            features[means..].copy_from_slice(&whole.as_slice()[index * whole.nrows()..][..whole.nrows()]);
        });
        Ok(DMatrix::from_vec(rows, windows.len(), features))
    }

    fn locate_features(&self, clip: &Clips<T>, features: &[T], evidence: &[T]) -> Option<DMatrix<T>> {
        let (rows, means) = (clip.rows(), clip.rows() * self.segments);
        let pool = Pool::default().pooling(self.pooling.clone());
        let mut located = pool.locate_in(clip.as_slice(), rows, &features[means..], &evidence[means..]);
        let windows: DMatrix<T> = self.windows(clip.columns());
        for (window, evidence) in
            windows.as_slice().chunks_exact(clip.columns()).zip(evidence.chunks_exact(rows))
        {
            let mut weights = excess(clip.as_slice());
            for (column, &height) in weights.chunks_exact_mut(rows).zip(window) {
                column.iter_mut().for_each(|weight| *weight *= height);
            }
            apportion(evidence, &weights, located.as_mut_slice());
        }
        Some(located)
    }
}

impl Segments {
    /// Frames x segments, with columns that sum to one.
    fn windows<T: Real>(&self, frames: usize) -> DMatrix<T> {
        let count = self.segments as f64;
        // With fewer frames than segments, the windows widen so that none falls between frames.
        let reach = (count / frames as f64).max(1.0);
        let mut windows = DMatrix::from_fn(frames, self.segments, |frame, segment| {
            let place = ((frame as f64 + 0.5) / frames as f64 * count - 0.5).clamp(0.0, count - 1.0);
            (reach - (place - segment as f64).abs()).max(0.0)
        });
        windows.column_iter_mut().for_each(|mut window| window /= window.sum());
        windows.map(T::of)
    }
}
