//! The loss of an episode, with each group left out in turn, and its gradient through the regression.
//!
//! The columns of `Z` are the clips' features, after a root and standardisation. Those of `Y` mark the
//! classes, and each has the same sum. With `H = (Z'Z + 1 + ridge I)^-1`, where the 1 is the intercept, and `B`
//! the inverse of the blocks of `H` that lie within a group, ridge regression on the other groups gives the scores
//!
//! ```text
//! S = Y - R          R = B H Y
//! ```
//!
//! The loss is the cross-entropy of `softmax(gain S)`, with every class counting the same. If its gradient in `R`
//! is `G`, then with `U = B G` its gradient in `Z'Z` is `H (blocks(U R') H - U (H Y)')`. The gain is the best one,
//! so its own change adds nothing.

use super::episodes::clips_by_group;
use sonodict_core::nalgebra::DVector;
use sonodict_core::{DMatrix, Error, Result, Targets};
use sonodict_kernels::{Cholesky, cross_entropy, product, view};
use std::collections::BTreeMap;

/// Keeps the slope of the root finite where an atom never fires.
const ROOT_FLOOR: f64 = 1e-4;
/// What is added to each feature's variance, as a share of the mean one.
const VARIANCE_FLOOR: f64 = 0.01;
/// The least and the most gain. The most keeps a gradient alive in an episode without a mistake.
const GAINS: (f64, f64) = (0.5, 30.0);

pub(super) struct Loss {
    pub value: f64,
    features: Standardized,
    /// `H`, `H Y` and `R`.
    inverse: DMatrix<f64>,
    coefficients: DMatrix<f64>,
    residuals: DMatrix<f64>,
    /// The clips of each group, with the factor of its block of `H`.
    blocks: Vec<(Vec<usize>, Cholesky)>,
    /// `G`.
    derivatives: DMatrix<f64>,
}

impl Loss {
    /// The loss of the clips that are `counted`, from features x clips.
    pub fn new(features: &DMatrix<f64>, targets: &Targets, counted: &[bool], ridge: f64) -> Result<Self> {
        let (features, clips) = (Standardized::new(features), features.ncols());
        let mut kernel = product(view(&features.values).transpose(), view(&features.values)).add_scalar(1.0);
        (0..clips).for_each(|clip| kernel[(clip, clip)] += ridge);
        let (factor, (labels, marks)) = (factorised(kernel)?, marks(targets.labels()));
        // Leaving groups out takes entries of `H` itself, and not only solves.
        let (inverse, coefficients) =
            (factor.solve(DMatrix::identity(clips, clips)), factor.solve(marks.clone()));

        let block = |own: Vec<usize>| {
            factorised(inverse.select_rows(&own).select_columns(&own)).map(|block| (own, block))
        };
        let blocks = clips_by_group(targets).into_iter().map(block).collect::<Result<Vec<_>>>()?;
        let residuals = within_groups(&blocks, &coefficients);

        let weights = weights(&labels, targets.groups(), counted);
        let (value, derivatives) = at_best_gain(&(marks - &residuals).transpose(), &labels, &weights);
        Ok(Self {
            value,
            features,
            inverse,
            coefficients,
            residuals,
            blocks,
            derivatives: -derivatives.transpose(),
        })
    }

    /// The gradient in the features.
    pub fn gradient(&self) -> DMatrix<f64> {
        let adjoint = within_groups(&self.blocks, &self.derivatives);
        let mut inner = -product(view(&adjoint), view(&self.coefficients).transpose());
        for (own, _) in &self.blocks {
            let block = adjoint.select_rows(own) * self.residuals.select_rows(own).transpose();
            let rows = product(view(&block), view(&self.inverse.select_rows(own)));
            own.iter()
                .zip(rows.row_iter())
                .for_each(|(&clip, row)| inner.row_mut(clip).zip_apply(&row, |sum, x| *sum += x));
        }
        let kernel = product(view(&self.inverse), view(&inner));
        self.features.backward(product(view(&self.features.values), view(&(&kernel + kernel.transpose()))))
    }
}

fn factorised(matrix: DMatrix<f64>) -> Result<Cholesky> {
    Cholesky::new(matrix).ok_or_else(|| Error::setting("ridge", "rounding outweighs it", "raise it"))
}

