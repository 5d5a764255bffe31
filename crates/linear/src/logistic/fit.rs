//! The settings of logistic regression, and the choice of the form in which it is solved.

use super::dual::Dual;
use super::model::LogisticModel;
use super::problem::{Coordinates, Problem};
use crate::columns::ColumnTargets;
use crate::lbfgs::{Lbfgs, Objective};
use crate::moments::Moments;
use crate::weighted::{FitWeighted, WarmStart, positively_weighted};
use sonodict_core::{
    Context, Fit, Fitted, Real, Result, Settings, Source, Stopping, Trace, check, parameters,
};

parameters! {
    optional_serde;
    /// Multinomial logistic regression, which minimises
    /// `(sum of w_i cross-entropy(softmax(A x_i + b), y_i) + |A|^2 / (2 c)) / sum of w_i` over `n` vectors,
    /// whose [weights](FitWeighted) `w_i` are 1 unless they are given.
    ///
    /// This is scikit-learn's objective. An L-BFGS iteration costs `4 n features classes` operations,
    /// or `2 n^2 classes` where features outnumber vectors.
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

impl<T: Real> Fit<T> for Logistic {
    type Model = LogisticModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        self.learn(data, None, None, ctx)
    }
}

impl<T: Real> FitWeighted<T> for Logistic {
    fn fit_weighted(
        &self,
        data: &dyn Source<T>,
        weights: &[f64],
        ctx: &Context,
    ) -> Result<Fitted<Self::Model>> {
        self.learn(data, Some(weights), None, ctx)
    }
}

impl<T: Real> WarmStart<T> for Logistic {
    fn fit_from(
        &self,
        start: &Self::Model,
        data: &dyn Source<T>,
        weights: Option<&[f64]>,
        ctx: &Context,
    ) -> Result<Fitted<Self::Model>> {
        self.learn(data, weights, Some(start), ctx)
    }
}

impl Logistic {
    fn learn<T: Real>(
        &self,
        data: &dyn Source<T>,
        weights: Option<&[f64]>,
        start: Option<&LogisticModel<T>>,
        ctx: &Context,
    ) -> Result<Fitted<LogisticModel<T>>> {
        self.check()?;
        let (data, weights) = positively_weighted(data, weights)?;
        let data: &dyn Source<T> = &data;
        let (targets, clips) = (data.require_targets()?, data.read_all()?);
        let zeros = LogisticModel::zeros(targets.classes(), clips.rows())?;
        start.unwrap_or(&zeros).check_shape(targets.classes(), clips.rows())?;
        let targets = ColumnTargets::new(&clips, targets, &weights, self.class_weights);
        let moments = Moments::of(clips.matrix());
        // A warm start need not lie in the span of these vectors.
        if start.is_none() && Dual::<T>::suits(&moments, clips.columns()) {
            let dual = Dual::new(self.c, clips.as_slice(), &targets, moments, ctx)?;
            let (solver, trace) = self.minimise(&dual, dual.origin(), ctx)?;
            return Ok(Fitted::new(dual.model(solver.point(), &targets.present()), trace));
        }
        let coordinates = Coordinates::even(moments, targets.total(), self.c);
        let problem = Problem::new(self.c, clips.as_slice(), &targets, &coordinates).preconditioned()?;
        let (solver, trace) = self.minimise(&problem, coordinates.point(start.unwrap_or(&zeros)), ctx)?;
        Ok(Fitted::new(coordinates.model(solver.point(), &targets.present()), trace))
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
