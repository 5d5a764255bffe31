//! Summaries of a clip over time, and their derivatives.

#[cfg(feature = "linalg")]
mod covariance;
mod locate;
mod moments;
mod order;

use crate::check;
use crate::clips::Clips;
use crate::error::{Error, Result};
use crate::parameters::Settings;
use crate::roles::Featurizer;
use crate::view::ClipsView;
use nalgebra::{DMatrix, DMatrixView};
use sonodict_kernels::Real;
use sonodict_kernels::parallel::*;
use std::cell::LazyCell;
use std::ops::Range;

/// One way to summarise the rows of a clip over time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Pooling {
    /// The mean, as in the first paper.
    Mean,
    /// The square root of the mean, with its sign. It evens out the spread of sparse codes.
    Root,
    /// The mean of the columns that are not silent: those whose summed magnitude is over a hundredth
    /// of the largest column's.
    Active,
    /// The standard deviation.
    Deviation,
    /// The mean absolute change from one column to the next.
    Flux,
    /// The largest value.
    Max,
    /// The quantiles at 5, 25, 50, 75 and 95 %, linearly interpolated.
    Quantiles,
    /// The upper triangle of the matrix logarithm of the rows' covariance, after a hundredth of the mean
    /// variance is added to the diagonal. It has `rows (rows + 1) / 2` entries, and needs the feature `linalg`.
    #[cfg(feature = "linalg")]
    Covariance,
    /// Every value, column after column. Clips must be of one length.
    Flatten,
}

impl Pooling {
    /// The number of features that a clip of this shape gives.
    pub fn features(self, rows: usize, frames: usize) -> usize {
        match self {
            Self::Quantiles => order::LEVELS.len() * rows,
            #[cfg(feature = "linalg")]
            Self::Covariance => rows * (rows + 1) / 2,
            Self::Flatten => rows * frames,
            _ => rows,
        }
    }
}

crate::parameters! {
    optional_serde;
    /// Pools each clip over time into one vector: the chosen summaries, one after another.
    ///
    /// ```
    /// # use sonodict_core::{DMatrix, Pool, Pooling};
    /// let pool = Pool::default().pooling(vec![Pooling::Mean, Pooling::Max]);
    /// assert_eq!(pool.forward(DMatrix::from_row_slice(1, 2, &[1.0, 3.0]).as_view())?, [2.0, 3.0]);
    /// # Ok::<(), sonodict_core::Error>(())
    /// ```
    pub struct Pool {
        /// The summaries.
        pooling: Vec<Pooling> = vec![Pooling::Mean],
    }
}
crate::saved_as_settings!(Pool, "pool", optional_serde);

impl Settings for Pool {
    fn check(&self) -> Result<()> {
        check::listed("pooling", &self.pooling, "name a summary, such as \"mean\"")
    }
}

/// A clip as contiguous columns.
#[derive(Clone, Copy)]
struct Frames<'a, T> {
    values: &'a [T],
    rows: usize,
}

impl<'a, T> Frames<'a, T> {
    fn count(&self) -> usize {
        self.values.len() / self.rows
    }

    fn iter(&self) -> std::slice::ChunksExact<'a, T> {
        self.values.chunks_exact(self.rows)
    }
}

impl Pool {
    /// The features of one clip.
    pub fn forward<T: Real>(&self, clip: DMatrixView<'_, T>) -> Result<Vec<T>> {
        let clip = ClipsView::single(clip, Default::default())?;
        self.pool(Frames { values: clip.as_slice(), rows: clip.rows() })
    }

