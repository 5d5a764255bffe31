//! The objective of logistic regression on given vectors, in well-scaled coordinates.

use super::deflation::Deflation;
use super::kernel::CrossEntropy;
use super::{Logistic, LogisticModel};
use crate::Objective;
use crate::columns::{Moments, class_weights};
use crate::tiles::{self, ABSENT, TILE, padded};
use sonodict_core::kernels::{dispatch, sum_blocks};
use sonodict_core::{DMatrix, Error, Real, Result, Targets, check};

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
    pub fn even<T: Real>(values: &[T], features: usize, c: f64) -> Self {
        const TYPICAL_CURVATURE: f64 = 0.01;
        let Moments { means, variances } = Moments::of(values, features);
        let penalty = 1.0 / (c * (values.len() / features) as f64 * TYPICAL_CURVATURE);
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
        let intercept = |class: usize| {
            let shift: f64 = weights.row(class).iter().zip(&self.origins).map(|(w, o)| w.as_f64() * o).sum();
            T::of(if present[class] { point[features * width + class].as_f64() - shift } else { ABSENT })
        };
        LogisticModel { intercepts: (0..present.len()).map(intercept).collect(), weights }
    }

    fn tiles<T: Real>(&self, values: &[T]) -> Vec<[T; TILE]> {
        let narrow = |values: &[f64]| values.iter().map(|&value| T::of(value)).collect::<Vec<_>>();
        tiles::pack(values, &narrow(&self.origins), &narrow(&self.scales))
    }
}

/// The mean weighted cross-entropy plus the penalty.
pub(super) struct Problem<'a, T> {
    tiles: Vec<[T; TILE]>,
    labels: &'a [usize],
    shares: Vec<f64>,
    mask: Vec<T>,
    /// The second derivative of the penalty in each feature's weights.
    penalties: Vec<T>,
    deflation: Option<Deflation<T>>,
}

impl<'a, T: Real> Problem<'a, T> {
    pub fn new(settings: &Logistic, values: &[T], targets: &'a Targets, coordinates: &Coordinates) -> Self {
        let count = targets.labels().len() as f64;
        let shares: Vec<_> =
            class_weights(targets, settings.class_weights).iter().map(|w| w / count).collect();
        let mask =
            |class| T::of(if shares.get(class).is_some_and(|&share| share > 0.0) { 0.0 } else { ABSENT });
        let penalties = coordinates.scales.iter().map(|scale| T::of(scale * scale / (settings.c * count)));
        Self {
            tiles: coordinates.tiles(values),
            labels: targets.labels(),
            mask: (0..padded(shares.len())).map(mask).collect(),
            penalties: penalties.chain([T::zero()]).collect(),
            shares,
            deflation: None,
        }
    }

    pub fn preconditioned(self) -> Result<Self> {
        let deflation = Deflation::new(&self.tiles, self.penalties.len() - 1, self.labels.len())?;
        Ok(Self { deflation: Some(deflation), ..self })
    }

    pub fn present(&self) -> Vec<bool> {
        self.shares.iter().map(|&share| share > 0.0).collect()
    }
}

/// Requires finite vectors with a label each.
pub(super) fn check_vectors<T: Real>(vectors: &DMatrix<T>, targets: &Targets) -> Result<()> {
    if vectors.is_empty() || vectors.ncols() != targets.labels().len() {
        let problem = format!("there are {} labels for {} vectors", targets.labels().len(), vectors.ncols());
        return Err(Error::data(problem, "give at least one vector, and a label for each"));
    }
    check::finite(vectors.as_slice(), vectors.nrows())
}

impl<T: Real> Objective<T> for Problem<'_, T> {
    fn evaluate(&self, point: &[T], gradient: &mut [T]) -> f64 {
        let (features, width) = (self.penalties.len(), self.mask.len());
        let block = |vectors: std::ops::Range<usize>| {
            dispatch(CrossEntropy {
                tiles: &self.tiles[vectors.start / TILE * features..vectors.end.div_ceil(TILE) * features],
                labels: &self.labels[vectors],
                shares: &self.shares,
                mask: &self.mask,
                weights: point,
            })
        };
        let (mut value, sums) = sum_blocks(self.labels.len(), 20 * TILE, block, tiles::add);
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
