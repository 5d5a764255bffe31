use crate::check;
use crate::clips::Clips;
use crate::error::{Error, Result};
use crate::roles::Stage;
use crate::statistics::Statistics;
use crate::targets::Targets;
use crate::trainer::Trainer;
use crate::view::{ClipsView, CowMatrix};
use sonodict_kernels::Real;
use std::borrow::Cow;
use std::sync::Arc;

/// Clips that can be read in batches, in any order and more than once. They need not fit in memory.
///
/// [`Clips`] is the simplest source, and [`Labelled`] adds targets to any.
///
/// ```
/// # use sonodict_core::{Clips, DMatrix, Result, Source};
/// # use std::borrow::Cow;
/// struct Ramps;
/// impl Source<f32> for Ramps {
///     fn len(&self) -> usize { 1_000_000 }
///     fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips>> {
///         let ramps = DMatrix::from_fn(8, indices.len(), |row, clip| (row * indices[clip]) as f32);
///         Clips::from_columns(ramps).map(Cow::Owned)
///     }
/// }
/// assert_eq!(Ramps.read(&[3])?.clip(0)[2], 6.0);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
pub trait Source<T: Real>: Send + Sync {
    /// The number of clips.
    fn len(&self) -> usize;

    /// The clips at `indices`, in that order.
    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>>;

    /// The labels and groups, if there are any.
    fn targets(&self) -> Option<&Targets> {
        None
    }

    /// Whether there is no clip.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every clip at once, for learners that need them all in memory.
    fn read_all(&self) -> Result<Cow<'_, Clips<T>>> {
        self.read(&(0..self.len()).collect::<Vec<_>>())
    }

    /// The statistics of the clips at `indices`, which `trainer` knows as `ids`.
    ///
    /// A source whose clips live on other machines overrides this to send the trainer to them.
    fn statistics(&self, trainer: &dyn Trainer<T>, indices: &[usize], ids: &[usize]) -> Result<Statistics> {
        trainer.statistics(ids, &*self.read(indices)?)
    }

    /// All clips after `stages`, from a source that applies them where its clips live.
    ///
    /// With the default, `None`, a pipeline reads the clips and applies the stages itself.
    fn transformed(&self, _stages: &[Arc<dyn Stage<T>>]) -> Result<Option<Arc<dyn Source<T>>>> {
        Ok(None)
    }

    /// The clips at `indices` after `stage`, which a source on other machines applies before it sends them.
    fn read_through(&self, indices: &[usize], stage: &dyn Stage<T>) -> Result<Clips<T>> {
        stage.transform(&*self.read(indices)?)
    }
}

impl<T: Real> dyn Source<T> + '_ {
    /// Visits all clips in order, a few at a time. `visit` also gets their indices.
    pub fn for_each_batch(&self, mut visit: impl FnMut(&[usize], &Clips<T>) -> Result<()>) -> Result<()> {
        const BATCH_VALUES: usize = 1 << 20;
        let (mut start, mut count) = (0, 4);
        while start < self.len() {
            let indices: Vec<usize> = (start..self.len().min(start + count)).collect();
            let clips = self.read(&indices)?;
            visit(&indices, &clips)?;
            start += count;
            // Growth is gradual, because the first clips may be much shorter than the rest.
            count = (BATCH_VALUES * indices.len() / clips.as_slice().len().max(1)).clamp(1, 4 * count);
        }
        Ok(())
    }

    /// The targets, for a learner that needs clips of two classes or more.
    pub fn require_targets(&self) -> Result<&Targets> {
        let targets = self.targets().ok_or_else(|| {
            Error::data("the clips have no labels", "wrap them in `Labelled` to fit a supervised method")
        })?;
        check::one_for_each_clip("labels", targets.labels().len(), self.len())?;
        if targets.counts().iter().filter(|&&count| count > 0).count() < 2 {
            return Err(Error::data("the training clips hold a single class", "add clips of a second class"));
        }
        Ok(targets)
    }
}

