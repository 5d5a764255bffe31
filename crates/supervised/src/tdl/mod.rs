//! Task-driven dictionary learning.

mod gradient;
mod head;
mod task;
#[cfg(test)]
mod tests;
mod trainer;

pub use trainer::TdlTrainer;

use serde::{Deserialize, Serialize};
use sonodict_core::{
    Context, Error, Fit, Fitted, Pool, Pooling, Real, Result, Settings, Source, check, train,
};
use sonodict_factorize::{ElasticNet, SparseCoder, SparseNmf};

/// What the loss behind the dictionary's gradient is measured on.
///
/// ```
/// # use sonodict_core::*;
/// # use sonodict_supervised::{Tdl, TdlGradient};
/// let exact = Tdl::default().atoms(4).gradient(TdlGradient::Clip).pooling(vec![Pooling::Flux]);
/// assert!(exact.fit(&conformance::sample::<f32>(8, 6, 3), &Context::default()).is_ok());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TdlGradient {
    /// Each clip's pooled codes. This is the exact gradient of the objective.
    Clip,
    /// Each column's code, scored as if it were a clip, as the paper prints both algorithms. It is not
    /// the objective's gradient, but it sees many more examples and overfits less.
    Slice,
}

/// How the classifier follows the dictionary.
///
/// ```
/// # use sonodict_core::*;
/// # use sonodict_supervised::{Tdl, TdlUpdate};
/// let original = Tdl::default().atoms(4).signed(true).update(TdlUpdate::Stochastic);
/// assert!(original.fit(&conformance::sample::<f32>(8, 6, 3), &Context::default()).is_ok());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TdlUpdate {
    /// One L-BFGS iteration on all clips after each pass: the paper's Algorithm 2.
    Lbfgs,
    /// A gradient step with each step of the dictionary: the paper's Algorithm 1.
    Stochastic,
}

sonodict_core::parameters! {
    optional_serde;
    /// Task-driven dictionary learning: minimises `(sum of cross-entropy(softmax(A z_i + b), y_i) +
    /// |A|^2 / (2 c)) / n` over a classifier and unit-length atoms `W`, where `z_i` is the standardised
    /// pooling of the [`ElasticNet`] codes of clip `i` on `W`.
    ///
    /// It starts from sparse NMF, or sparse PCA if `signed`, and streams its clips. A pass costs less than
    /// encoding them once. The defaults are Algorithm 2 of Bisot, Serizel, Essid and Richard (2016).
    /// The fitted value is the dictionary: pool its codes and fit a classifier after it.
    /// The trace is the objective after each pass, with each clip's codes as they were when visited.
    ///
    /// ```
    /// # use sonodict_core::*;
    /// # use sonodict_supervised::Tdl;
    /// let data = conformance::sample::<f32>(8, 12, 3);
    /// let fitted = Tdl::default().atoms(6).fit(&data, &Context::default())?;
    /// assert!(fitted.trace.objective.last() < fitted.trace.objective.first());
    /// assert_eq!(fitted.model.transform(data.clips())?.rows(), 6);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct Tdl {
        /// The number of atoms.
        atoms: usize = 256,
        /// The weight of the codes' L1 penalty, in the data's units.
        sparsity: f64 = 0.25,
        /// The weight of the codes' squared penalty.
        ridge: f64 = 0.0,
        /// Whether atoms and codes may be negative.
        signed: bool = false,
        /// The summaries of a clip's codes that the classifier sees.
        pooling: Vec<Pooling> = vec![Pooling::Mean],
        /// The inverse of the strength of the classifier's penalty.
        c: f64 = 0.1,
        /// What the dictionary's gradient is measured on.
        gradient: TdlGradient = TdlGradient::Slice,
        /// How the classifier follows the dictionary.
        update: TdlUpdate = TdlUpdate::Lbfgs,
        /// The first step size for one clip. It falls as `1 / t` after a tenth of the steps.
        step_size: f64 = 0.001,
        /// The most supervised passes over the data.
        iterations: usize = 10,
        /// Stop when a pass changes the objective by less than this share of it; 0 runs every pass.
        tolerance: f64 = 1e-4,
        /// The passes that learn the first, unsupervised dictionary.
        start_iterations: usize = 2,
        /// The number of unsupervised starts, of which the best is kept.
        restarts: usize = 1,
        /// About how many columns each step learns from. A batch holds several whole clips.
        batch_columns: usize = 512,
    }
}

impl Settings for Tdl {
    fn check(&self) -> Result<()> {
        self.pool().check()?;
        let needs_time = |pooling: &Pooling| {
            matches!(pooling, Pooling::Deviation | Pooling::Flux | Pooling::Covariance | Pooling::Flatten)
        };
        if self.gradient == TdlGradient::Slice && self.pooling.iter().any(needs_time) {
            let problem =
                "\"slice\" scores single columns, which have no deviation, flux, covariance or order";
            return Err(Error::setting("gradient", problem, "choose \"clip\", or another `pooling`"));
        }
        check::within("c", self.c, 1e-30..=1e30)?;
        check::within("step-size", self.step_size, 0.0..=1e6)?;
        check::within("iterations", self.iterations, 1..=1_000_000)?;
        check::within("start-iterations", self.start_iterations, 1..=1_000_000)?;
        check::not_negative("tolerance", self.tolerance)?;
        self.start().check()
    }
}

impl Tdl {
    /// Learns the unsupervised dictionary, and returns the trainer that goes on from it.
    pub fn trainer<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<TdlTrainer<T>> {
        self.check()?;
        data.require_targets()?;
        let dictionary = self.start().fit_coder(self.signed, data, ctx)?.model.dictionary().clone();
        TdlTrainer::new(self.clone(), dictionary, data, ctx)
    }

    fn start(&self) -> SparseNmf {
        let model = SparseNmf::default().atoms(self.atoms).sparsity(self.sparsity).ridge(self.ridge);
        model.iterations(self.start_iterations).restarts(self.restarts).batch_columns(self.batch_columns)
    }

    fn penalties(&self) -> ElasticNet {
        ElasticNet::default().sparsity(self.sparsity).ridge(self.ridge).signed(self.signed)
    }

    fn pool(&self) -> Pool {
        Pool::default().pooling(self.pooling.clone())
    }
}

impl<T: Real> Fit<T> for Tdl {
    type Model = SparseCoder<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        Ok(train(self.trainer(data, ctx)?, data, ctx)?.finish())
    }
}