/// `B matrix`.
fn within_groups(blocks: &[(Vec<usize>, Cholesky)], matrix: &DMatrix<f64>) -> DMatrix<f64> {
    let mut result = matrix.clone();
    for (own, block) in blocks {
        let rows = block.solve(matrix.select_rows(own));
        own.iter().zip(rows.row_iter()).for_each(|(&clip, row)| result.set_row(clip, &row));
    }
    result
}

/// The labels, numbered among the classes that occur, and `Y`.
fn marks(labels: &[usize]) -> (Vec<usize>, DMatrix<f64>) {
    let mut classes = labels.to_vec();
    classes.sort_unstable();
    classes.dedup();
    let labels = Vec::from_iter(labels.iter().map(|label| classes.partition_point(|class| class < label)));
    let mut marks =
        DMatrix::from_fn(labels.len(), classes.len(), |clip, class| f64::from(labels[clip] == class));
    let mean_count = labels.len() as f64 / classes.len() as f64;
    marks.column_iter_mut().for_each(|mut class| class *= mean_count / class.sum());
    (labels, marks)
}

/// Each clip's share of the loss. One whose class is in no other group cannot be recognised, and has none.
fn weights(labels: &[usize], groups: &[usize], counted: &[bool]) -> Vec<f64> {
    let clips = || 0..labels.len();
    let has_example =
        |clip: usize| clips().any(|other| labels[other] == labels[clip] && groups[other] != groups[clip]);
    let counted = Vec::from_iter(clips().map(|clip| counted[clip] && has_example(clip)));
    let mut counts = BTreeMap::new();
    clips().filter(|&clip| counted[clip]).for_each(|clip| *counts.entry(labels[clip]).or_insert(0) += 1);
    clips()
        .map(|clip| if counted[clip] { 1.0 / (counts[&labels[clip]] * counts.len()) as f64 } else { 0.0 })
        .collect()
}

/// The least loss over gains, and its gradient in the `scores`, which are classes x clips.
fn at_best_gain(scores: &DMatrix<f64>, labels: &[usize], weights: &[f64]) -> (f64, DMatrix<f64>) {
    let at = |gain: f64| {
        let (mut loss, mut derivatives) = (0.0, scores * gain);
        for ((derivatives, &label), weight) in
            derivatives.as_mut_slice().chunks_exact_mut(scores.nrows()).zip(labels).zip(weights)
        {
            loss += weight * cross_entropy(derivatives, label);
            derivatives.iter_mut().for_each(|slope| *slope *= weight * gain);
        }
        (loss, derivatives)
    };
    // The loss is convex in the gain.
    let (mut low, mut high) = GAINS;
    for _ in 0..30 {
        let middle = (low * high).sqrt();
        *(if at(middle).1.dot(scores) > 0.0 { &mut high } else { &mut low }) = middle;
    }
    at(low)
}

/// The roots of features, centred and scaled to a summed variance of about one.
struct Standardized {
    values: DMatrix<f64>,
    roots: DMatrix<f64>,
    /// What each row was divided by.
    divisors: DVector<f64>,
}

impl Standardized {
    fn new(features: &DMatrix<f64>) -> Self {
        let roots = features.map(|feature| (feature + ROOT_FLOOR).sqrt());
        let (mut values, means) = (roots.clone(), roots.column_mean());
        values.column_iter_mut().for_each(|mut clip| clip -= &means);
        let variances = values.component_mul(&values).column_mean();
        let floor = VARIANCE_FLOOR * variances.mean() + f64::EPSILON;
        let divisors = variances.map(|variance| ((variance + floor) * features.nrows() as f64).sqrt());
        values.column_iter_mut().for_each(|mut clip| clip.component_div_assign(&divisors));
        Self { values, roots, divisors }
    }

    /// The gradient in the features, from the `derivatives` in the values.
    fn backward(&self, mut derivatives: DMatrix<f64>) -> DMatrix<f64> {
        let rows = derivatives.nrows() as f64;
        let own = derivatives
            .component_mul(&self.values)
            .column_mean()
            .zip_map(&self.divisors, |sum, d| sum / (d * d));
        let through_variance =
            own.add_scalar(VARIANCE_FLOOR * own.mean()).component_mul(&self.divisors) * rows;
        let means = derivatives.column_mean();
        for (clip, mut derivatives) in derivatives.column_iter_mut().enumerate() {
            for (row, slope) in derivatives.iter_mut().enumerate() {
                let in_root = (*slope - means[row]) / self.divisors[row]
                    - through_variance[row] * self.values[(row, clip)];
                *slope = in_root / (2.0 * self.roots[(row, clip)]);
            }
        }
        derivatives
    }
}
