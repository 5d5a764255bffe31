//! Sparse PCA: dictionary learning with signed atoms and signed codes.

use super::online::{Online, online};
use super::trainer::SparseTrainer;
use crate::coding::coder::SparseCoder;
use crate::fixed::FixedAtoms;
use sonodict_core::{
    ClipsView, Context, CowMatrix, DMatrix, Factorize, Factors, Fit, Fitted, FromAtoms, Real, Result,
    Settings, Source, parameters,
};

parameters! {
    optional_serde;
    /// Sparse PCA in its dictionary form: minimises `1/2 |V - WH|^2 + sparsity |H|_1 + ridge/2 |H|^2`
    /// over unit-length atoms `W` and codes `H` of any sign. It does not centre the data.
    ///
    /// The method, its cost and its trace are those of [`SparseNmf`](crate::SparseNmf) at `beta = 2`
    /// (Mairal, Bach, Ponce and Sapiro, 2010).
    pub struct SparsePca {
        /// The number of atoms, which may exceed the number of rows.
        atoms: usize = 128,
        /// The weight of the L1 penalty, in the data's units. `None` takes [`default_sparsity`](crate::default_sparsity),
        /// which follows the data's scale, or 0 on a given dictionary.
        #[builder(into)]
        sparsity: Option<f64> = None,
        /// The weight of the squared penalty.
        ridge: f64 = 0.0,
        /// The most passes over the data.
        iterations: usize = 20,
        /// Stop when a pass changes the objective by less than this share of it; 0 runs every pass.
        tolerance: f64 = 1e-4,
        /// The number of starts, of which the best is kept.
        restarts: usize = 1,
        /// About how many columns each update learns from. A batch holds several whole clips.
        batch_columns: usize = 512,
        /// The most columns that a pass draws from one clip, or `None` for all.
        clip_columns: Option<usize> = None,
    }
}

impl Settings for SparsePca {
    fn check(&self) -> Result<()> {
        self.online().check()
    }
}

impl SparsePca {
    /// The trainer of one start. It reads only a sample of the clips.
    pub fn trainer<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<SparseTrainer<T>> {
        SparseTrainer::new(&self.online(), data, ctx)
    }

    fn online(&self) -> Online {
        online!(self, true, FixedAtoms::default())
    }
}

impl<T: Real> Fit<T> for SparsePca {
    type Model = SparseCoder<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        self.online().fit(data, ctx)
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

impl<T: Real> Factorize<T> for SparsePca {
    fn factorize<'a>(
        &self,
        data: impl Into<CowMatrix<'a, T>>,
        ctx: &Context,
    ) -> Result<Factors<Self::Model, T>> {
        self.online().factorize(&*ClipsView::from_columns(data)?, ctx)
    }
}

impl<T: Real> FromAtoms<T> for SparsePca {
    fn model_from_atoms(&self, dictionary: DMatrix<T>) -> Result<Self::Model> {
        self.online().penalties().coder(dictionary)
    }
}
