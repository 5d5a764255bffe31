//! A preconditioner that flattens the few directions in which correlated features vary most.

use crate::axes::leading_axes;
use crate::tiles::TILE;
use sonodict_core::{DMatrix, Random, Real, Result};
use sonodict_kernels::{columns_of, columns_of_mut, gemm_add, product, view};

/// The most directions that are flattened.
const RANK: usize = 48;
/// The most vectors that they are estimated from.
const SAMPLE: usize = 512;

/// `I - F F'` on the features, which lowers the largest eigenvalues of their covariance to one level, and a
/// factor that brings the intercepts to that level too.
pub(super) struct Deflation<T> {
    /// `F`: features x directions.
    directions: DMatrix<T>,
    level: T,
}

impl<T: Real> Deflation<T> {
    /// Estimates the covariance's leading directions by one step of subspace iteration, which costs about
    /// as much as two evaluations of the objective.
    pub fn new(tiles: &[[T; TILE]], features: usize, count: usize) -> Result<Self> {
        let mut random = Random::new(0, 0);
        let chosen = random.sample(count, SAMPLE);
        let mut values = Vec::with_capacity(features * chosen.len());
        for index in &chosen {
            values.extend(
                tiles[index / TILE * (features + 1)..][..features].iter().map(|row| row[index % TILE]),
            );
        }
        let sample = DMatrix::from_vec(features, chosen.len(), values);
        let probes = sample.select_columns(&random.sample(chosen.len(), RANK.min(features)));

        let (_, basis) = principal_axes(&product(view(&sample).transpose(), view(&probes)))?;
        let (energies, mut directions) = principal_axes(&product(view(&sample), view(&basis)))?;
        // The penalty curves every direction a little, so nothing is gained by going much below 1.
        let variance = |energy: &f64| energy / chosen.len() as f64 + 0.03;
        let level = energies.last().map_or(1.0, variance);
        for (mut direction, energy) in directions.column_iter_mut().zip(&energies) {
            direction *= T::of((1.0 - level / variance(energy)).sqrt());
        }
        Ok(Self { directions, level: T::of(level) })
    }

    /// `gradient` has a column for each feature, then one for the intercepts.
    pub fn apply(&self, gradient: &mut [T]) {
        let (features, directions) = (self.directions.nrows(), view(&self.directions));
        let width = gradient.len() / (features + 1);
        let (weights, intercepts) = gradient.split_at_mut(width * features);
        let shares = product(columns_of(weights, width), directions);
        gemm_add(columns_of_mut(weights, width), -T::one(), view(&shares), directions.transpose());
        intercepts.iter_mut().for_each(|slope| *slope *= self.level);
    }
}

/// The squared singular values of a tall matrix and its left singular vectors, without those so small
/// that single precision would leave them far from orthogonal.
fn principal_axes<T: Real>(matrix: &DMatrix<T>) -> Result<(Vec<f64>, DMatrix<T>)> {
    let gram = product(view(matrix).transpose(), view(matrix)).map(T::as_f64);
    if gram.iter().any(|value| !value.is_finite()) || gram.amax() < 1e-20 {
        return Ok((Vec::new(), DMatrix::zeros(matrix.nrows(), 0)));
    }
    leading_axes(matrix, &gram, 2e-5)
}
