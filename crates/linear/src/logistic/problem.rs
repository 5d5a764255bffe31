//! The objective of logistic regression on given vectors, in well-scaled coordinates.

use super::deflation::Deflation;
use super::kernel::{Classes, loss_and_gradient};
use super::model::LogisticModel;
use crate::columns::ColumnTargets;
use crate::lbfgs::Objective;
use crate::moments::Moments;
use crate::tiles::{self, ABSENT, TILE, padded};
use sonodict_core::{DMatrix, Real, Result};
use sonodict_kernels::sum_blocks;

/// The second derivative of a vector's loss in one of its scores, near the solution.
pub(super) const TYPICAL_CURVATURE: f64 = 0.01;

/// The solver sees feature `x` as `(x - origin) * scale`, and a last feature of 1 for the intercepts.
pub(super) struct Coordinates {
    origins: Vec<f64>,
    scales: Vec<f64>,
}

impl Coordinates {
    pub fn plain(features: usize) -> Self {
        Self { origins: vec![0.0; features], scales: vec![1.0; features] }
    }

    /// Coordinates in which the Hessian's diagonal is about even, whatever the units of the features.
    pub fn even(Moments { means, variances }: Moments, total_weight: f64, c: f64) -> Self {
        let penalty = 1.0 / (c * total_weight * TYPICAL_CURVATURE);
        Self { origins: means, scales: variances.iter().map(|v| (v + penalty).sqrt().recip()).collect() }
    }

    pub fn point<T: Real>(&self, model: &LogisticModel<T>) -> Vec<T> {
        let (width, features) = (padded(model.intercepts.len()), self.scales.len());
        let mut point = vec![T::zero(); width * (features + 1)];
        for (class, intercept) in model.intercepts.iter().enumerate() {
            let mut intercept = if intercept.as_f64() < ABSENT / 2.0 { 0.0 } else { intercept.as_f64() };
            for feature in 0..features {
                let weight = model.weights[(class, feature)].as_f64();
                point[feature * width + class] = T::of(weight / self.scales[feature]);
                intercept += weight * self.origins[feature];
            }
            point[features * width + class] = T::of(intercept);
        }
        point
    }

    pub fn model<T: Real>(&self, point: &[T], present: &[bool]) -> LogisticModel<T> {
        let (width, features) = (padded(present.len()), self.scales.len());
        let weights = DMatrix::from_fn(present.len(), features, |class, feature| {
            T::of(point[feature * width + class].as_f64() * self.scales[feature])
        });
        LogisticModel::from_centred(weights, &point[features * width..], &self.origins, present)
    }

    fn tiles<T: Real>(&self, values: &[T]) -> Vec<[T; TILE]> {
        let narrow = |values: &[f64]| values.iter().map(|&value| T::of(value)).collect::<Vec<_>>();
        tiles::pack(values, &narrow(&self.origins), &narrow(&self.scales))
    }
}

/// The mean weighted cross-entropy plus the penalty.
pub(super) struct Problem<'a, T> {
    classes: Classes<'a, T>,
    tiles: Vec<[T; TILE]>,
    /// The second derivative of the penalty in each feature's weights.
    penalties: Vec<T>,
    deflation: Option<Deflation<T>>,
}

impl<'a, T: Real> Problem<'a, T> {
    pub fn new(c: f64, values: &[T], targets: &'a ColumnTargets, coordinates: &Coordinates) -> Self {
        let total = targets.total();
        let penalties = coordinates.scales.iter().map(|scale| T::of(scale * scale / (c * total)));
        Self {
            tiles: coordinates.tiles(values),
            classes: Classes::new(targets),
            penalties: penalties.chain([T::zero()]).collect(),
            deflation: None,
        }
    }

    pub fn preconditioned(self) -> Result<Self> {
        let deflation = Deflation::new(&self.tiles, self.penalties.len() - 1, self.classes.labels.len())?;
        Ok(Self { deflation: Some(deflation), ..self })
    }
}

impl<T: Real> Objective<T> for Problem<'_, T> {
    fn evaluate(&self, point: &[T], gradient: &mut [T]) -> f64 {
        let (features, width) = (self.penalties.len(), self.classes.mask.len());
        let block = |vectors: std::ops::Range<usize>| {
            let tiles = &self.tiles[vectors.start / TILE * features..vectors.end.div_ceil(TILE) * features];
            loss_and_gradient(tiles, vectors, &self.classes, point)
        };
        let (mut value, sums) = sum_blocks(self.classes.labels.len(), 20 * TILE, block, tiles::add);
        let columns =
            gradient.chunks_exact_mut(width).zip(sums.chunks_exact(width)).zip(point.chunks_exact(width));
        let mut squares = vec![0.0; width];
        for (((gradient, sums), weights), &penalty) in columns.zip(&self.penalties) {
            for (((gradient, &sum), &weight), square) in
                gradient.iter_mut().zip(sums).zip(weights).zip(&mut squares)
            {
                *gradient = sum + penalty * weight;
                *square += (penalty * weight * weight).as_f64();
            }
        }
        value += 0.5 * squares.iter().sum::<f64>();
        value
    }

    fn precondition(&self, gradient: &mut [T]) {
        if let Some(deflation) = &self.deflation {
            deflation.apply(gradient);
        }
    }
}
