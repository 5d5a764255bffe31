//! The same objective in the span of the training vectors, for when features outnumber them.
//!
//! With centred vectors `X` and `K = X'X`, the weights are `A X'`. A point holds `A`, the scores `A K`, then
//! the intercepts. With the weights' gradient `G X'`, a gradient holds `G K / 2`, `G / 2`, then the
//! intercepts'. Inner products of the two are then those of the weights, and swapping a gradient's halves
//! makes it a step. So L-BFGS takes the path that it would take on the weights, at one product with `K` an
//! iteration.

use super::kernel::differentiate;
use super::problem::{Classes, TYPICAL_CURVATURE};
use super::{Logistic, LogisticModel};
use crate::Objective;
use crate::columns::Moments;
use crate::tiles::TILE;
use sonodict_core::{DMatrix, Real, Targets};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{MatRef, columns_of, columns_of_mut, gemm, product, view};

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

    pub fn new(settings: &Logistic, values: &[T], targets: &'a Targets, moments: Moments) -> Self {
        let (features, count) = (moments.means.len(), targets.labels().len());
        let spread = moments.variances.iter().sum::<f64>() + 1.0 / (settings.c * TYPICAL_CURVATURE);
        let scale = (count as f64 / spread).sqrt();
        let mut vectors = vec![T::zero(); values.len()];
        vectors.par_chunks_mut(features).zip(values.par_chunks(features)).for_each(|(vector, values)| {
            for ((centred, value), mean) in vector.iter_mut().zip(values).zip(&moments.means) {
                *centred = T::of((value.as_f64() - mean) * scale);
            }
        });
        let vectors = DMatrix::from_vec(features, count, vectors);
        let (classes, penalty) =
            (Classes::new(settings, targets), T::of(scale * scale / (settings.c * count as f64)));
        Self { classes, means: moments.means, scale, gram: gram(&vectors), vectors, penalty }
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

    pub fn model(&self, point: &[T]) -> LogisticModel<T> {
        let present = self.classes.present();
        let weights = product(self.matrix(point).subrows(0, present.len()), view(&self.vectors).transpose());
        let weights = weights.map(|weight| T::of(weight.as_f64() * self.scale));
        LogisticModel::from_centred(weights, &point[2 * self.half()..], &self.means, &present)
    }
}

/// `X'X`, of which only the lower triangle is multiplied out.
fn gram<T: Real>(vectors: &DMatrix<T>) -> DMatrix<T> {
    const PANEL: usize = 96;
    let (count, vectors) = (vectors.ncols(), view(vectors));
    let mut gram = DMatrix::zeros(count, count);
    gram.as_mut_slice().par_chunks_mut(count * PANEL).enumerate().for_each(|(panel, out)| {
        let (start, width) = (panel * PANEL, out.len() / count);
        let below = columns_of_mut(out, count).subrows_mut(start, count - start);
        gemm(below, vectors.subcols(start, count - start).transpose(), vectors.subcols(start, width));
    });
    gram.fill_upper_triangle_with_lower_triangle();
    gram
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
