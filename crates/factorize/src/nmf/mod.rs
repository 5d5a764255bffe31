//! Nonnegative matrix factorisation under any beta divergence.

mod encode;
mod model;
mod sample;
mod schemes;
mod start;
#[cfg(test)]
mod tests;
mod train;

pub use model::NmfModel;
pub use start::NmfStart;

use crate::Factorize;
use crate::atoms::{check_nonnegative_dictionary, make_positive};
use crate::solvers::budget::{self, best_of};
use crate::solvers::descent::Solution;
use crate::solvers::divergence::Divergence;
use schemes::Objective;
use sonodict_core::{Budget, FromAtoms};
use sonodict_core::{
    Context, DMatrix, Error, Fit, Fitted, Real, Result, Settings, Source, check, parameters,
};
use sonodict_kernels::normalize;
use train::{Given, Training};

parameters! {
    optional_serde;
    /// Nonnegative matrix factorisation: minimises `D_beta(V | W H)` over `W, H >= 0`.
    ///
    /// An iteration costs 8 to 12 `rows * atoms * columns` operations. At `beta = 2` the solver is HALS
    /// (Cichocki and Phan, 2009), and otherwise multiplicative updates (Févotte and Idier, 2011). Both
    /// have momentum, and discard any step that would raise the objective.
    ///
    /// The trace is the objective of the factors in training. The model encodes from a cold start, so
    /// the objective of its activations differs from the last value by what either left unconverged.
    ///
    /// ```
    /// # use sonodict_factorize::{Context, DMatrix, Factorize, Nmf};
    /// let data = DMatrix::from_fn(6, 40, |row, column| ((row + 1) * (column % 5 + 1)) as f32);
    /// let factors = Nmf::default().atoms(2).beta(1.0).factorize(data.clone(), &Context::default())?;
    /// assert!((factors.model.dictionary() * factors.activations - &data).norm() < 0.01 * data.norm());
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub struct Nmf {
        /// The number of atoms.
        atoms: usize = 128,
        /// The divergence, from -3 to 6: 2 is half the squared error, 1 Kullback-Leibler, 0 Itakura-Saito.
        beta: f64 = 2.0,
        /// The most passes over the data.
        iterations: usize = 100,
        /// Stop when five iterations gain, on average, at most this share of the objective; 0 runs them all.
        tolerance: f64 = 1e-4,
        /// The number of runs, of which the best is kept. All but the first start at random.
        restarts: usize = 1,
        /// How the first run chooses its atoms.
        start: NmfStart = NmfStart::Nndsvd,
        /// The most updates of a column when it is encoded.
        encoding_iterations: usize = 100,
        /// A column's encoding stops when an update gains less than this share of its divergence.
        encoding_tolerance: f64 = 2e-3,
    }
}

impl Settings for Nmf {
    fn check(&self) -> Result<()> {
        self.objective(0.0).map(drop)
    }
}

impl Nmf {
    /// Fits as [`Fit::fit`] does, with `atoms` (rows x at most [`atoms`](Self::atoms)) as the first
    /// atoms of the start. The first `frozen` of them come back bit for bit.
    ///
    /// ```
    /// # use sonodict_factorize::{Clips, Context, DMatrix, Nmf};
    /// let data = Clips::from_columns(DMatrix::from_fn(3, 20, |row, column| (1 + row * column % 4) as f32))?;
    /// let hum = DMatrix::from_vec(3, 1, vec![5.0, 1.0, 0.0]);
    /// let model = Nmf::default().atoms(3).fit_from(&data, &hum, 1, &Context::default())?.model;
    /// assert_eq!(model.dictionary().column(0), hum.column(0));
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub fn fit_from<T: Real>(
        &self,
        data: &dyn Source<T>,
        atoms: &DMatrix<T>,
        frozen: usize,
        ctx: &Context,
    ) -> Result<Fitted<NmfModel<T>>> {
        self.check()?;
        check_nonnegative_dictionary(atoms)?;
        check::within("frozen", frozen, 0..=atoms.ncols())?;
        if atoms.ncols() > self.atoms {
            let problem = format!("{} is fewer than the {} starting atoms", self.atoms, atoms.ncols());
            return Err(Error::setting("atoms", problem, "raise it, or give fewer starting atoms"));
        }
        let clips = data.read_all()?;
        check::rows(clips.rows(), atoms.nrows())?;
        self.learn(clips.as_slice(), clips.rows(), 0.0, Given { atoms: atoms.as_slice(), frozen }, ctx)
    }

