//! Sparse NMF: the online method for the Euclidean distance, and the dense solver for other divergences.

use super::online::{Online, online};
use super::penalty::sparsity_for_divergence;
use super::trainer::SparseTrainer;
use crate::coding::coder::SparseCoder;
use crate::fixed::FixedAtoms;
use crate::nmf::{model::NmfModel, settings::Nmf};
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Clips, ClipsView, Context, CowMatrix, DMatrix, Dictionary, Error, Factorize, Factors, Fit, Fitted,
    FromAtoms, PoolsByMean, Real, Restore, Result, Save, Settings, Source, Stage, check, parameters,
    serialized_as_state,
};

const NAME: &str = "sparse NMF";

parameters! {
    optional_serde;
    /// Sparse NMF: minimises `D_beta(V | WH) + sparsity sum(H) + ridge/2 |H|^2` over nonnegative codes `H`
    /// and nonnegative atoms `W` of unit length, where `D_2 = 1/2 |V - WH|^2`.
    ///
    /// At `beta = 2` it streams mini-batches: codes by the [`ElasticNet`](crate::ElasticNet), then coordinate descent on
    /// the atoms from running sums (Mairal, Bach, Ponce and Sapiro, 2010). A pass costs about one encoding
    /// of the data, and memory does not grow with the data. The trace has the objective of each pass, in
    /// which a column counts as it was when visited; `factorize` ends it with that of the factors.
    /// Any other `beta` runs the solver of [`Nmf`] on all columns in memory.
    ///
    /// ```
    /// # use sonodict_factorize::{Context, DMatrix, Factorize, SparseNmf};
    /// let data = DMatrix::from_fn(6, 40, |row, column| ((row * column) % 5) as f32);
    /// let factors = SparseNmf::default().atoms(8).sparsity(0.1).factorize(data.clone(), &Context::default())?;
    /// assert!((factors.model.dictionary() * &factors.activations - &data).norm() < 0.1 * data.norm());
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub struct SparseNmf {
        /// The number of atoms, fixed ones included. It may exceed the number of rows.
        atoms: usize = 256,
        /// The first atoms of the dictionary. They are scaled to unit length, and are otherwise kept.
        fixed_atoms: FixedAtoms = FixedAtoms::default(),
        /// The divergence: 2 is Euclidean, 1 Kullback-Leibler and 0 Itakura-Saito.
        beta: f64 = 2.0,
        /// The weight of the L1 penalty. At `beta = 2` it is in the data's units. `None` follows the data's scale, as
        /// [`default_sparsity`](crate::default_sparsity) does, and is 0 on a given dictionary.
        #[builder(into)]
        sparsity: Option<f64> = None,
        /// The weight of the squared penalty, at `beta = 2` only.
        ridge: f64 = 0.0,
        /// The most passes over the data.
        iterations: usize = 20,
        /// Stop when a pass changes the objective by less than this share of it; 0 runs every pass.
        /// Any `beta` but 2 has the rule of [`Nmf`].
        tolerance: f64 = 1e-4,
        /// The number of starts, of which the best is kept.
        restarts: usize = 1,
        /// About how many columns each update learns from. A batch holds several whole clips.
        batch_columns: usize = 512,
        /// The most columns that a pass draws from one clip at `beta = 2`, or `None` for all.
        clip_columns: Option<usize> = None,
    }
}

impl Settings for SparseNmf {
    fn check(&self) -> Result<()> {
        self.dense()?.map_or(Ok(()), |dense| dense.check())
    }
}

impl SparseNmf {
    /// The trainer of one start at `beta = 2`. It reads only a sample of the clips.
    pub fn trainer<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<SparseTrainer<T>> {
        if self.beta != 2.0 {
            return Err(Error::setting(
                "beta",
                format!("{} cannot learn from a stream", self.beta),
                "choose 2",
            ));
        }
        SparseTrainer::new(&self.online(false)?, data, ctx)
    }

    /// Runs the online method for the squared error, whatever `beta` is, and gives the bare coder. With `signed`
    /// atoms and codes this is [`SparsePca`](crate::SparsePca), so one call starts either form of a supervised learner.
    pub fn fit_coder<T: Real>(
        &self,
        signed: bool,
        data: &dyn Source<T>,
        ctx: &Context,
    ) -> Result<Fitted<SparseCoder<T>>> {
        self.online(signed)?.fit(data, ctx)
    }

    fn online(&self, signed: bool) -> Result<Online> {
        self.fixed_atoms.check(self.atoms)?;
        Ok(online!(self, signed, self.fixed_atoms.unit()))
    }

