//! The scatter within classes, as an operator.

use crate::columns::ColumnTargets;
use crate::gram::gram;
use sonodict_core::nalgebra::DVector;
use sonodict_core::{Context, DMatrix, Real, Result};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{Cholesky, gemm, gemm_add, length, product, sum_blocks, vectorized, view, view_mut};

/// Vectors in a block, which stays in cache between its two products.
const BLOCK: usize = 36;
/// The most runs of blocks, which are summed in parallel.
const RUNS: usize = 32;
/// The most vectors whose Gram matrix is formed. Its cost grows with their square.
const GRAM_VECTORS: usize = 4096;

/// Training vectors in units that make their summed variance one.
pub(super) struct Scatter<T> {
    /// Each vector less its class's mean, times the root of its weight.
    residuals: DMatrix<T>,
    /// Features x classes: each class's mean less `center`, or zeros for a class with no vector.
    pub means: DMatrix<f64>,
    /// The mean of all vectors, in their own units.
    pub center: DVector<f64>,
    /// The root of their summed variance, or one if they are all the same.
    pub unit: f64,
}

impl<T: Real> Scatter<T> {
    pub fn new(mut vectors: DMatrix<T>, targets: &ColumnTargets) -> Self {
        let ColumnTargets { labels, weights, class_totals } = targets;
        let rows = vectors.nrows();
        let mut means = DMatrix::<f64>::zeros(rows, class_totals.len());
        vectorized!(|| {
            for ((vector, &label), weight) in vectors.as_slice().chunks_exact(rows).zip(labels).zip(weights) {
                let sums = &mut means.as_mut_slice()[label * rows..];
                sums.iter_mut().zip(vector).for_each(|(sum, value)| *sum += weight * value.as_f64());
            }
        });
        let center = means.column_sum() / targets.total();
        let mut squares = 0.0;
        for (mean, &count) in
            means.as_mut_slice().chunks_exact_mut(rows).zip(class_totals).filter(|it| *it.1 > 0.0)
        {
            mean.iter_mut().zip(center.as_slice()).for_each(|(mean, center)| *mean = *mean / count - center);
            squares += count * length(mean).powi(2);
        }
        let residual = |(index, vector): (usize, &mut [T])| {
            let own = means.as_slice()[labels[index] * rows..].iter().zip(center.as_slice());
            let root = weights[index].sqrt();
            vectorized!(|| {
                for (value, (mean, center)) in vector.iter_mut().zip(own) {
                    *value = T::of(root * (value.as_f64() - center - mean));
                }
            });
            length(vector).powi(2)
        };
        let each = vectors.as_mut_slice().par_chunks_mut(rows).enumerate().with_min_len(BLOCK).map(residual);
        squares += each.collect::<Vec<_>>().iter().sum::<f64>();
        let deviation = (squares / targets.total()).sqrt();
        let unit = if deviation > T::epsilon().as_f64() * center.norm() { deviation } else { 1.0 };
        vectors.as_mut_slice().par_chunks_mut(BLOCK * rows).for_each(|values| {
            vectorized!(|| values.iter_mut().for_each(|value| *value /= T::of(unit)));
        });
        Self { residuals: vectors, means: means / unit, center, unit }
    }

    /// `(S + shrinkage I)^-1 means` by Woodbury's identity, if there are few enough vectors for it to pay.
    pub fn solve_directly(&self, shrinkage: f64, ctx: &Context) -> Result<Option<DMatrix<f64>>> {
        let residuals = view(&self.residuals);
        if residuals.ncols() > residuals.nrows().min(GRAM_VECTORS) {
            return Ok(None);
        }
        let mut gram = gram(&self.residuals, ctx)?;
        (0..gram.nrows()).for_each(|at| gram[(at, at)] += shrinkage);
        Ok(Cholesky::new(gram).map(|factor| {
            let overlaps = product(residuals.transpose(), view(&self.means.map(T::of)));
            let shares = factor.solve(overlaps.map(T::as_f64)).map(T::of);
            (&self.means - product(residuals, view(&shares)).map(T::as_f64)) / shrinkage
        }))
    }

    /// `S directions`.
    pub fn apply(&self, directions: &DMatrix<f64>) -> DMatrix<f64> {
        let ((features, classes), residuals) = (directions.shape(), view(&self.residuals));
        // With many classes, the directions are too large to pass through the cache for every few vectors.
        let (across, width) =
            (directions.map(T::of).transpose(), if classes > 16 { 16 * BLOCK } else { BLOCK });
        let run = |range: std::ops::Range<usize>| {
            let mut image = DMatrix::zeros(features, classes);
            for first in range.clone().step_by(width) {
                let block = residuals.subcols(first, width.min(range.end - first));
                let mut along = DMatrix::zeros(classes, block.ncols());
                gemm(view_mut(&mut along), view(&across), block);
                gemm_add(view_mut(&mut image), T::one(), block, view(&along).transpose());
            }
            image
        };
        let vectors = residuals.ncols();
        sum_blocks(vectors, vectors.div_ceil(RUNS).max(4 * width), run, |left, right| left + right)
            .map(T::as_f64)
    }
}
