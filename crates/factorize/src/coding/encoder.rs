//! One thread's access to the solver, for trainers: sparse codes, warm starts and derivatives.

use super::active_set::{ActiveSet, Member};
use super::gram::Gram;
use crate::layout::aligned::Aligned;
use sonodict_core::kernels::{Simd, WithSimd, dispatch};
use sonodict_core::{Error, Real, Result};

/// The columns whose correlations are formed at once.
const BLOCK: usize = 16;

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
    /// `start` gets a column's index and the support of the column before it, and may edit that into a
    /// guess at this column's support. Any guess gives the same objective. An empty one is a cold start.
    pub fn encode(
        &mut self,
        columns: &[T],
        start: &mut dyn FnMut(usize, &mut Vec<Member>),
        visit: &mut dyn FnMut(usize, Code<'_, T>),
    ) -> Result<()> {
        struct Solve<'s, 'a, T>(&'s mut ActiveSet<'a, T>, &'s [T], &'s [Member]);
        impl<T: Real> WithSimd for Solve<'_, '_, T> {
            type Output = bool;
            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) -> bool {
                self.0.solve(simd, self.1, self.2)
            }
        }

        let (gram, mut guess) = (self.gram, Vec::new());
        for (block, columns) in columns.chunks(BLOCK * gram.rows).enumerate() {
            gram.correlate(columns, &mut self.correlations);
            let correlations = self.correlations.chunks_exact(gram.width).take(columns.len() / gram.rows);
            for (index, correlations) in (block * BLOCK..).zip(correlations) {
                start(index, &mut guess);
                let solved = dispatch(Solve(&mut self.solver, correlations, &guess));
                let code = Code { gram, solver: &self.solver };
                if !solved || !code.entries().all(|(_, value)| value.is_finite()) {
                    return Err(Error::data(
                        "the activations are too large for this precision",
                        "scale the input down or the atoms up",
                    ));
                }
                guess.clone_from(&self.solver.members);
                visit(index, code);
            }
        }
        Ok(())
    }
}

impl<T: Real> Code<'_, T> {
    /// The active atoms with their signs, to start a later solve from.
    pub fn support(&self) -> &[Member] {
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
        out.reserve(scales.len().pow(2));
        for column in self.solver.factor.columns() {
            out.extend(column.iter().zip(&scales).map(|(value, scale)| value * scale));
        }
    }
}
