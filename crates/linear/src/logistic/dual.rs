//! The same objective in the span of the training vectors, for when features outnumber them.
//!
//! With centred vectors `X` and `K = X'X`, the weights are `A X'`. A point holds `A`, the scores `A K`, then
//! the intercepts. With the weights' gradient `G X'`, a gradient holds `G K / 2`, `G / 2`, then the
//! intercepts'. Inner products of the two are then those of the weights, and swapping a gradient's halves
//! makes it a step. So L-BFGS takes the path that it would take on the weights, at one product with `K` an
//! iteration.

use super::kernel::{Classes, differentiate};
use super::model::LogisticModel;
use super::problem::TYPICAL_CURVATURE;
use crate::columns::ColumnTargets;
use crate::gram::gram;
use crate::lbfgs::Objective;
use crate::moments::Moments;
use crate::tiles::TILE;
use sonodict_core::{Context, DMatrix, Real, Result};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{MatRef, columns_of, product, view};

/// Past this many vectors, forming `K` costs more than it saves.
const MOST_VECTORS: usize = 4096;

pub(super) struct Dual<'a, T> {
    classes: Classes<'a, T>,
    means: Vec<f64>,
    /// What the centred vectors were multiplied by, to give `K` eigenvalues that suit the intercepts.
    scale: f64,
    vectors: DMatrix<T>,
    gram: DMatrix<T>,
    penalty: T,
}

impl<'a, T: Real> Dual<'a, T> {
    /// Whether this form is the faster. It cannot rescale single features, so they must be of like size.
    pub fn suits(moments: &Moments, count: usize) -> bool {
        let (features, spread) = (moments.variances.len(), moments.variances.iter().sum::<f64>());
        let even = moments.variances.iter().all(|variance| variance * (features as f64) < 10.0 * spread);
        even && count <= features.min(MOST_VECTORS)
    }

    pub fn new(
        c: f64,
        values: &[T],
        targets: &'a ColumnTargets,
        moments: Moments,
        ctx: &Context,
    ) -> Result<Self> {
        let (features, count) = (moments.means.len(), targets.labels.len());
        // With this `c`, the weights of the vectors count as if their mean were 1.
        let c = c * (targets.total() / count as f64);
        let spread = moments.variances.iter().sum::<f64>() + 1.0 / (c * TYPICAL_CURVATURE);
        let scale = (count as f64 / spread).sqrt();
        let mut vectors = vec![T::zero(); values.len()];
        vectors.par_chunks_mut(features).zip(values.par_chunks(features)).for_each(|(vector, values)| {
            for ((centred, value), mean) in vector.iter_mut().zip(values).zip(&moments.means) {
                *centred = T::of((value.as_f64() - mean) * scale);
            }
        });
        let vectors = DMatrix::from_vec(features, count, vectors);
        let (classes, penalty) = (Classes::new(targets), T::of(scale * scale / (c * count as f64)));
        Ok(Self { classes, means: moments.means, scale, gram: gram(&vectors, ctx)?, vectors, penalty })
    }

    /// The length of `A`, and of each half of a gradient.
    fn half(&self) -> usize {
        self.classes.mask.len() * self.gram.nrows()
    }

    pub fn origin(&self) -> Vec<T> {
        vec![T::zero(); 2 * self.half() + self.classes.mask.len()]
    }

    fn matrix<'b>(&self, values: &'b [T]) -> MatRef<'b, T> {
        columns_of(&values[..self.half()], self.classes.mask.len())
    }

    pub fn model(&self, point: &[T], present: &[bool]) -> LogisticModel<T> {
        let weights = product(self.matrix(point).subrows(0, present.len()), view(&self.vectors).transpose());
        let weights = weights.map(|weight| T::of(weight.as_f64() * self.scale));
        LogisticModel::from_centred(weights, &point[2 * self.half()..], &self.means, present)
    }
}

impl<T: Real> Objective<T> for Dual<'_, T> {
    fn evaluate(&self, point: &[T], gradient: &mut [T]) -> f64 {
        let (half, width) = (self.half(), self.classes.mask.len());
        let (coefficients, scores, intercepts) = (&point[..half], &point[half..2 * half], &point[2 * half..]);
        let mut residuals = vec![T::zero(); half.next_multiple_of(TILE * width)];
        for (shifted, scores) in residuals.chunks_exact_mut(width).zip(scores.chunks_exact(width)) {
            for (((shifted, &score), &intercept), &mask) in
                shifted.iter_mut().zip(scores).zip(intercepts).zip(&self.classes.mask)
            {
                *shifted = score + intercept + mask;
            }
        }
        let loss = differentiate(&mut residuals, &self.classes);

        let (halves, totals) = gradient.split_at_mut(2 * half);
        totals.fill(T::zero());
        for residuals in residuals.chunks_exact(width) {
            totals.iter_mut().zip(residuals).for_each(|(total, &residual)| *total += residual);
        }
        let (through_gram, plain) = halves.split_at_mut(half);
        for ((slope, &residual), &coefficient) in plain.iter_mut().zip(&residuals).zip(coefficients) {
            *slope = T::of(0.5) * (residual + self.penalty * coefficient);
        }
        through_gram.copy_from_slice(product(self.matrix(plain), view(&self.gram)).as_slice());
        let squares: f64 = coefficients.iter().zip(scores).map(|(a, s)| a.as_f64() * s.as_f64()).sum();
        loss + 0.5 * self.penalty.as_f64() * squares
    }

    fn precondition(&self, gradient: &mut [T]) {
        let (first, rest) = gradient.split_at_mut(self.half());
        let (second, intercepts) = rest.split_at_mut(first.len());
        first.swap_with_slice(second);
        intercepts.iter_mut().for_each(|slope| *slope *= T::of(0.5));
    }
}
