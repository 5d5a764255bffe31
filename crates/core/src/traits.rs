use crate::kernels::copied;
use crate::{Axes, Clips, Context, DMatrix, DMatrixView, Real, Result, Save, Source};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Settings that can be fitted to clips. The fitted value is another type, so an unfitted model
/// cannot be called.
///
/// ```
/// # use sonodict_core::*;
/// struct MeanLevel;
/// impl Fit<f32> for MeanLevel {
///     type Model = f32;
///     fn fit(&self, data: &dyn Source<f32>, _: &Context) -> Result<Fitted<f32>> {
///         Ok(Fitted::new(data.read_all()?.matrix().mean(), Trace::default()))
///     }
/// }
/// let clips = Clips::from_columns(DMatrix::from_element(2, 3, 0.5))?;
/// assert_eq!(MeanLevel.fit(&clips, &Context::default())?.model, 0.5);
/// # Ok::<(), Error>(())
/// ```
pub trait Fit<T: Real>: Send + Sync {
    /// The fitted value.
    type Model;

    /// Checks the settings and learns from `data`.
    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>>;

    /// Whether fitting reads labels. Calibration refits only the steps that do.
    fn uses_labels(&self) -> bool {
        true
    }
}

/// A fitted value and the record of its training.
///
/// ```
/// # use sonodict_core::{Fitted, Trace};
/// let Fitted { model, trace, .. } = Fitted::new("a model", Trace::new(vec![2.0, 1.0], true));
/// assert!(trace.converged);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fitted<M> {
    /// The fitted value.
    pub model: M,
    /// How the objective fell.
    pub trace: Trace,
}

impl<M> Fitted<M> {
    /// Pairs a fitted value with its trace.
    pub fn new(model: M, trace: Trace) -> Self {
        Self { model, trace }
    }
}

/// The objective after each iteration of a fit. A direct method has the default, empty trace.
///
/// ```
/// # use sonodict_core::Trace;
/// assert_eq!(Trace::new(vec![2.0, 1.0], false).objective.last(), Some(&1.0));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trace {
    /// The value that was minimised, by iteration.
    pub objective: Vec<f64>,
    /// Whether the fit met its tolerance before its last allowed iteration.
    pub converged: bool,
}

impl Trace {
    /// A trace of the given objective values.
    pub fn new(objective: Vec<f64>, converged: bool) -> Self {
        Self { objective, converged }
    }
}

impl Default for Trace {
    fn default() -> Self {
        Self::new(Vec::new(), true)
    }
}

/// Maps clips to as many clips. A clip's result never depends on the others in its batch.
///
/// ```
/// # use sonodict_core::*;
/// struct Square;
/// impl Save for Square {}
/// impl Stage<f32> for Square {
///     fn transform(&self, clips: &Clips) -> Result<Clips> {
///         clips.map(clips.axes().clone(), |index| Ok(clips.clip(index).map(|x| x * x)))
///     }
/// }
/// assert_eq!(Square.transform_matrix(DMatrix::from_element(1, 1, 3.0).as_view())?[0], 9.0);
/// # Ok::<(), Error>(())
/// ```
pub trait Stage<T: Real>: Save + Send + Sync {
    /// Transforms each clip.
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>>;

    /// Transforms a plain matrix as one clip with the default [`Axes`].
    fn transform_matrix(&self, matrix: DMatrixView<'_, T>) -> Result<DMatrix<T>> {
        Ok(self.transform(&Clips::single(copied(matrix), Axes::default())?)?.into_matrix())
    }

    /// The dictionary of a stage whose output rows are activations: input rows x atoms. An atom of
    /// several frames has them stacked, earliest first.
    fn atoms(&self) -> Option<DMatrix<T>> {
        None
    }

    /// Whether a stretch of the output is what that stretch of the input gives alone, but for its edges, if it
    /// holds the clip's peak. Overlapping windows can then share one pass through the stage.
    #[doc(hidden)]
    fn is_local(&self) -> bool {
        false
    }

