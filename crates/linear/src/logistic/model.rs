//! A softmax of linear scores.

use crate::tiles::ABSENT;
use sonodict_core::{Classifier, DMatrix, DMatrixView, Error, Real, Result, check};
use sonodict_kernels::{product, softmax_columns, view};

/// A fitted [`Logistic`](crate::Logistic) or [`Discriminant`](crate::Discriminant): the probabilities of `x` are `softmax(weights x + intercepts)`.
#[derive(Clone, Debug, PartialEq)]
pub struct LogisticModel<T = f32> {
    pub(super) weights: DMatrix<T>,
    pub(super) intercepts: Vec<T>,
}

impl<T: Real> LogisticModel<T> {
    /// The model that finds all classes equally likely.
    pub(super) fn zeros(classes: usize, features: usize) -> Result<Self> {
        check::size(crate::tiles::padded(classes), features)?;
        Ok(Self { weights: DMatrix::zeros(classes, features), intercepts: vec![T::zero(); classes] })
    }

    /// The model with these weights, classes x features, and an intercept for each class.
    pub fn new(weights: DMatrix<T>, intercepts: Vec<T>) -> Result<Self> {
        if weights.is_empty() || weights.nrows() != intercepts.len() {
            let problem =
                format!("there are {} intercepts for weights of {:?}", intercepts.len(), weights.shape());
            return Err(Error::shape(
                problem,
                "give classes x features, not empty, and an intercept for each class",
            ));
        }
        check::finite(&intercepts, intercepts.len())?;
        check::finite(weights.as_slice(), weights.nrows())?;
        Ok(Self { weights, intercepts })
    }

    /// The model whose scores at `origin` are `scores`.
    pub(super) fn from_centred(weights: DMatrix<T>, scores: &[T], origin: &[f64], present: &[bool]) -> Self {
        let intercept = |class: usize| {
            let shift: f64 = weights.row(class).iter().zip(origin).map(|(w, x)| w.as_f64() * x).sum();
            T::of(if present[class] { scores[class].as_f64() - shift } else { ABSENT })
        };
        Self { intercepts: (0..present.len()).map(intercept).collect(), weights }
    }

    /// Classes x features.
    pub fn weights(&self) -> &DMatrix<T> {
        &self.weights
    }

    /// One for each class. A class with no training vector has -1e30, and so a probability of 0.
    pub fn intercepts(&self) -> &[T] {
        &self.intercepts
    }

    pub(super) fn check_shape(&self, classes: usize, features: usize) -> Result<()> {
        if classes != self.intercepts.len() {
            let problem = format!("the labels have {classes} classes, the model {}", self.intercepts.len());
            return Err(Error::shape(problem, "start from a model of the same classes"));
        }
        check::rows(features, self.weights.ncols())
    }
}

impl<T: Real> Classifier<T> for LogisticModel<T> {
    fn probabilities(&self, vectors: DMatrixView<'_, T>) -> Result<DMatrix<T>> {
        check::rows(vectors.nrows(), self.weights.ncols())?;
        check::size(self.intercepts.len(), vectors.ncols())?;
        let mut scores = product(view(&self.weights), view(&vectors));
        for column in scores.as_mut_slice().chunks_exact_mut(self.intercepts.len()) {
            column.iter_mut().zip(&self.intercepts).for_each(|(score, &intercept)| *score += intercept);
        }
        softmax_columns(scores).map_err(Error::numerical)
    }

    fn gradient(&self, vectors: DMatrixView<'_, T>, contrast: &[T]) -> Result<Option<DMatrix<T>>> {
        self.check_shape(contrast.len(), vectors.nrows())?;
        let weights = self.weights.as_slice().chunks_exact(contrast.len());
        let gradient =
            Vec::from_iter(weights.map(|own| own.iter().zip(contrast).map(|(&w, &c)| w * c).sum::<T>()));
        Ok(Some(DMatrix::from_vec(vectors.nrows(), vectors.ncols(), gradient.repeat(vectors.ncols()))))
    }
}

sonodict_core::saved_as_fields!(LogisticModel, "logistic", |state, weights: matrix, intercepts: vector| {
    state.check_shapes(!weights.is_empty() && weights.nrows() == intercepts.len())?;
    Ok(Self { weights, intercepts })
});
