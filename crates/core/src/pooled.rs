//! A stage whose output runs along time, as a featurizer.

use crate::clips::Clips;
use crate::context::Context;
use crate::dictionary::Dictionary;
use crate::error::Result;
use crate::fit::{Fit, Fitted};
use crate::parameters::Settings;
use crate::pooling::{Pool, Pooling};
use crate::roles::{Featurizer, Stage};
use crate::save::Save;
use crate::source::Source;
#[cfg(feature = "serde")]
use crate::{save::Restore, state::State};
use nalgebra::DMatrix;
use sonodict_kernels::Real;
use std::ops::Range;
use std::sync::LazyLock;

/// Makes a [`Stage`] a [`Featurizer`] too: a clip's features are the mean of its output over time.
///
/// ```
/// # use sonodict_core::*;
/// struct Square;
/// impl Save for Square {}
/// impl Stage<f32> for Square {
///     fn transform(&self, clips: &Clips) -> Result<Clips> {
///         clips.with_columns(clips.matrix().map(|value| value * value))
///     }
/// }
/// impl PoolsByMean for Square {}
///
/// let clip = Clips::single(DMatrix::from_row_slice(1, 2, &[1.0, 3.0]), Axes::default())?;
/// assert_eq!(Square.features(&clip)?[0], 5.0);
/// assert_eq!(Pooled::new(Square, [Pooling::Max]).features(&clip)?[0], 9.0);
/// # Ok::<(), Error>(())
/// ```
pub trait PoolsByMean {}

static MEAN: LazyLock<Pool> = LazyLock::new(Pool::default);

/// A stage, or the learner of one, with the pooling of your choice in place of the mean.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pooled<S> {
    /// The stage or its learner.
    pub inner: S,
    /// The summaries of the stage's output over time.
    pub pool: Pool,
}

impl<S> Pooled<S> {
    /// Pools the output of `inner` by each of `pooling`, one after another.
    pub fn new(inner: S, pooling: impl Into<Vec<Pooling>>) -> Self {
        Self { inner, pool: Pool::default().pooling(pooling.into()) }
    }
}

impl<T: Real, L: Fit<T, Model: Stage<T>>> Fit<T> for Pooled<L> {
    type Model = Pooled<L::Model>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        self.pool.check()?;
        Ok(self.inner.fit(data, ctx)?.map(|inner| Pooled { inner, pool: self.pool.clone() }))
    }

    fn uses_labels(&self) -> bool {
        self.inner.uses_labels()
    }
}

impl<T: Real, S: Stage<T> + PoolsByMean> Featurizer<T> for S {
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        features(self, &MEAN, clips)
    }

    fn features_of_windows(&self, clip: &Clips<T>, windows: &[Range<usize>]) -> Result<DMatrix<T>> {
        features_of_windows(self, &MEAN, clip, windows)
    }

    fn pooled_stage(&self) -> Option<(&dyn Stage<T>, &Pool)> {
        Some((self, &MEAN))
    }
}

impl<T: Real, S: Stage<T>> Featurizer<T> for Pooled<S> {
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        features(&self.inner, &self.pool, clips)
    }

    fn features_of_windows(&self, clip: &Clips<T>, windows: &[Range<usize>]) -> Result<DMatrix<T>> {
        features_of_windows(&self.inner, &self.pool, clip, windows)
    }

    fn pooled_stage(&self) -> Option<(&dyn Stage<T>, &Pool)> {
        Some((&self.inner, &self.pool))
    }
}

/// Takes a few clips at a time, since the stage's output for all may be far larger than they are.
fn features<T: Real>(stage: &dyn Stage<T>, pool: &Pool, clips: &Clips<T>) -> Result<DMatrix<T>> {
    let (mut values, mut rows) = (Vec::new(), 0);
    (clips as &dyn Source<T>).for_each_batch(|indices, batch| {
        let pooled = pool.features(&stage.transform(batch)?)?;
        if indices[0] > 0 {
            crate::check::rows(pooled.nrows(), rows)?;
        }
        rows = pooled.nrows();
        values.extend_from_slice(pooled.as_slice());
        Ok(())
    })?;
    Ok(DMatrix::from_vec(rows, clips.len(), values))
}

fn features_of_windows<T: Real>(
    stage: &dyn Stage<T>,
    pool: &Pool,
    clip: &Clips<T>,
    windows: &[Range<usize>],
) -> Result<DMatrix<T>> {
    if stage.receptive_field().is_none() {
        return features(stage, pool, &clip.windows(windows)?);
    }
    crate::check::windows(windows, clip.columns())?;
    let output = stage.transform(clip)?;
    pool.features_of_windows(&output, &output.windows_at(clip.axes(), windows))
}

impl<T: Real, S: Dictionary<T>> Dictionary<T> for Pooled<S> {
    fn atoms(&self) -> DMatrix<T> {
        self.inner.atoms()
    }

    fn patches(&self) -> Option<Vec<DMatrix<T>>> {
        self.inner.patches()
    }
}

/// The state of a stage and its pooling.
#[cfg(feature = "serde")]
pub(crate) fn save(stage: &dyn Save, pool: &Pool) -> Result<State> {
    Ok(State::new(KIND).with("settings", pool).with_part(stage.save()?))
}

#[cfg(feature = "serde")]
pub(crate) const KIND: &str = "pooled";

impl<S: Save> Save for Pooled<S> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        save(&self.inner, &self.pool)
    }
}

#[cfg(feature = "serde")]
impl<S: Restore> Restore for Pooled<S> {
    const KIND: &str = KIND;

    fn restore(state: &State) -> Result<Self> {
        Ok(Self { inner: S::restore(state.part(0)?)?, pool: state.get("settings")? })
    }
}
