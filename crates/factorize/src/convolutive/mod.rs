//! NMF with atoms that span several frames, and dictionaries clustered from many small factorisations.

mod clustered;
mod model;
mod sequences;
mod shift;
#[cfg(test)]
mod tests;
mod train;

pub use clustered::{ClusteredNmf, ClusteredNmfModel};
pub use model::ConvNmfModel;

use crate::solvers::budget::{self, best_of};
use crate::solvers::divergence::Divergence;
use crate::{Factorize, Factors};
use sequences::Sequences;
use sonodict_core::{Axes, Context, DMatrix, Fit, Fitted, Real, Result, Settings, Source, check, parameters};
use sonodict_core::{Budget, ClipsView, CowMatrix, FromAtoms};

parameters! {
    optional_serde;
    /// Convolutive NMF: minimises `D_beta(V | sum over t of W_t H_t)` over `W, H >= 0`, where `W_t` holds
    /// frame `t` of every atom and `H_t` is `H` delayed by `t` columns within each clip.
    ///
    /// An iteration costs 8 to 12 `rows * atom_frames * atoms * columns` operations. The model is that of
    /// Smaragdis (2004). The solver is that of [`Nmf`](crate::Nmf), and updates `H` from all delays at once,
    /// so the objective never rises. [`factorize`](Factorize::factorize) takes its matrix as one clip.
    ///
    /// ```
    /// # use sonodict_factorize::{Context, ConvNmf, DMatrix, Factorize};
    /// let sweeps = DMatrix::from_fn(3, 40, |row, column| f32::from(column % 8 == row));
    /// let factors = ConvNmf::default().atoms(1).atom_frames(3).restarts(8).factorize(sweeps.clone(), &Context::default())?;
    /// assert!((factors.model.reconstruct(factors.activations.as_view())? - sweeps).norm() < 0.01);
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub struct ConvNmf {
        /// The number of atoms.
        atoms: usize = 40,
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
    fn divergence(&self) -> Result<Divergence> {
        check::atoms("atoms", self.atoms)?;
        check::within("atom-frames", self.atom_frames, 1..=1024)?;
        budget::check_training(self.iterations, self.tolerance, self.restarts)?;
        budget::check_encoding(self.encoding_iterations, self.encoding_tolerance)?;
        Divergence::new(self.beta)
    }

    /// Atoms of unit norm with their frames stacked, from clips of nonnegative, column-major values.
    fn learn<T: Real>(&self, clips: &[&[T]], rows: usize, ctx: &Context) -> Result<Fitted<DMatrix<T>>> {
        let divergence = self.divergence()?;
        let columns = clips.iter().map(|clip| shift::padded_columns(clip.len() / rows)).sum();
        check::supported("atoms", self.atoms, columns, "columns")?;
        let dictionaries = [6, self.atoms, self.atom_frames, shift::padded_columns(rows)];
        check::memory::<T>("atoms", &[&[2, rows, columns], &[3, self.atoms, columns], &dictionaries])?;
        let sequences = Sequences::new(clips, rows, self.atom_frames, divergence);
        let budget = Budget { iterations: self.iterations, tolerance: self.tolerance };
        let run = |_, ctx: &Context| train::run(&sequences, self.atoms, budget, ctx);
        best_of(self.restarts, ctx, |fitted: &Fitted<_>| &fitted.trace, run)
    }
}

impl<T: Real> Fit<T> for ConvNmf {
    type Model = ConvNmfModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<ConvNmfModel<T>>> {
        self.check()?;
        let clips = data.read_all()?;
        check::some_clips(clips.len())?;
        check::nonnegative("convolutive NMF", clips.as_slice(), clips.rows())?;
        let values: Vec<_> = (0..clips.len()).map(|index| clips.clip_slice(index)).collect();
        let fitted = self.learn(&values, clips.rows(), ctx)?;
        Ok(Fitted::new(self.with_dictionary(fitted.model)?, fitted.trace))
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

impl<T: Real> Factorize<T> for ConvNmf {
    fn factorize<'a>(
        &self,
        data: impl Into<CowMatrix<'a, T>>,
        ctx: &Context,
    ) -> Result<Factors<ConvNmfModel<T>, T>> {
        let data = data.into();
        Factors::fit(self, &*ClipsView::single(data, Axes::default())?, ctx)
    }
}

impl<T: Real> FromAtoms<T> for ConvNmf {
    /// Each column of `dictionary` is an atom's frames stacked, earliest first.
    fn model_from_atoms(&self, dictionary: DMatrix<T>) -> Result<ConvNmfModel<T>> {
        ConvNmfModel::new(self, dictionary)
    }
}