    /// The atoms, each bands x frames, of a stage that looks for them at every frequency. Output row `i` belongs
    /// to patch `i % patches`.
    #[doc(hidden)]
    fn patches(&self) -> Option<Vec<DMatrix<T>>> {
        None
    }

    /// Passes the evidence in the stage's output for one clip back to that clip, or to a coarser grid over it. A
    /// stage with no rule of its own is judged by its atoms and its shapes.
    #[doc(hidden)]
    fn locate(&self, _clip: &Clips<T>, _output: &Clips<T>, _evidence: &DMatrix<T>) -> Option<DMatrix<T>> {
        None
    }
}

/// Maps each clip to one vector of a fixed length, whatever else is in its batch.
///
/// ```
/// # use sonodict_core::*;
/// struct Peak;
/// impl Save for Peak {}
/// impl Featurizer<f32> for Peak {
///     fn features(&self, clips: &Clips) -> Result<DMatrix<f32>> {
///         Ok(DMatrix::from_fn(1, clips.len(), |_, index| clips.clip(index).max()))
///     }
/// }
/// assert_eq!(Peak.features(&Clips::from_columns(DMatrix::identity(3, 1))?)?[0], 1.0);
/// # Ok::<(), Error>(())
/// ```
pub trait Featurizer<T: Real>: Save + Send + Sync {
    /// Features x clips.
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>>;

    /// Features x windows, for ranges of the columns of `clips`.
    #[doc(hidden)]
    fn features_of_windows(&self, clips: &Clips<T>, windows: &[Range<usize>]) -> Result<DMatrix<T>> {
        self.features(&clips.windows(windows))
    }

    /// The spectral dictionary behind the features, if there is one: input rows x atoms.
    fn atoms(&self) -> Option<DMatrix<T>> {
        None
    }

    /// The temporal dictionary, if the features are a flattened matrix of atoms x time atoms: frames x
    /// time atoms.
    fn time_atoms(&self) -> Option<DMatrix<T>> {
        None
    }

    /// As [`Stage::locate`], for the evidence of each of one clip's features.
    #[doc(hidden)]
    fn locate(&self, _clip: &Clips<T>, _features: &[T], _evidence: &[T]) -> Option<DMatrix<T>> {
        None
    }
}

/// Maps vectors to class probabilities.
///
/// Its settings are fitted on a [`Source`] in which every column carries its clip's label. With one
/// column a clip it classifies clips; with more it classifies slices or frames.
///
/// ```
/// # use sonodict_core::*;
/// struct Coin;
/// impl Save for Coin {}
/// impl Classifier<f32> for Coin {
///     fn probabilities(&self, vectors: DMatrixView<f32>) -> Result<DMatrix<f32>> {
///         Ok(DMatrix::from_element(2, vectors.ncols(), 0.5))
///     }
/// }
/// assert_eq!(Coin.clip_probabilities(conformance::sample(4, 3, 2).clips())?.shape(), (2, 3));
/// # Ok::<(), Error>(())
/// ```
pub trait Classifier<T: Real>: Save + Send + Sync {
    /// Classes x vectors, from features x vectors. Each column sums to one.
    fn probabilities(&self, vectors: DMatrixView<'_, T>) -> Result<DMatrix<T>>;

    /// Classes x clips. By default, the mean of the probabilities of a clip's columns; a model that
    /// adds up the evidence of frames overrides it.
    fn clip_probabilities(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        let by_column = clips.with_columns(self.probabilities(clips.matrix())?)?;
        crate::Pool::default().features(&by_column)
    }

    /// Features x vectors: the gradient of the log probabilities, summed under `contrast`, which adds up to zero.
    #[doc(hidden)]
    fn slopes(&self, _vectors: DMatrixView<'_, T>, _contrast: &[T]) -> Result<Option<DMatrix<T>>> {
        Ok(None)
    }
}
