//! Exact sparse codes on a fixed dictionary.

mod active_set;
mod encoder;
mod factor;
mod gram;
mod supports;
#[cfg(test)]
mod tests;

pub use encoder::{Code, Encoder};
pub use supports::Supports;

use crate::atoms::check_dictionary;
use gram::Gram;
use sonodict_core::{Clips, DMatrix, DMatrixView, Dictionary, Real, Result, Settings, Stage, check};
use sonodict_kernels::copied;
use sonodict_kernels::parallel::*;
use std::sync::Arc;

sonodict_core::parameters! {
    optional_serde;
    /// The elastic net: for a column `v` and a dictionary `W`, the code `h` that minimises
    /// `1/2 |v - Wh|^2 + sparsity |h|_1 + ridge/2 |h|^2`, with `h >= 0` unless `signed`. With no penalty
    /// it is nonnegative least squares.
    ///
    /// A code of `s` active atoms costs about `atoms (rows + s^2)` multiplications, and is exact up to
    /// rounding. The method is the active set of Lawson and Hanson, *Solving Least Squares Problems*, 1974.
    ///
    /// ```
    /// # use sonodict_factorize::{DMatrix, ElasticNet};
    /// let coder = ElasticNet::default().sparsity(0.5).coder(DMatrix::<f32>::identity(3, 3))?;
    /// let codes = coder.encode(DMatrix::from_vec(3, 1, vec![2.0, 0.25, -1.0]).as_view())?;
    /// assert_eq!(codes.as_slice(), [1.5, 0.0, 0.0]);
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub struct ElasticNet {
        /// The weight of the L1 penalty, in the data's units when atoms have unit length.
        sparsity: f64 = 0.0,
        /// The weight of the squared penalty.
        ridge: f64 = 0.0,
        /// Whether activations may be negative.
        signed: bool = false,
    }
}

impl ElasticNet {
    /// A coder on `dictionary` (rows x atoms). Atoms may have any length and sign, and may repeat.
    pub fn coder<T: Real>(&self, dictionary: DMatrix<T>) -> Result<SparseCoder<T>> {
        self.check()?;
        check::atoms("atoms", dictionary.ncols())?;
        check_dictionary(&dictionary)?;
        check::size(dictionary.ncols(), dictionary.ncols() + dictionary.nrows())?;
        let gram = Arc::new(Gram::new(&dictionary, self));
        Ok(SparseCoder { settings: self.clone(), dictionary, gram })
    }
}

/// A dictionary with the penalties of an [`ElasticNet`]. As a [`Stage`] it maps each column to its
/// code, which depends on that column alone.
///
/// ```
/// # use sonodict_factorize::{DMatrix, ElasticNet, SparseCoder, Stage};
/// let coder: SparseCoder = ElasticNet::default().signed(true).coder(DMatrix::identity(2, 2))?;
/// assert_eq!(coder.transform_matrix(DMatrix::from_element(2, 1, -3.0).as_view())?[0], -3.0);
/// # Ok::<(), sonodict_factorize::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SparseCoder<T: Real = f32> {
    settings: ElasticNet,
    dictionary: DMatrix<T>,
    gram: Arc<Gram<T>>,
}

impl<T: Real> SparseCoder<T> {
    /// Rows x atoms.
    pub fn dictionary(&self) -> &DMatrix<T> {
        &self.dictionary
    }

    /// The penalties.
    pub fn settings(&self) -> &ElasticNet {
        &self.settings
    }

    /// Atoms x columns, from rows x columns, on all threads.
    pub fn encode(&self, data: DMatrixView<'_, T>) -> Result<DMatrix<T>> {
        check::rows(data.nrows(), self.dictionary.nrows())?;
        let data = copied(data);
        check::finite(data.as_slice(), data.nrows())?;
        self.encode_columns(data.as_slice())
    }

    /// A workspace for one thread.
    #[doc(hidden)]
    pub fn encoder(&self) -> Encoder<'_, T> {
        Encoder::new(&self.gram)
    }

    fn encode_columns(&self, values: &[T]) -> Result<DMatrix<T>> {
        const BLOCK: usize = 36;
        let (rows, atoms) = self.dictionary.shape();
        let columns = values.len() / rows;
        check::size(atoms, columns)?;
        let mut codes = vec![T::zero(); atoms * columns];
        codes
            .par_chunks_mut(atoms * BLOCK)
            .zip(values.par_chunks(rows * BLOCK))
            .map_init(
                || self.encoder(),
                |encoder, (codes, values)| {
                    encoder.encode(values, &Supports::default(), &mut |index, code| {
                        code.entries().for_each(|(atom, value)| codes[index * atoms + atom] = value);
                    })
                },
            )
            .collect::<Result<()>>()?;
        Ok(DMatrix::from_vec(atoms, columns, codes))
    }
}

impl<T: Real> Dictionary<T> for SparseCoder<T> {
    fn atoms(&self) -> DMatrix<T> {
        self.dictionary.clone()
    }
}

impl<T: Real> Stage<T> for SparseCoder<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::rows(clips.rows(), self.dictionary.nrows())?;
        clips.with_columns(self.encode_columns(clips.as_slice())?)
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        Some(self)
    }
}

sonodict_core::saved_as_fields!(
    SparseCoder,
    "sparse-coder",
    |state, settings: setting, dictionary: matrix| {
        ElasticNet::coder(&settings, dictionary).map_err(|cause| state.damaged(cause))
    }
);

impl Settings for ElasticNet {
    fn check(&self) -> Result<()> {
        check::not_negative("sparsity", self.sparsity)?;
        check::not_negative("ridge", self.ridge)
    }
}