    /// The gradient in `clip` of a loss whose gradient in the clip's features is `upstream`.
    pub fn backward<T: Real>(&self, clip: DMatrixView<'_, T>, mut upstream: &[T]) -> Result<DMatrix<T>> {
        let clip = ClipsView::single(clip, Default::default())?;
        let frames = Frames { values: clip.as_slice(), rows: clip.rows() };
        check::rows(upstream.len(), self.width(frames)?)?;
        let mut gradient = DMatrix::zeros(clip.rows(), clip.columns());
        for pooling in &self.pooling {
            let (own, rest) = upstream.split_at(pooling.features(frames.rows, frames.count()));
            let out = gradient.as_mut_slice();
            match pooling {
                Pooling::Mean => moments::mean_backward(&vec![true; frames.count()], own, out),
                Pooling::Active => moments::mean_backward(&moments::active(frames), own, out),
                Pooling::Root => moments::root_backward(frames, own, out),
                Pooling::Deviation => moments::deviation_backward(frames, own, out),
                Pooling::Flux => moments::flux_backward(frames, own, out),
                Pooling::Max => order::max_backward(frames, own, out),
                Pooling::Quantiles => order::quantiles_backward(frames, own, out),
                #[cfg(feature = "linalg")]
                Pooling::Covariance => covariance::backward(frames, own, out)?,
                Pooling::Flatten => out.iter_mut().zip(own).for_each(|(out, &upstream)| *out += upstream),
            }
            upstream = rest;
        }
        Ok(gradient)
    }

    fn width<T>(&self, frames: Frames<T>) -> Result<usize> {
        self.check()?;
        #[cfg(feature = "linalg")]
        if self.pooling.contains(&Pooling::Covariance) && frames.rows > covariance::MOST_ROWS {
            let problem = format!("the covariance of {} rows is too large", frames.rows);
            return Err(Error::setting(
                "pooling",
                problem,
                format!("keep to {} rows", covariance::MOST_ROWS),
            ));
        }
        Ok(self.pooling.iter().map(|pooling| pooling.features(frames.rows, frames.count())).sum())
    }

    fn pool<T: Real>(&self, frames: Frames<T>) -> Result<Vec<T>> {
        let mut features = Vec::with_capacity(self.width(frames)?);
        let summary = LazyCell::new(|| moments::Summary::of(frames));
        let is_summarised = self.pooling.contains(&Pooling::Deviation);
        for pooling in &self.pooling {
            features.extend(match pooling {
                Pooling::Mean if is_summarised => summary.means.clone(),
                Pooling::Max if is_summarised => summary.maxima.clone(),
                Pooling::Deviation => summary.deviations.clone(),
                Pooling::Mean => moments::mean(frames.rows, frames.iter()),
                Pooling::Max => order::max(frames),
                Pooling::Active => moments::active_mean(frames),
                Pooling::Root => moments::root(frames),
                Pooling::Flux => moments::flux(frames),
                Pooling::Quantiles => order::quantiles(frames),
                #[cfg(feature = "linalg")]
                Pooling::Covariance => covariance::forward(frames)?,
                Pooling::Flatten => frames.values.to_vec(),
            });
        }
        Ok(features)
    }
}

impl<T: Real> Featurizer<T> for Pool {
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        self.features_of_windows(clips, &clips.spans())
    }

    fn features_of_windows(&self, clips: &Clips<T>, windows: &[Range<usize>]) -> Result<DMatrix<T>> {
        check::windows(windows, clips.columns())?;
        let (rows, lengths) = (clips.rows(), || windows.iter().map(Range::len));
        if self.pooling.contains(&Pooling::Flatten) && lengths().min() != lengths().max() {
            let problem = "\"flatten\" needs clips of one length";
            return Err(Error::setting(
                "pooling",
                problem,
                "resize the clips first, or choose \"mean\" or \"max\"",
            ));
        }
        let pool = |window: &Range<usize>| {
            self.pool(Frames { values: &clips.as_slice()[window.start * rows..window.end * rows], rows })
        };
        let width =
            self.pooling.iter().map(|pooling| pooling.features(rows, lengths().max().unwrap_or(0))).sum();
        self.width(Frames { values: clips.as_slice(), rows })
            .and_then(|_| check::size(width, windows.len()))?;
        let pooled: Vec<_> = windows.par_iter().map(pool).collect::<Result<_>>()?;
        Ok(Clips::from_columns(DMatrix::from_vec(width, windows.len(), pooled.concat()))?.into_matrix())
    }

    fn locate_features(&self, clip: &Clips<T>, features: &[T], evidence: &[T]) -> Option<DMatrix<T>> {
        Some(self.locate_in(clip.as_slice(), clip.rows(), features, evidence))
    }
}