impl<T: Real> Source<T> for Clips<T> {
    fn len(&self) -> usize {
        Clips::len(self)
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        if indices.iter().copied().eq(0..self.len()) {
            return Ok(Cow::Borrowed(self));
        }
        self.select(indices).map(Cow::Owned)
    }
}

impl<T: Real> Source<T> for ClipsView<'_, T> {
    fn len(&self) -> usize {
        Clips::len(self)
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        Clips::read(self, indices)
    }
}

/// A source with targets.
#[derive(Clone, Debug)]
pub struct Labelled<S> {
    clips: S,
    targets: Targets,
}

impl<S> Labelled<S> {
    /// Pairs each clip with its target.
    pub fn new<T: Real>(clips: S, targets: Targets) -> Result<Self>
    where
        S: Source<T>,
    {
        check::one_for_each_clip("labels", targets.labels().len(), clips.len())?;
        Ok(Self { clips, targets })
    }

    /// The clips without their targets.
    pub fn clips(&self) -> &S {
        &self.clips
    }
}

impl<'a, T: Real> Labelled<ClipsView<'a, T>> {
    /// A clip for each column of `vectors`, which may be borrowed, with its label. Classes count from 0.
    pub fn from_columns(vectors: impl Into<CowMatrix<'a, T>>, labels: &[usize]) -> Result<Self> {
        let classes = labels.iter().max().map_or(0, |last| last.saturating_add(1));
        Self::new(ClipsView::from_columns(vectors)?, Targets::new(labels.to_vec(), classes)?)
    }
}

impl<T: Real, S: Source<T>> Source<T> for Labelled<S> {
    fn len(&self) -> usize {
        self.clips.len()
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        self.clips.read(indices)
    }

    fn targets(&self) -> Option<&Targets> {
        Some(&self.targets)
    }

    fn statistics(&self, trainer: &dyn Trainer<T>, indices: &[usize], ids: &[usize]) -> Result<Statistics> {
        self.clips.statistics(trainer, indices, ids)
    }

    fn transformed(&self, stages: &[Arc<dyn Stage<T>>]) -> Result<Option<Arc<dyn Source<T>>>> {
        self.clips.transformed(stages)
    }

    fn read_through(&self, indices: &[usize], stage: &dyn Stage<T>) -> Result<Clips<T>> {
        self.clips.read_through(indices, stage)
    }
}

/// Some clips of another source, such as one side of a split. Nothing is copied until it is read.
///
/// ```
/// # use sonodict_core::{Clips, DMatrix, Source, Subset};
/// let all = Clips::from_columns(DMatrix::<f32>::identity(3, 3))?;
/// assert_eq!(Subset::new(&all, vec![2])?.read(&[0])?.as_slice(), [0.0, 0.0, 1.0]);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
pub struct Subset<'a, T = f32> {
    whole: &'a dyn Source<T>,
    indices: Vec<usize>,
    targets: Option<Targets>,
}

impl<'a, T: Real> Subset<'a, T> {
    /// The clips of `whole` at `indices`, with their targets.
    pub fn new(whole: &'a dyn Source<T>, indices: Vec<usize>) -> Result<Self> {
        check::indices(&indices, whole.len())?;
        let targets = whole.targets().map(|targets| targets.select(&indices)).transpose()?;
        Ok(Self { whole, indices, targets })
    }

    fn in_whole(&self, indices: &[usize]) -> Result<Vec<usize>> {
        check::indices(indices, self.indices.len())?;
        Ok(indices.iter().map(|&index| self.indices[index]).collect())
    }
}

impl<T: Real> Source<T> for Subset<'_, T> {
    fn len(&self) -> usize {
        self.indices.len()
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        self.whole.read(&self.in_whole(indices)?)
    }

    fn targets(&self) -> Option<&Targets> {
        self.targets.as_ref()
    }

    fn statistics(&self, trainer: &dyn Trainer<T>, indices: &[usize], ids: &[usize]) -> Result<Statistics> {
        self.whole.statistics(trainer, &self.in_whole(indices)?, ids)
    }

    fn read_through(&self, indices: &[usize], stage: &dyn Stage<T>) -> Result<Clips<T>> {
        self.whole.read_through(&self.in_whole(indices)?, stage)
    }
}
