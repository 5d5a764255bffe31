//! The scatter within classes, as an operator.

use crate::columns::ColumnTargets;
use crate::gram::gram;
use sonodict_core::nalgebra::DVector;
use sonodict_core::{Clips, Context, DMatrix, Real, Result, Source, check};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{
    Cholesky, Rounded, columns_of, gemm, gemm_add, length, product, sum_blocks, vectorized, view, view_mut,
};

/// Vectors in a block, which stays in cache between its two products.
const BLOCK: usize = 36;
/// The most runs of blocks, which are summed in parallel.
const RUNS: usize = 32;
/// The most rows of a matrix that is formed and factorised. Its cost grows with their square.
const DIRECT_ROWS: usize = 4096;
/// Up to so many classes cost little more than one, since they share a vector register.
pub(super) const MANY_CLASSES: usize = 16;

/// Training vectors in units that make their summed variance one.
pub(super) struct Scatter<T> {
    /// Each vector less its class's mean, times the root of its weight.
    residuals: Residuals<T>,
    /// Features x classes: each class's mean less `center`, or zeros for a class with no vector.
    pub means: DMatrix<f64>,
    /// The mean of all vectors, in their own units.
    pub center: DVector<f64>,
    /// The root of their summed variance, or one if they are all the same.
    pub unit: f64,
}

enum Residuals<T> {
    Exact(DMatrix<T>),
    Rounded(Vec<Rounded>),
}

impl<T: Real> Scatter<T> {
    /// If `compact`, many vectors are read twice and never held as they are.
    pub fn new(data: &dyn Source<T>, weights: &[f64], compact: bool) -> Result<(Self, ColumnTargets)> {
        let (targets, rows) = (data.require_targets()?, data.read(&[0])?.rows());
        check::size(targets.classes(), rows)?;
        let (mut means, mut lengths) = (DMatrix::<f64>::zeros(rows, targets.classes()), Vec::new());
        let mut add = |ids: &[usize], clips: &Clips<T>| {
            check::rows(clips.rows(), rows)?;
            lengths.extend(clips.lengths());
            vectorized!(|| for (index, &id) in ids.iter().enumerate() {
                let (sums, weight) = (&mut means.as_mut_slice()[targets.labels()[id] * rows..], weights[id]);
                for vector in clips.clip_slice(index).chunks_exact(rows) {
                    sums.iter_mut().zip(vector).for_each(|(sum, value)| *sum += weight * value.as_f64());
                }
            });
            Ok(())
        };
        let held = (!compact || data.len() <= DIRECT_ROWS).then(|| data.read_all()).transpose()?;
        match &held {
            Some(clips) => add(&Vec::from_iter(0..data.len()), clips)?,
            None => data.for_each_batch(add)?,
        }
        let targets = ColumnTargets::of_lengths(&lengths, targets, weights, false);
        let (center, mut squares) = (means.column_sum() / targets.total(), 0.0);
        for (mean, &count) in
            means.as_mut_slice().chunks_exact_mut(rows).zip(&targets.class_totals).filter(|it| *it.1 > 0.0)
        {
            mean.iter_mut().zip(center.as_slice()).for_each(|(mean, center)| *mean = *mean / count - center);
            squares += count * length(mean).powi(2);
        }
        // Turns the vectors from number `first` on into residuals.
        let mut subtract = |first: usize, vectors: &mut [T]| {
            let residual = |(index, vector): (usize, &mut [T])| {
                let own =
                    means.as_slice()[targets.labels[first + index] * rows..].iter().zip(center.as_slice());
                let root = targets.weights[first + index].sqrt();
                vectorized!(|| for (value, (mean, center)) in vector.iter_mut().zip(own) {
                    *value = T::of(root * (value.as_f64() - center - mean));
                });
                length(vector).powi(2)
            };
            let each = vectors.par_chunks_mut(rows).enumerate().with_min_len(BLOCK).map(residual);
            squares += each.collect::<Vec<_>>().iter().sum::<f64>();
        };
        let mut residuals = match held {
            Some(clips) => {
                let mut vectors = clips.into_owned().into_matrix();
                subtract(0, vectors.as_mut_slice());
                Residuals::Exact(vectors)
            }
            None => {
                let mut rounded = Vec::new();
                data.for_each_batch(|_, clips| {
                    let mut vectors = clips.as_slice().to_vec();
                    subtract(rounded.len(), &mut vectors);
                    rounded.extend(vectors.par_chunks(rows).map(Rounded::new).collect::<Vec<_>>());
                    Ok(())
                })?;
                Residuals::Rounded(rounded)
            }
        };
        let deviation = (squares / targets.total()).sqrt();
        let unit = if deviation > T::epsilon().as_f64() * center.norm() { deviation } else { 1.0 };
        match &mut residuals {
            Residuals::Exact(vectors) => {
                vectors.as_mut_slice().par_chunks_mut(BLOCK * rows).for_each(|values| {
                    vectorized!(|| values.iter_mut().for_each(|value| *value /= T::of(unit)));
                })
            }
            Residuals::Rounded(all) => {
                all.iter_mut().flat_map(|own| &mut own.steps).for_each(|step| *step /= unit as f32)
            }
        }
        Ok((Self { residuals, means: means / unit, center, unit }, targets))
    }

