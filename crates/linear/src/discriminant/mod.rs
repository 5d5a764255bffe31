//! Linear discriminant analysis with shrinkage.

mod scatter;
mod solve;
#[cfg(test)]
mod tests;

use crate::logistic::LogisticModel;
use crate::tiles::ABSENT;
use crate::weighted::{FitWeighted, positively_weighted};
use scatter::Scatter;
use sonodict_core::{Context, DMatrix, Fit, Fitted, Real, Result, Settings, Source, check, parameters};
use sonodict_kernels::Rounded;

/// The widest mean gap in log probability between a class's mean vector and the other classes.
const WIDEST_MARGIN: f64 = 12.0;

parameters! {
    optional_serde;
    /// Linear discriminant analysis with shrinkage, which suits many more features than clips.
    ///
    /// The weights of class `c` minimise `1/2 w' (S + l I) w - w' m_c`, where `m_c` is the class's mean
    /// less the overall one, `S` is the scatter within classes, and `l` is `shrinkage` times the summed
    /// variance of the features. `S` is a sum over vectors, so shrinkage matters less as they grow in
    /// number. Block conjugate gradients never form `S`: an iteration costs `4 features vectors classes`
    /// operations. With at most 4096 vectors, and no fewer features, they start from the solution
    /// that the vectors' Gram matrix gives for `features vectors^2` operations, and seldom have a step
    /// left to take. With over 16 classes, and fewer features than that, `S` itself gives it. See Hastie, Buja and Tibshirani (1995), "Penalized discriminant analysis".
    ///
    /// Classes count as equally likely. The posterior is a softmax of linear scores, so the fitted value
    /// is a [`LogisticModel`]. With many features the training classes lie far further apart than new clips
    /// do, so scores are scaled down to a mean margin of at most 12. Calibrate them for true confidence.
    pub struct Discriminant {
        /// What is added to the scatter's diagonal, as a share of the features' summed variance.
        shrinkage: f64 = 0.2,
        /// The most iterations of conjugate gradients.
        classifier_iterations: usize = 300,
        /// Stop when every class's residual is below this share of its first.
        classifier_tolerance: f64 = 1e-3,
        /// Whether to round the weights to 8 bits, which a model file keeps in a quarter of the room. Over 4096 vectors
        /// are then held in 8 bits too. It suits features of like scale, such as standardised ones.
        compact: bool = false,
    }
}

impl Settings for Discriminant {
    fn check(&self) -> Result<()> {
        check::within("shrinkage", self.shrinkage, 1e-6..=1e6)?;
        check::within("classifier-iterations", self.classifier_iterations, 1..=1_000_000)?;
        check::not_negative("classifier-tolerance", self.classifier_tolerance)
    }
}

impl<T: Real> Fit<T> for Discriminant {
    type Model = LogisticModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        self.learn(data, None, ctx)
    }
}

impl<T: Real> FitWeighted<T> for Discriminant {
    fn fit_weighted(
        &self,
        data: &dyn Source<T>,
        weights: &[f64],
        ctx: &Context,
    ) -> Result<Fitted<Self::Model>> {
        self.learn(data, Some(weights), ctx)
    }
}

impl Discriminant {
    fn learn<T: Real>(
        &self,
        data: &dyn Source<T>,
        weights: Option<&[f64]>,
        ctx: &Context,
    ) -> Result<Fitted<LogisticModel<T>>> {
        self.check()?;
        let (data, weights) = positively_weighted(data, weights)?;
        let data: &dyn Source<T> = &data;
        let (scatter, targets) = Scatter::new(data, &weights, self.compact)?;
        let (solution, trace) = solve::solve(
            &scatter,
            self.shrinkage,
            self.classifier_iterations,
            self.classifier_tolerance,
            ctx,
        )?;

        let present = targets.present();
        // The covariance is the scatter over the summed weight of the vectors.
        let margin = mean_margin(&solution, &scatter.means, &present);
        let gain = targets.total().min(WIDEST_MARGIN / margin.max(f64::MIN_POSITIVE)) / scatter.unit;
        let mut weights = solution.map(|weight| T::of(gain * weight)).transpose();
        if self.compact {
            Rounded::new(weights.as_slice()).write(weights.as_mut_slice());
        }
        // A class scores zero halfway from the mean of all vectors to its own.
        let mut intercepts =
            Vec::from_iter(present.iter().map(|&present| if present { 0.0 } else { ABSENT }));
        for (feature, weights) in weights.as_slice().chunks_exact(present.len()).enumerate() {
            for (class, (intercept, weight)) in intercepts.iter_mut().zip(weights).enumerate() {
                *intercept -= weight.as_f64()
                    * (scatter.center[feature] + 0.5 * scatter.unit * scatter.means[(feature, class)]);
            }
        }
        Ok(Fitted::new(LogisticModel::new(weights, intercepts.into_iter().map(T::of).collect())?, trace))
    }
}

/// Half the squared distance between the means of two classes in the discriminant's metric, averaged
/// over the pairs that are `present`.
fn mean_margin(weights: &DMatrix<f64>, means: &DMatrix<f64>, present: &[bool]) -> f64 {
    let count = present.iter().filter(|&&present| present).count() as f64;
    // The columns of absent classes are zero, and add nothing to either sum.
    (weights.dot(means) - weights.column_sum().dot(&means.column_sum()) / count) / (count - 1.0)
}
