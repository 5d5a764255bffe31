//! One thread's access to the solver, for trainers: sparse codes, warm starts and derivatives.

use super::active_set::{ActiveSet, Member};
use super::gram::Gram;
use super::supports::Supports;
use crate::atoms::check_whole_columns;
use crate::layout::aligned::Aligned;
use sonodict_core::{Error, Real, Result};
use sonodict_kernels::{Simd, dispatched, vectorized};
use std::sync::Arc;

/// The columns whose correlations are formed at once.
const BLOCK: usize = 18;

/// The workspace of a [`SparseCoder`](crate::SparseCoder) on one thread, for those who train a dictionary. It
/// allocates only when a code has more active atoms than any before it, and than 72.
///
/// ```
/// # use sonodict_factorize::{DMatrix, ElasticNet, Supports};
/// let coder = ElasticNet::default().sparsity(0.5).coder(DMatrix::<f32>::identity(3, 3))?;
/// let (mut entries, mut supports) = (Vec::new(), Supports::default());
/// coder.solver().solve(&[0.25, 2.0, 0.0], &Supports::default(), &mut |_, code| {
///     entries.extend(code.entries());
///     code.push_support(&mut supports);
/// })?;
/// assert_eq!(entries, [(1, 1.5)]);
/// # Ok::<(), sonodict_factorize::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SparseSolver<T: Real = f32> {
    correlations: Aligned<T>,
    active: ActiveSet<T>,
}

/// The code of one column, as a [`SparseSolver`] holds it.
#[derive(Debug)]
pub struct SparseCode<'a, T: Real = f32> {
    active: &'a ActiveSet<T>,
}

impl<T: Real> SparseSolver<T> {
    pub(super) fn new(gram: &Arc<Gram<T>>) -> Self {
        Self { correlations: Aligned::zeros(BLOCK * gram.width), active: ActiveSet::new(gram) }
    }

    /// Makes room for the largest code, so that no later solve allocates.
    pub(crate) fn reserve(&mut self) {
        self.active.reserve();
    }

    /// Writes the active entries of each column's code into `codes`, which holds zeros.
    pub(crate) fn solve_dense(&mut self, columns: &[T], codes: &mut [T]) -> Result<()> {
        let atoms = self.active.gram.gains.len();
        self.solve(columns, &Supports::default(), &mut |column, code| {
            code.entries().for_each(|(atom, value)| codes[column * atoms + atom] = value);
        })
    }

    /// Encodes the column-major `columns` in order, and shows `visit` each one's index and code.
    ///
    /// Each column starts from its entry in `start`, or cold if it has none. Any start gives the same objective.
    pub fn solve(
        &mut self,
        columns: &[T],
        start: &Supports,
        visit: &mut dyn FnMut(usize, SparseCode<'_, T>),
    ) -> Result<()> {
        let (rows, width, mut guesses) = (self.active.gram.rows, self.active.gram.width, start.columns());
        check_whole_columns(columns.len(), rows)?;
        for (block, columns) in columns.chunks(BLOCK * rows).enumerate() {
            self.active.gram.correlate(columns, &mut self.correlations);
            let correlations = self.correlations.chunks_exact(width).take(columns.len() / rows);
            for (index, correlations) in (block * BLOCK..).zip(correlations) {
                let solved = solve(&mut self.active, correlations, guesses.next().unwrap_or_default());
                let code = SparseCode { active: &self.active };
                if !solved || !code.entries().all(|(_, value)| value.is_finite()) {
                    return Err(Error::data(
                        "the activations are too large for this precision, or the input is not finite",
                        "scale the input down or the atoms up",
                    ));
                }
                visit(index, code);
            }
        }
        Ok(())
    }
}

dispatched!(
    fn solve<T: Real, S: Simd>(simd: S, active: &mut ActiveSet<T>, products: &[T], start: &[Member]) -> bool {
        active.solve(simd, products, start)
    }
);

impl<T: Real> SparseCode<'_, T> {
    /// Appends the active atoms to `supports`, for a later solve to start from.
    pub fn push_support(&self, supports: &mut Supports) {
        supports.push(self.support());
    }

    fn support(&self) -> &[Member] {
        &self.active.members
    }

    /// Each active atom and its activation.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (usize, T)> {
        let values = self.active.point.iter().zip(self.active.signs.iter());
        self.support().iter().zip(values).map(|(&member, (value, sign))| {
            let atom = member as usize / 2;
            (atom, T::of(value * sign * self.active.gram.gains[atom]))
        })
    }

    /// Appends the columns of a square matrix `R` with `R R' = (W'W + ridge I)^-1` on the active atoms,
    /// in the order of [`entries`](Self::entries). The code's derivatives all go through this inverse.
    pub fn extend_with_inverse_root(&self, out: &mut Vec<f64>) {
        let signs = self.support().iter().zip(self.active.signs.iter());
        let scales: Vec<f64> =
            signs.map(|(&member, sign)| sign * self.active.gram.gains[member as usize / 2]).collect();
        let first = out.len();
        out.resize(first + scales.len().pow(2), 0.0);
        vectorized!(|| {
            for (index, column) in self.active.factor.columns().enumerate() {
                let out = &mut out[first + index * scales.len()..];
                out.iter_mut()
                    .zip(column)
                    .zip(&scales)
                    .for_each(|((out, value), scale)| *out = value * scale);
            }
        });
    }
}
