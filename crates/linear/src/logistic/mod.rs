//! Multinomial logistic regression.

mod deflation;
mod dual;
mod kernel;
mod problem;
mod stepper;
#[cfg(test)]
mod tests;

pub use stepper::LogisticStepper;

use crate::columns::Moments;
use crate::tiles::ABSENT;
use crate::{Lbfgs, Objective, column_labels};
use dual::Dual;
use problem::{Coordinates, Problem, check_vectors};
use sonodict_core::Stopping;
use sonodict_core::{
    Classifier, Context, DMatrix, DMatrixView, Error, Fit, Fitted, Real, Result, Settings, Source, Targets,
    Trace, check, parameters,
};
use sonodict_kernels::{product, softmax_columns, view};

parameters! {
    optional_serde;
    /// Multinomial logistic regression, which minimises
    /// `(sum of w_i cross-entropy(softmax(A x_i + b), y_i) + |A|^2 / (2 c)) / n` over `n` vectors.
    ///
    /// This is scikit-learn's objective. An L-BFGS iteration costs `4 n features classes` operations,
    /// or `2 n^2 classes` where features outnumber vectors.
    ///
    /// ```
    /// # use sonodict_core::*;
    /// # use sonodict_linear::Logistic;
    /// let vectors = Clips::from_columns(DMatrix::from_row_slice(1, 4, &[-2.0f32, -1.0, 1.0, 2.0]))?;
    /// let data = Labelled::new(vectors, Targets::new(vec![0, 0, 1, 1], 2)?)?;
    /// let model = Logistic::default().c(10.0).fit(&data, &Context::default())?.model;
    /// assert!(model.probabilities(data.clips().matrix())?[(1, 3)] > 0.9);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct Logistic {
        /// The inverse of the penalty's strength, as in scikit-learn.
        c: f64 = 1.0,
        /// Whether to weight vectors so that every class counts the same.
        class_weights: bool = false,
        /// The most L-BFGS iterations.
        classifier_iterations: usize = 500,
        /// Stop when four iterations together lower the objective by at most this share of the value reached.
        classifier_tolerance: f64 = 1e-4,
    }
}

impl Settings for Logistic {
    fn check(&self) -> Result<()> {
        check::within("c", self.c, 1e-30..=1e30)?;
        check::within("classifier-iterations", self.classifier_iterations, 1..=1_000_000)?;
        check::not_negative("classifier-tolerance", self.classifier_tolerance)
    }
}

impl Logistic {
    /// Fits on features x vectors with a target for each vector, from `start` if there is one.
    #[doc(hidden)]
    pub fn fit_columns<T: Real>(
        &self,
        vectors: &DMatrix<T>,
        targets: &Targets,
        start: Option<&LogisticModel<T>>,
        ctx: &Context,
    ) -> Result<Fitted<LogisticModel<T>>> {
        self.check()?;
        check_vectors(vectors, targets)?;
        let zeros = LogisticModel::zeros(targets.classes(), vectors.nrows())?;
        start.map_or(Ok(()), |start| start.check_shape(targets.classes(), vectors.nrows()))?;
        self.solve(vectors.as_slice(), targets, start.unwrap_or(&zeros), ctx)
    }

    fn solve<T: Real>(
        &self,
        values: &[T],
        targets: &Targets,
        start: &LogisticModel<T>,
        ctx: &Context,
    ) -> Result<Fitted<LogisticModel<T>>> {
        let (moments, count) = (Moments::of(values, start.weights.ncols()), targets.labels().len());
        // A warm start need not lie in the span of these vectors.
        if start.weights.iter().all(T::is_zero) && Dual::<T>::suits(&moments, count) {
            let dual = Dual::new(self, values, targets, moments);
            let (solver, trace) = self.minimise(&dual, dual.origin(), ctx)?;
            return Ok(Fitted::new(dual.model(solver.point()), trace));
        }
        let coordinates = Coordinates::even(moments, count, self.c);
        let problem = Problem::new(self, values, targets, &coordinates).preconditioned()?;
        let (solver, trace) = self.minimise(&problem, coordinates.point(start), ctx)?;
        Ok(Fitted::new(coordinates.model(solver.point(), &problem.classes.present()), trace))
    }

    fn minimise<T: Real>(
        &self,
        problem: &dyn Objective<T>,
        start: Vec<T>,
        ctx: &Context,
    ) -> Result<(Lbfgs<T>, Trace)> {
        let mut solver = Lbfgs::new(start);
        let mut trace = Trace::new(vec![solver.value(problem)], false);
        while !trace.converged && trace.objective.len() <= self.classifier_iterations {
            let value = solver.step(problem);
            trace.objective.extend(value);
            trace.converged =
                value.is_none() || Stopping::FallOver(4).is_met(&trace.objective, self.classifier_tolerance);
            ctx.check_cancelled()?;
        }
        Ok((solver, trace))
    }
}

impl<T: Real> Fit<T> for Logistic {
    type Model = LogisticModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        self.check()?;
        let (targets, clips) = (data.require_targets()?, data.read_all()?);
        let targets = Targets::new(column_labels(&clips, targets), targets.classes())?;
        self.solve(clips.as_slice(), &targets, &LogisticModel::zeros(targets.classes(), clips.rows())?, ctx)
    }
}

/// A fitted [`Logistic`]: the probabilities of `x` are `softmax(weights x + intercepts)`.
///
/// ```
/// # use sonodict_core::*;
/// # use sonodict_linear::Logistic;
/// let model = Logistic::default().fit(&conformance::sample::<f32>(8, 6, 3), &Context::default())?.model;
/// assert_eq!((model.weights().shape(), model.intercepts().len()), ((3, 8), 3));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct LogisticModel<T = f32> {
    weights: DMatrix<T>,
    intercepts: Vec<T>,
}

impl<T: Real> LogisticModel<T> {
    /// The model that finds all classes equally likely.
    #[doc(hidden)]
    pub fn zeros(classes: usize, features: usize) -> Result<Self> {
        check::size(crate::tiles::padded(classes), features)?;
        Ok(Self { weights: DMatrix::zeros(classes, features), intercepts: vec![T::zero(); classes] })
    }

    /// The model with these weights, and an intercept for each of their rows.
    pub(crate) fn from_parts(weights: DMatrix<T>, intercepts: Vec<T>) -> Result<Self> {
        check::finite(weights.as_slice(), weights.nrows())?;
        Ok(Self { weights, intercepts })
    }

    /// The model whose scores at `origin` are `scores`.
    fn from_centred(weights: DMatrix<T>, scores: &[T], origin: &[f64], present: &[bool]) -> Self {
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

    fn check_shape(&self, classes: usize, features: usize) -> Result<()> {
        if classes != self.intercepts.len() {
            let problem = format!("the labels have {classes} classes, the model {}", self.intercepts.len());
            return Err(Error::data(problem, "start from a model of the same classes"));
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
        let slopes =
            Vec::from_iter(weights.map(|own| own.iter().zip(contrast).map(|(&w, &c)| w * c).sum::<T>()));
        Ok(Some(DMatrix::from_vec(vectors.nrows(), vectors.ncols(), slopes.repeat(vectors.ncols()))))
    }
}

sonodict_core::saved_as_fields!(LogisticModel, "logistic", |state, weights: matrix, intercepts: vector| {
    state.check_shapes(!weights.is_empty() && weights.nrows() == intercepts.len())?;
    Ok(Self { weights, intercepts })
});
