//! The settings of convolutive NMF.

use crate::fixed::FixedAtoms;
use crate::solvers::budget;
use crate::solvers::divergence::Divergence;
use sonodict_core::{Result, Settings, check, parameters};

parameters! {
    optional_serde;
    /// Convolutive NMF: minimises `D_beta(V | sum over t of W_t H_t)` over `W, H >= 0`, where `W_t` holds
    /// frame `t` of every atom and `H_t` is `H` delayed by `t` columns within each clip.
    ///
    /// An iteration costs 8 to 12 `rows * atom_frames * atoms * columns` operations. The model is that of
    /// Smaragdis (2004). The solver is that of [`Nmf`](crate::Nmf), and updates `H` from all delays at once,
    /// so the objective never rises. [`factorize`](crate::Factorize::factorize) takes its matrix as one clip.
    ///
    /// ```
    /// # use sonodict_factorize::{Context, ConvNmf, DMatrix, Factorize};
    /// let sweeps = DMatrix::from_fn(3, 40, |row, column| f32::from(column % 8 == row));
    /// let factors = ConvNmf::default().atoms(1).atom_frames(3).restarts(8).factorize(sweeps.clone(), &Context::default())?;
    /// assert!((factors.model.reconstruct(factors.activations.as_view())? - sweeps).norm() < 0.01);
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub struct ConvNmf {
        /// The number of atoms, fixed ones included.
        atoms: usize = 40,
        /// The first atoms of the dictionary, each with its frames stacked, earliest first. They come back bit for bit.
        fixed_atoms: FixedAtoms = FixedAtoms::default(),
        /// The length of an atom, in columns.
        atom_frames: usize = 8,
        /// The divergence, from -3 to 6: 2 is half the squared error, 1 Kullback-Leibler, 0 Itakura-Saito.
        beta: f64 = 1.0,
        /// The most passes over the data.
        iterations: usize = 100,
        /// Stop when five iterations gain, on average, at most this share of the objective; 0 runs them all.
        tolerance: f64 = 1e-4,
        /// The number of runs from random patches of the data, of which the best is kept.
        restarts: usize = 1,
        /// The most updates of a clip when it is encoded.
        encoding_iterations: usize = 100,
        /// A clip's encoding stops when an update gains less than this share of its divergence.
        encoding_tolerance: f64 = 2e-3,
    }
}

impl Settings for ConvNmf {
    fn check(&self) -> Result<()> {
        self.divergence().map(drop)
    }
}

impl ConvNmf {
    /// Checks the settings, and gives their divergence.
    pub(super) fn divergence(&self) -> Result<Divergence> {
        check::atoms("atoms", self.atoms)?;
        self.fixed_atoms.check(self.atoms)?;
        check::within("atom-frames", self.atom_frames, 1..=1024)?;
        budget::check_training(self.iterations, self.tolerance, self.restarts)?;
        budget::check_encoding(self.encoding_iterations, self.encoding_tolerance)?;
        Divergence::new(self.beta)
    }
}
