//! Sparse NMF: the online method for the Euclidean distance, and the dense solver for other divergences.

use super::SparseTrainer;
use super::online::Online;
use crate::{Factorize, Factors, Nmf, NmfModel, SparseCoder, SparsePca};
use sonodict_core::{
    Clips, ClipsView, Context, CowMatrix, DMatrix, Dictionary, Error, Fit, Fitted, FromAtoms, Real, Restore,
    Result, Save, Settings, Source, Stage, State, check,
};

const NAME: &str = "sparse NMF";

sonodict_core::parameters! {
    optional_serde;
    /// Sparse NMF: minimises `D_beta(V | WH) + sparsity sum(H) + ridge/2 |H|^2` over nonnegative codes `H`
    /// and nonnegative atoms `W` of unit length, where `D_2 = 1/2 |V - WH|^2`.
    ///
    /// At `beta = 2` it streams mini-batches: exact codes by the [`ElasticNet`](crate::ElasticNet), then coordinate descent on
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
        /// The number of atoms, which may exceed the number of rows.
        atoms: usize = 256,
        /// The divergence: 2 is Euclidean, 1 Kullback-Leibler and 0 Itakura-Saito.
        beta: f64 = 2.0,
        /// The weight of the L1 penalty. At `beta = 2` it is in the data's units.
        sparsity: f64 = 0.25,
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
    /// The trainer of one start at `beta = 2`. It reads at most `atoms` clips of `data`.
    pub fn trainer<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<SparseTrainer<T>> {
        if self.beta != 2.0 {
            return Err(Error::setting(
                "beta",
                format!("{} cannot learn from a stream", self.beta),
                "choose 2",
            ));
        }
        SparseTrainer::new(&self.online(), data, ctx)
    }

    /// Runs the online method, which with `signed` atoms and codes is [`SparsePca`].
    #[doc(hidden)]
    pub fn fit_coder<T: Real>(
        &self,
        signed: bool,
        data: &dyn Source<T>,
        ctx: &Context,
    ) -> Result<Fitted<SparseCoder<T>>> {
        Online { signed, ..self.online() }.fit(data, ctx)
    }

    fn online(&self) -> Online {
        let model = SparsePca::default().atoms(self.atoms).sparsity(self.sparsity).ridge(self.ridge);
        let passes = model.iterations(self.iterations).tolerance(self.tolerance).restarts(self.restarts);
        Online {
            settings: passes.batch_columns(self.batch_columns).clip_columns(self.clip_columns),
            signed: false,
        }
    }

    /// The dense solver, if `beta` needs it.
    fn dense(&self) -> Result<Option<Nmf>> {
        self.online().check()?;
        if self.beta == 2.0 {
            return Ok(None);
        }
        if self.ridge > 0.0 {
            let problem = format!("{} cannot be used with `beta` {}", self.ridge, self.beta);
            return Err(Error::setting("ridge", problem, "set it to 0, or `beta` to 2"));
        }
        let dense = Nmf::default().atoms(self.atoms).beta(self.beta).restarts(self.restarts);
        Ok(Some(dense.iterations(self.iterations).tolerance(self.tolerance)))
    }
}

impl<T: Real> Fit<T> for SparseNmf {
    type Model = SparseNmfModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        let Some(dense) = self.dense()? else {
            let fitted = self.online().fit(data, ctx)?;
            return Ok(Fitted::new(SparseNmfModel(Solver::Exact(fitted.model)), fitted.trace));
        };
        let fitted = dense.fit_penalised(data, self.sparsity, ctx)?;
        Ok(Fitted::new(SparseNmfModel(Solver::Dense(fitted.model)), fitted.trace))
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
        let data = data.into();
        check::nonnegative(NAME, data.as_slice(), data.shape().0)?;
        let clips = ClipsView::from_columns(data)?;
        if self.dense()?.is_some() {
            return Factors::fit(self, &clips, ctx);
        }
        Ok(self.online().factorize(&clips, ctx)?.map(|coder| SparseNmfModel(Solver::Exact(coder))))
    }
}

impl<T: Real> FromAtoms<T> for SparseNmf {
    fn model_from_atoms(&self, dictionary: DMatrix<T>) -> Result<Self::Model> {
        check::nonnegative("the dictionary of sparse NMF", dictionary.as_slice(), dictionary.nrows())?;
        Ok(SparseNmfModel(match self.dense()? {
            Some(dense) => Solver::Dense(dense.with_penalty(dictionary, self.sparsity)?),
            None => Solver::Exact(self.online().penalties().coder(dictionary)?),
        }))
    }
}

/// A fitted [`SparseNmf`], which maps each nonnegative column to its code.
///
/// ```
/// # use sonodict_factorize::{DMatrix, Factorize, SparseNmf, SparseNmfModel, Stage};
/// let model: SparseNmfModel = SparseNmf::default().with_dictionary(DMatrix::identity(2, 2))?;
/// assert_eq!(model.transform_matrix(DMatrix::from_element(2, 1, 1.0).as_view())?[0], 0.75);
/// # Ok::<(), sonodict_factorize::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SparseNmfModel<T: Real = f32>(Solver<T>);

#[derive(Clone, Debug)]
enum Solver<T: Real> {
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

    fn stage(&self) -> &dyn Stage<T> {
        match &self.0 {
            Solver::Exact(coder) => coder,
            Solver::Dense(model) => model,
        }
    }
}

impl<T: Real> Dictionary<T> for SparseNmfModel<T> {
    fn atoms(&self) -> DMatrix<T> {
        self.dictionary().clone()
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

impl<T: Real> Save for SparseNmfModel<T> {
    fn save(&self) -> Result<State> {
        Ok(State::new(Self::KIND).with_part(self.stage().save()?))
    }
}

impl<T: Real> Restore for SparseNmfModel<T> {
    const KIND: &'static str = "sparse-nmf";

    fn restore(state: &State) -> Result<Self> {
        let part = state.part(0)?;
        if part.kind == SparseCoder::<T>::KIND {
            return Ok(Self(Solver::Exact(SparseCoder::restore(part)?)));
        }
        Ok(Self(Solver::Dense(NmfModel::restore(part)?)))
    }
}
