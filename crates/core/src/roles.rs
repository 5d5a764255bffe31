//! The three roles of a fitted value.

use crate::clips::{Axes, Clips};
use crate::dictionary::Dictionary;
use crate::error::Result;
use crate::pooling::Pool;
use crate::save::Save;
use crate::view::ClipsView;
use nalgebra::{DMatrix, DMatrixView};
use sonodict_kernels::Real;
use std::any::Any;
use std::ops::Range;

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
pub trait Stage<T: Real>: Any + Save + Send + Sync {
    /// Transforms each clip.
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>>;

    /// Transforms a plain matrix as one clip with the default [`Axes`].
    fn transform_matrix(&self, matrix: DMatrixView<'_, T>) -> Result<DMatrix<T>> {
        Ok(self.transform(&*ClipsView::single(matrix, Axes::default())?)?.into_matrix())
    }

    /// The stage's atoms, if its output rows are their activations.
    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        None
    }

    /// How many adjacent input columns decide an output column, or `None` if any may. The clip's peak may matter too.
    ///
    /// With a receptive field, overlapping windows of a recording whose peaks are alike share one pass through the stage.
    fn receptive_field(&self) -> Option<usize> {
        None
    }

    /// Explains the stage: shares the `evidence` for a class in each cell of its `output` among the cells of the one
    /// `clip` that gave it, or of a coarser grid over that clip. With `None`, the evidence follows the stage's atoms,
    /// or else the shapes of its input and output.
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
pub trait Featurizer<T: Real>: Any + Save + Send + Sync {
    /// Features x clips.
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>>;

    /// Features x windows, for ranges of the columns of `clip`. Override it if overlapping windows can share work.
    fn features_of_windows(&self, clip: &Clips<T>, windows: &[Range<usize>]) -> Result<DMatrix<T>> {
        self.features(&clip.windows(windows)?)
    }

    /// The two halves of a featurizer that pools the output of a stage.
    fn pooled_stage(&self) -> Option<(&dyn Stage<T>, &Pool)> {
        None
    }

    /// The atoms behind the features, if there are any.
    fn feature_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        self.pooled_stage()?.0.as_dictionary()
    }

    /// Explains the features of one `clip`, as [`Stage::locate`] does a stage's output.
    fn locate_features(&self, _clip: &Clips<T>, _features: &[T], _evidence: &[T]) -> Option<DMatrix<T>> {
        None
    }
}

/// Maps vectors to class probabilities.
///
/// Its settings are fitted on a [`Source`](crate::Source) in which every column carries its clip's label. With one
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
pub trait Classifier<T: Real>: Any + Save + Send + Sync {
    /// Classes x vectors, from features x vectors. Each column sums to one.
    fn probabilities(&self, vectors: DMatrixView<'_, T>) -> Result<DMatrix<T>>;

    /// Classes x clips. By default, the mean of the probabilities of a clip's columns; a model that
    /// adds up the evidence of frames overrides it.
    fn clip_probabilities(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        let by_column = clips.with_columns(self.probabilities(clips.matrix())?)?;
        Pool::default().features(&by_column)
    }

    /// The most probable class of each vector.
    fn predict(&self, vectors: DMatrixView<'_, T>) -> Result<Vec<usize>> {
        Ok(most_probable_of_columns(&self.probabilities(vectors)?))
    }

    /// The most probable class of each clip.
    fn predict_clips(&self, clips: &Clips<T>) -> Result<Vec<usize>> {
        Ok(most_probable_of_columns(&self.clip_probabilities(clips)?))
    }

    /// Features x vectors: the gradient of `sum over classes of contrast * ln(probability)`, for a `contrast` that adds
    /// up to zero. With `None`, explanations take finite differences.
    fn gradient(&self, _vectors: DMatrixView<'_, T>, _contrast: &[T]) -> Result<Option<DMatrix<T>>> {
        Ok(None)
    }
}

/// The index of the largest probability; the first, in a tie.
pub fn most_probable<T: Real>(probabilities: &[T]) -> usize {
    (0..probabilities.len())
        .fold(0, |best, class| if probabilities[class] > probabilities[best] { class } else { best })
}

fn most_probable_of_columns<T: Real>(probabilities: &DMatrix<T>) -> Vec<usize> {
    probabilities.column_iter().map(|column| most_probable(column.as_slice())).collect()
}