    /// Fits with `sparsity * sum(H)` added to the objective, for atoms of unit norm.
    pub(crate) fn fit_penalised<T: Real>(
        &self,
        data: &dyn Source<T>,
        sparsity: f64,
        ctx: &Context,
    ) -> Result<Fitted<NmfModel<T>>> {
        self.objective(sparsity)?;
        let clips = data.read_all()?;
        self.learn(clips.as_slice(), clips.rows(), sparsity, Given { atoms: &[], frozen: 0 }, ctx)
    }

    /// A model that encodes on `dictionary` with `sparsity * norm(atom) * activation` as the penalty.
    pub(crate) fn with_penalty<T: Real>(&self, dictionary: DMatrix<T>, sparsity: f64) -> Result<NmfModel<T>> {
        NmfModel::new(self, dictionary, sparsity)
    }

    /// Checks the settings, and gives the objective that they stand for.
    fn objective(&self, sparsity: f64) -> Result<Objective> {
        check::atoms("atoms", self.atoms)?;
        budget::check_training(self.iterations, self.tolerance, self.restarts)?;
        budget::check_encoding(self.encoding_iterations, self.encoding_tolerance)?;
        check::not_negative("sparsity", sparsity)?;
        Ok(Objective { divergence: Divergence::new(self.beta)?, sparsity })
    }

    fn learn<T: Real>(
        &self,
        values: &[T],
        rows: usize,
        sparsity: f64,
        given: Given<T>,
        ctx: &Context,
    ) -> Result<Fitted<NmfModel<T>>> {
        let objective = self.objective(sparsity)?;
        check::some_clips(values.len())?;
        check::nonnegative("NMF", values, rows)?;
        let (atoms, columns) = (self.atoms, values.len() / rows);
        check::supported("atoms", atoms, columns, "columns")?;
        // HALS works on Gram matrices; both solvers keep the activations of three iterations.
        let grams = if objective.is_least_squares() { 4 } else { 0 };
        check::memory::<T>(
            "atoms",
            &[&[rows, columns], &[3, atoms, columns], &[6, rows, atoms], &[grams, atoms, atoms]],
        )?;

        let training = Training::new(values, rows, objective, given);
        let budget = Budget { iterations: self.iterations, tolerance: self.tolerance };
        let start = |restart| if restart == 0 { self.start } else { NmfStart::Random };
        let run = |restart, ctx: &Context| training.run(start(restart), self.atoms, budget, ctx);
        let best = best_of(self.restarts, ctx, |solution: &Solution<T>| &solution.trace, run)?;
        if sparsity > 0.0 && training.has_vanished(&best) {
            ctx.warn(format!("`sparsity` = {sparsity} is so high that all activations vanish; lower it"));
        }

        let Solution { mut dictionary, mut trace, .. } = best;
        for atom in dictionary.as_mut_slice().chunks_exact_mut(rows) {
            // An atom that died in the last iterations becomes flat, so that every atom has unit norm.
            if normalize(atom) == 0.0 {
                make_positive(atom);
            }
        }
        let frozen = ..given.frozen * rows;
        dictionary.as_mut_slice()[frozen].copy_from_slice(&given.atoms[frozen]);
        let unit = training.gain.as_f64().powf(-objective.divergence.beta());
        trace.objective.iter_mut().for_each(|value| *value *= unit);
        Ok(Fitted::new(NmfModel::new(self, dictionary, sparsity)?, trace))
    }
}

impl<T: Real> Fit<T> for Nmf {
    type Model = NmfModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<NmfModel<T>>> {
        self.fit_penalised(data, 0.0, ctx)
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

impl<T: Real> Factorize<T> for Nmf {}

impl<T: Real> FromAtoms<T> for Nmf {
    fn model_from_atoms(&self, dictionary: DMatrix<T>) -> Result<NmfModel<T>> {
        self.with_penalty(dictionary, 0.0)
    }
}
