//! The settings of NMF.

use super::objective::Objective;
use super::start::NmfStart;
use crate::fixed::FixedAtoms;
use crate::solvers::budget;
use crate::solvers::divergence::Divergence;
use sonodict_core::{Result, Settings, check, parameters};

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
    /// [`factorize_with`](Self::factorize_with) takes weights, missing entries and factors to continue from, and
    /// [`choose_atoms`](Self::choose_atoms) finds the rank.
    ///
    /// ```
    /// # use sonodict_factorize::{Context, DMatrix, Factorize, Nmf};
    /// let data = DMatrix::from_fn(6, 40, |row, column| ((row + 1) * (column % 5 + 1)) as f32);
    /// let factors = Nmf::default().atoms(2).beta(1.0).factorize(data.clone(), &Context::default())?;
    /// assert!((factors.model.dictionary() * factors.activations - &data).norm() < 0.01 * data.norm());
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub struct Nmf {
        /// The number of atoms, fixed ones included.
        atoms: usize = 128,
        /// The first atoms of the dictionary, which come back bit for bit.
        fixed_atoms: FixedAtoms = FixedAtoms::default(),
        /// The divergence, from -3 to 6: 2 is half the squared error, 1 Kullback-Leibler, 0 Itakura-Saito.
        beta: f64 = 2.0,
        /// The weight of the activations' squared changes from one column of a clip to the next, in training and in
        /// encoding. It has no unit: near 1, a change costs about as much as a misfit of the same size.
        smoothness: f64 = 0.0,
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
    /// Checks the settings, and gives the objective that they stand for with this L1 penalty.
    pub(super) fn objective(&self, sparsity: f64) -> Result<Objective> {
        check::atoms("atoms", self.atoms)?;
        self.fixed_atoms.check(self.atoms)?;
        budget::check_training(self.iterations, self.tolerance, self.restarts)?;
        budget::check_encoding(self.encoding_iterations, self.encoding_tolerance)?;
        check::not_negative("sparsity", sparsity)?;
        check::within("smoothness", self.smoothness, 0.0..=1e6)?;
        Ok(Objective { divergence: Divergence::new(self.beta)?, sparsity, smoothness: self.smoothness })
    }
}
