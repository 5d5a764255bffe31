//! The objective of logistic regression on given vectors, in well-scaled coordinates.

use super::deflation::Deflation;
use super::kernel::loss_and_gradient;
use super::{Logistic, LogisticModel};
use crate::Objective;
use crate::columns::{Moments, class_weights};
use crate::tiles::{self, ABSENT, TILE, padded};
use sonodict_core::{DMatrix, Error, Real, Result, Targets, check};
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
    pub fn even(Moments { means, variances }: Moments, count: usize, c: f64) -> Self {
        let penalty = 1.0 / (c * count as f64 * TYPICAL_CURVATURE);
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

/// The labels, and what each class counts for.
pub(super) struct Classes<'a, T> {
    pub labels: &'a [usize],
    /// What the loss of a vector of each class is multiplied by.
    pub shares: Vec<f64>,
    /// Added to the scores: 0 for a real class, and far below for the others.
    pub mask: Vec<T>,
}

impl<'a, T: Real> Classes<'a, T> {
    pub fn new(settings: &Logistic, targets: &'a Targets) -> Self {
        let count = targets.labels().len() as f64;
        let shares: Vec<_> =
            class_weights(targets, settings.class_weights).iter().map(|w| w / count).collect();
        let mask =
            |class| T::of(if shares.get(class).is_some_and(|&share| share > 0.0) { 0.0 } else { ABSENT });
        Self { labels: targets.labels(), mask: (0..padded(shares.len())).map(mask).collect(), shares }
    }

    pub fn present(&self) -> Vec<bool> {
        self.shares.iter().map(|&share| share > 0.0).collect()
    }
}

/// The mean weighted cross-entropy plus the penalty.
pub(super) struct Problem<'a, T> {
    pub classes: Classes<'a, T>,
    tiles: Vec<[T; TILE]>,
    /// The second derivative of the penalty in each feature's weights.
    penalties: Vec<T>,
    deflation: Option<Deflation<T>>,
}

impl<'a, T: Real> Problem<'a, T> {
    pub fn new(settings: &Logistic, values: &[T], targets: &'a Targets, coordinates: &Coordinates) -> Self {
        let count = targets.labels().len() as f64;
        let penalties = coordinates.scales.iter().map(|scale| T::of(scale * scale / (settings.c * count)));
        Self {
            tiles: coordinates.tiles(values),
            classes: Classes::new(settings, targets),
            penalties: penalties.chain([T::zero()]).collect(),
            deflation: None,
        }
    }

    pub fn preconditioned(self) -> Result<Self> {
        let deflation = Deflation::new(&self.tiles, self.penalties.len() - 1, self.classes.labels.len())?;
        Ok(Self { deflation: Some(deflation), ..self })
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
        let (features, width) = (self.penalties.len(), self.classes.mask.len());
        let block = |vectors: std::ops::Range<usize>| {
            let tiles = &self.tiles[vectors.start / TILE * features..vectors.end.div_ceil(TILE) * features];
            loss_and_gradient(tiles, &self.classes.labels[vectors], &self.classes, point)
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
