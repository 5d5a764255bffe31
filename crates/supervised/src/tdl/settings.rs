//! The settings of task-driven dictionary learning.

use sonodict_core::{Error, Pool, Pooling, Result, Settings, check};
use sonodict_factorize::{ElasticNet, SparseNmf};

/// What the loss behind the dictionary's gradient is measured on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum TdlGradient {
    /// Each clip's pooled codes. This is the exact gradient of the objective.
    Clip,
    /// Each column's code, scored as if it were a clip, as the paper prints both algorithms. It is not
    /// the objective's gradient, but it sees many more examples and overfits less.
    Slice,
}

/// How the classifier follows the dictionary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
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
    /// The fitted [`TdlModel`](crate::TdlModel) has the dictionary and the classifier.
    /// The trace is the objective after each pass, with each clip's codes as they were when visited.
    ///
    /// A [sample weight](crate::FitWeighted) multiplies its clip's cross-entropy, and changes neither the unsupervised
    /// start nor the standardiser. A [warm start](crate::WarmStart) takes the model's atoms in place of that start, and
    /// its `sparsity` if none is set. It fits the standardiser and the classifier anew, so its trace does not continue
    /// the earlier one.
    ///
    /// ```
    /// use sonodict_supervised::*;
    /// // Each class is loud in other bands.
    /// let spectra = DMatrix::from_fn(9, 60, |band, clip| if band % 3 == clip % 3 { 1.0f32 } else { 0.2 });
    /// let labels = [0, 1, 2].repeat(20);
    /// let model = Tdl::default().atoms(3).fit(&Labelled::from_columns(&spectra, &labels)?, &Context::default())?.model;
    /// assert_eq!(model.predict(spectra.as_view())?, labels);
    /// assert_eq!(model.atoms().shape(), (9, 3));
    /// # Ok::<(), Error>(())
    /// ```
    pub struct Tdl {
        /// The number of atoms.
        atoms: usize = 256,
        /// The weight of the codes' L1 penalty, in the data's units. `None` follows their scale, by
        /// [`default_sparsity`](sonodict_factorize::default_sparsity).
        #[builder(into)]
        sparsity: Option<f64> = None,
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
    /// The learner of the first dictionary.
    pub(super) fn start(&self) -> SparseNmf {
        let model = SparseNmf::default().atoms(self.atoms).sparsity(self.sparsity).ridge(self.ridge);
        model.iterations(self.start_iterations).restarts(self.restarts).batch_columns(self.batch_columns)
    }

    /// The codes' penalties, once `sparsity` is set.
    pub(super) fn penalties(&self) -> ElasticNet {
        ElasticNet::default()
            .sparsity(self.sparsity.unwrap_or_default())
            .ridge(self.ridge)
            .signed(self.signed)
    }

    pub(super) fn pool(&self) -> Pool {
        Pool::default().pooling(self.pooling.clone())
    }
}
