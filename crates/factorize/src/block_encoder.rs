//! Encoding for real time.

use crate::atoms::check_whole_columns;
use crate::coding::{coder::SparseCoder, solver::SparseSolver};
use crate::nmf::encode::{Coder, Workspace};
use crate::nmf::model::NmfModel;
use crate::sparse::nmf::{Solver, SparseNmfModel};
use sonodict_core::{Error, Real, Result, check};
use std::sync::Arc;

/// Encodes blocks of columns with no allocation, lock or thread, as an audio callback needs. It holds all its
/// memory from the start, and keeps nothing from one block to the next. A column gets the same bits as from its
/// model's `transform`, in a block of any size.
///
/// [`NmfModel::encoder`], [`SparseNmfModel::encoder`] and [`SparseCoder::encoder`] make one.
///
/// ```
/// # use sonodict_factorize::{DMatrix, Factorize, Nmf};
/// let model = Nmf::default().with_dictionary(DMatrix::<f32>::identity(2, 2))?;
/// let (mut encoder, mut activations) = (model.encoder()?, [0.0; 2]);
/// // In the callback, for each frame that is complete:
/// encoder.encode(&[4.0, 1.0], &mut activations)?;
/// assert_eq!(activations, [4.0, 1.0]);
/// # Ok::<(), sonodict_factorize::Error>(())
/// ```
#[derive(Clone)]
pub struct BlockEncoder<T: Real = f32> {
    method: Method<T>,
    rows: usize,
    atoms: usize,
    needs_nonnegative: bool,
}

#[derive(Clone)]
enum Method<T: Real> {
    ActiveSet(Box<SparseSolver<T>>),
    Iterative(Arc<Coder<T>>, Box<Workspace<T>>),
}

impl<T: Real> BlockEncoder<T> {
    /// The values in a column of input.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The values in a column of activations.
    pub fn atoms(&self) -> usize {
        self.atoms
    }

    /// Writes the `activations` (atoms x columns) of `columns` (rows x columns). Both hold column after column,
    /// and may be empty. Only an error allocates.
    pub fn encode(&mut self, columns: &[T], activations: &mut [T]) -> Result<()> {
        self.check(columns, activations.len())?;
        match &mut self.method {
            Method::ActiveSet(solver) => {
                activations.fill(T::zero());
                solver.solve_dense(columns, activations)
            }
            Method::Iterative(coder, workspace) => {
                coder.encode_into(columns, activations, workspace);
                if activations.iter().all(|value| value.is_finite()) {
                    return Ok(());
                }
                Err(Error::data(
                    "the activations are too large for this precision",
                    "scale the input down or the atoms up",
                ))
            }
        }
    }

    fn check(&self, columns: &[T], activations: usize) -> Result<()> {
        check_whole_columns(columns.len(), self.rows)?;
        let count = columns.len() / self.rows;
        if activations != count * self.atoms {
            let problem = format!(
                "there is room for {activations} activations, and {count} columns have {} each",
                self.atoms
            );
            return Err(Error::shape(problem, "give atoms x columns values"));
        }
        // The shared checks use threads on long input, so they only word a fault that is already known.
        let lowest = if self.needs_nonnegative { T::zero() } else { T::min_value() };
        if !columns.iter().fold(true, |usable, &value| usable & (value >= lowest) & (value <= T::max_value()))
        {
            check::finite(columns, self.rows)?;
            check::nonnegative("NMF", columns, self.rows)?;
        }
        Ok(())
    }
}

impl<T: Real> std::fmt::Debug for BlockEncoder<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("BlockEncoder")
            .field("rows", &self.rows)
            .field("atoms", &self.atoms)
            .finish_non_exhaustive()
    }
}

impl<T: Real> SparseCoder<T> {
    /// An encoder for real time. It holds `atoms^2` doubles, which is room for a code that uses every atom.
    pub fn encoder(&self) -> Result<BlockEncoder<T>> {
        let (rows, atoms) = self.dictionary().shape();
        check::memory::<f64>("atoms", &[&[atoms, atoms]])?;
        let mut solver = self.solver();
        solver.reserve();
        Ok(BlockEncoder {
            method: Method::ActiveSet(Box::new(solver)),
            rows,
            atoms,
            needs_nonnegative: false,
        })
    }
}

impl<T: Real> NmfModel<T> {
    /// An encoder for real time. [`Nmf::encoding_iterations`](crate::Nmf::encoding_iterations) bounds a column's time.
    /// A model with `smoothness` has none, since its activations depend on later columns.
    pub fn encoder(&self) -> Result<BlockEncoder<T>> {
        let coder = self.coder()?;
        let ((rows, atoms), workspace) = (coder.shape(), coder.real_time_workspace());
        Ok(BlockEncoder {
            method: Method::Iterative(Arc::new(coder), Box::new(workspace)),
            rows,
            atoms,
            needs_nonnegative: true,
        })
    }
}

impl<T: Real> SparseNmfModel<T> {
    /// An encoder for real time.
    pub fn encoder(&self) -> Result<BlockEncoder<T>> {
        match &self.0 {
            Solver::Exact(coder) => Ok(BlockEncoder { needs_nonnegative: true, ..coder.encoder()? }),
            Solver::Dense(model) => model.encoder(),
        }
    }
}
