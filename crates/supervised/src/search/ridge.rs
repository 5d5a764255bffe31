//! Weighted ridge regression in its dual form. One inverse serves any targets and any subset of the vectors,
//! and gives each vector the score that it would have if it had been left out.

use sonodict_core::{Context, DMatrix, Error, Result};
use sonodict_kernels::{Cholesky, product, vectorized, view};
use sonodict_linear::gram;

pub(super) struct Ridge {
    /// The vectors, each times its entry of `roots`, which are the roots of their weights.
    vectors: DMatrix<f32>,
    roots: Vec<f64>,
    /// The inverse of their Gram matrix with the ridge. Leaving vectors out takes its entries, and not only solves.
    inverse: DMatrix<f64>,
}

pub(super) struct Solution {
    pub coefficients: Vec<f32>,
    /// For each vector, what the fit to all others gives it.
    pub scores: Vec<f32>,
}

impl Ridge {
    pub fn new(mut vectors: DMatrix<f32>, weights: &[f64], ridge: f64, ctx: &Context) -> Result<Self> {
        let roots = Vec::from_iter(weights.iter().map(|weight| weight.sqrt()));
        vectors.column_iter_mut().zip(&roots).for_each(|(mut vector, &root)| vector *= root as f32);
        let mut gram = gram(&vectors, ctx)?;
        (0..gram.nrows()).for_each(|at| gram[(at, at)] += ridge);
        let factor = Cholesky::new(gram)
            .ok_or_else(|| Error::data("the windows are not finite", "check the recordings"))?;
        Ok(Self { inverse: factor.solve(DMatrix::identity(roots.len(), roots.len())), vectors, roots })
    }

    /// Fits the vectors to their targets, but for those that are `left_out`.
    pub fn solve(&self, targets: &[f64], left_out: &[usize]) -> Solution {
        let count = targets.len();
        let side = |at: usize, _| targets[at] * self.roots[at];
        let mut duals = product(view(&self.inverse), view(&DMatrix::from_fn(count, 1, side)));
        let mut diagonal = self.inverse.diagonal();
        // Taking a vector out is a step of Gaussian elimination on the inverse.
        let mut steps: Vec<Vec<f64>> = Vec::new();
        for &out in left_out {
            let mut step = self.inverse.column(out).as_slice().to_vec();
            vectorized!(|| {
                for earlier in &steps {
                    let share = earlier[out];
                    step.iter_mut().zip(earlier).for_each(|(value, earlier)| *value -= share * earlier);
                }
            });
            let pivot = step[out].sqrt();
            let share = duals[out] / pivot;
            for (at, value) in step.iter_mut().enumerate() {
                *value /= pivot;
                duals[at] -= share * *value;
                diagonal[at] -= *value * *value;
            }
            steps.push(step);
        }
        let coefficients = product(view(&self.vectors), view(&duals.map(|dual| dual as f32)));
        let fitted = product(view(&self.vectors).transpose(), view(&coefficients));
        let score = |at: usize| match left_out.contains(&at) {
            false => targets[at] - duals[at] / diagonal[at] / self.roots[at],
            true => f64::from(fitted[at]) / self.roots[at],
        };
        Solution {
            coefficients: coefficients.as_slice().to_vec(),
            scores: (0..count).map(|at| score(at) as f32).collect(),
        }
    }
}