    /// The dense solver, if `beta` needs it.
    fn dense(&self) -> Result<Option<Nmf>> {
        self.online(false)?.check()?;
        if self.beta == 2.0 {
            return Ok(None);
        }
        if self.ridge > 0.0 {
            let problem = format!("{} cannot be used with `beta` {}", self.ridge, self.beta);
            return Err(Error::setting("ridge", problem, "set it to 0, or `beta` to 2"));
        }
        let dense = Nmf::default().atoms(self.atoms).beta(self.beta).restarts(self.restarts);
        Ok(Some(
            dense.fixed_atoms(self.fixed_atoms.unit()).iterations(self.iterations).tolerance(self.tolerance),
        ))
    }
}

impl<T: Real> Fit<T> for SparseNmf {
    type Model = SparseNmfModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        let Some(dense) = self.dense()? else {
            return Ok(self.online(false)?.fit(data, ctx)?.map(|coder| SparseNmfModel(Solver::Exact(coder))));
        };
        dense.check()?;
        let sparsity = self.sparsity.map_or_else(|| sparsity_for_divergence(self.beta, data, ctx), Ok)?;
        Ok(dense.fit_penalised(data, sparsity, ctx)?.map(|model| SparseNmfModel(Solver::Dense(model))))
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

impl<T: Real> Factorize<T> for SparseNmf {
    fn factorize<'a>(
        &self,
        data: impl Into<CowMatrix<'a, T>>,
        ctx: &Context,
    ) -> Result<Factors<Self::Model, T>> {
        let clips = ClipsView::from_columns(data)?;
        check::nonnegative(NAME, clips.as_slice(), clips.rows())?;
        if self.dense()?.is_some() {
            return Factors::fit(self, &clips, ctx);
        }
        Ok(self.online(false)?.factorize(&clips, ctx)?.map(|coder| SparseNmfModel(Solver::Exact(coder))))
    }
}

impl<T: Real> FromAtoms<T> for SparseNmf {
    fn model_from_atoms(&self, dictionary: DMatrix<T>) -> Result<Self::Model> {
        check::nonnegative("the dictionary of sparse NMF", dictionary.as_slice(), dictionary.nrows())?;
        Ok(SparseNmfModel(match self.dense()? {
            Some(dense) => {
                Solver::Dense(NmfModel::new(&dense, dictionary, self.sparsity.unwrap_or_default())?)
            }
            None => Solver::Exact(self.online(false)?.penalties().coder(dictionary)?),
        }))
    }
}

/// A fitted [`SparseNmf`], which maps each nonnegative column to its code.
#[derive(Clone, Debug)]
pub struct SparseNmfModel<T: Real = f32>(pub(crate) Solver<T>);

#[derive(Clone, Debug)]
pub(crate) enum Solver<T: Real> {
    Exact(SparseCoder<T>),
    Dense(NmfModel<T>),
}

impl<T: Real> SparseNmfModel<T> {
    /// Rows x atoms.
    pub fn dictionary(&self) -> &DMatrix<T> {
        match &self.0 {
            Solver::Exact(coder) => coder.dictionary(),
            Solver::Dense(model) => model.dictionary(),
        }
    }

    /// The weight of the L1 penalty, as set or as chosen from the data.
    pub fn sparsity(&self) -> f64 {
        match &self.0 {
            Solver::Exact(coder) => coder.settings().sparsity,
            Solver::Dense(model) => model.sparsity(),
        }
    }

    fn stage(&self) -> &dyn Stage<T> {
        match &self.0 {
            Solver::Exact(coder) => coder,
            Solver::Dense(model) => model,
        }
    }
}

impl<T: Real> Stage<T> for SparseNmfModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::nonnegative(NAME, clips.as_slice(), clips.rows())?;
        self.stage().transform(clips)
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        Some(self)
    }
}

impl<T: Real> PoolsByMean for SparseNmfModel<T> {}

impl<T: Real> Dictionary<T> for SparseNmfModel<T> {
    fn atoms(&self) -> DMatrix<T> {
        self.dictionary().clone()
    }
}

impl<T: Real> Save for SparseNmfModel<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        Ok(State::new(Self::KIND).with_part(self.stage().save()?))
    }
}

impl<T: Real> Restore for SparseNmfModel<T> {
    const KIND: &'static str = "sparse-nmf";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let part = state.part(0)?;
        if part.kind == SparseCoder::<T>::KIND {
            return Ok(Self(Solver::Exact(SparseCoder::restore(part)?)));
        }
        Ok(Self(Solver::Dense(NmfModel::restore(part)?)))
    }
}

serialized_as_state!(SparseNmfModel<T>);