    /// `(S + shrinkage I)^-1 means`, where a factorisation pays: that of `S`, or by Woodbury's identity that of the
    /// vectors' Gram matrix.
    pub fn solve_directly(&self, shrinkage: f64, ctx: &Context) -> Result<Option<DMatrix<f64>>> {
        let Residuals::Exact(residuals) = &self.residuals else { return Ok(None) };
        let factor = |columns: &DMatrix<T>| {
            let mut gram = gram(columns, ctx)?;
            (0..gram.nrows()).for_each(|at| gram[(at, at)] += shrinkage);
            Ok::<_, sonodict_core::Error>(Cholesky::new(gram))
        };
        let (features, vectors) = residuals.shape();
        if vectors > features.min(DIRECT_ROWS) {
            let pays = features <= DIRECT_ROWS && self.means.ncols() > MANY_CLASSES;
            let factor = if pays { factor(&residuals.transpose())? } else { None };
            return Ok(factor.map(|factor| factor.solve(self.means.clone())));
        }
        Ok(factor(residuals)?.map(|factor| {
            let overlaps = product(view(residuals).transpose(), view(&self.means.map(T::of)));
            let shares = factor.solve(overlaps.map(T::as_f64)).map(T::of);
            (&self.means - product(view(residuals), view(&shares)).map(T::as_f64)) / shrinkage
        }))
    }

    /// `S directions`.
    pub fn apply(&self, directions: &DMatrix<f64>) -> DMatrix<f64> {
        let (features, classes) = directions.shape();
        // With many classes, the directions are too large to pass through the cache for every few vectors.
        let (across, width) =
            (directions.map(T::of).transpose(), if classes > MANY_CLASSES { 16 * BLOCK } else { BLOCK });
        let run = |range: std::ops::Range<usize>| {
            let (mut image, mut unpacked) = (DMatrix::zeros(features, classes), Vec::new());
            for first in range.clone().step_by(width) {
                let count = width.min(range.end - first);
                let block = match &self.residuals {
                    Residuals::Exact(all) => view(all).subcols(first, count),
                    Residuals::Rounded(all) => {
                        unpacked.resize(count * features, T::zero());
                        unpacked
                            .chunks_exact_mut(features)
                            .zip(&all[first..])
                            .for_each(|(out, own)| own.write(out));
                        columns_of(&unpacked, features)
                    }
                };
                let mut along = DMatrix::zeros(classes, count);
                gemm(view_mut(&mut along), view(&across), block);
                gemm_add(view_mut(&mut image), T::one(), block, view(&along).transpose());
            }
            image
        };
        let vectors = match &self.residuals {
            Residuals::Exact(all) => all.ncols(),
            Residuals::Rounded(all) => all.len(),
        };
        sum_blocks(vectors, vectors.div_ceil(RUNS).max(4 * width), run, |left, right| left + right)
            .map(T::as_f64)
    }
}
