//! One thread's access to the solver, for trainers: sparse codes, warm starts and derivatives.

use super::Supports;
use super::active_set::{ActiveSet, Member};
use super::gram::Gram;
use crate::layout::aligned::Aligned;
use sonodict_core::{Error, Real, Result};
use sonodict_kernels::{Simd, dispatched};

/// The columns whose correlations are formed at once.
const BLOCK: usize = 18;

/// The workspace of a [`SparseCoder`](super::SparseCoder) on one thread.
#[doc(hidden)]
pub struct Encoder<'a, T> {
    gram: &'a Gram<T>,
    correlations: Aligned<T>,
    solver: ActiveSet<'a, T>,
}

/// The code of one column.
#[doc(hidden)]
pub struct Code<'a, T> {
    gram: &'a Gram<T>,
    solver: &'a ActiveSet<'a, T>,
}

impl<'a, T: Real> Encoder<'a, T> {
    pub(super) fn new(gram: &'a Gram<T>) -> Self {
        Self { gram, correlations: Aligned::zeros(BLOCK * gram.width), solver: ActiveSet::new(gram) }
    }

    /// Encodes whole, finite `columns` in order, and shows `visit` each one's index and code.
    ///
    /// Each column starts from its entry in `start`, or cold if it has none. Any gives the same objective.
    pub fn encode(
        &mut self,
        columns: &[T],
        start: &Supports,
        visit: &mut dyn FnMut(usize, Code<'_, T>),
    ) -> Result<()> {
        let (gram, mut guesses) = (self.gram, start.columns());
        for (block, columns) in columns.chunks(BLOCK * gram.rows).enumerate() {
            gram.correlate(columns, &mut self.correlations);
            let correlations = self.correlations.chunks_exact(gram.width).take(columns.len() / gram.rows);
            for (index, correlations) in (block * BLOCK..).zip(correlations) {
                let solved = solve(&mut self.solver, correlations, guesses.next().unwrap_or_default());
                let code = Code { gram, solver: &self.solver };
                if !solved || !code.entries().all(|(_, value)| value.is_finite()) {
                    return Err(Error::data(
                        "the activations are too large for this precision",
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
    fn solve<T: Real, S: Simd>(
        simd: S,
        solver: &mut ActiveSet<'_, T>,
        products: &[T],
        start: &[Member],
    ) -> bool {
        solver.solve(simd, products, start)
    }
);

impl<T: Real> Code<'_, T> {
    /// The active atoms with their signs, to start a later solve from.
    pub(super) fn support(&self) -> &[Member] {
        &self.solver.members
    }

    /// Each active atom and its activation.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (usize, T)> {
        let values = self.solver.point.iter().zip(self.solver.signs.iter());
        self.support().iter().zip(values).map(|(&member, (value, sign))| {
            let atom = member as usize / 2;
            (atom, T::of(value * sign * self.gram.gains[atom]))
        })
    }

    /// Appends the columns of a square matrix `R` with `R R' = (W'W + ridge I)^-1` on the active atoms,
    /// in the order of [`entries`](Self::entries). The code's derivatives all go through this inverse.
    pub fn extend_with_inverse_root(&self, out: &mut Vec<f64>) {
        let signs = self.support().iter().zip(self.solver.signs.iter());
        let scales: Vec<f64> =
            signs.map(|(&member, sign)| sign * self.gram.gains[member as usize / 2]).collect();
        let first = out.len();
        out.resize(first + scales.len().pow(2), 0.0);
        sonodict_kernels::vectorized!(|| {
            for (index, column) in self.solver.factor.columns().enumerate() {
                let out = &mut out[first + index * scales.len()..];
                out.iter_mut()
                    .zip(column)
                    .zip(&scales)
                    .for_each(|((out, value), scale)| *out = value * scale);
            }
        });
    }
}
