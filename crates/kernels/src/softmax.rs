//! From scores to probabilities.

use crate::error::NumericalError;
use crate::real::Real;
use nalgebra::DMatrix;

/// Replaces `scores` by their softmax, and returns their log-sum-exp, which is finite if all went well.
pub fn softmax<T: Real>(scores: &mut [T]) -> T {
    let (top, total) = softmax_with(scores, T::exp);
    top + total.ln()
}

/// The softmax of each column of a matrix with at least one row.
pub fn softmax_columns<T: Real>(mut scores: DMatrix<T>) -> Result<DMatrix<T>, NumericalError> {
    let classes = scores.nrows();
    if let Some(index) = scores.as_mut_slice().chunks_exact_mut(classes).position(|s| !softmax(s).is_finite())
    {
        return Err(NumericalError::Scores(index));
    }
    Ok(scores)
}

/// Returns `-ln softmax(scores)[label]`, and replaces the scores by its derivative in them.
pub fn cross_entropy<T: Real>(scores: &mut [T], label: usize) -> f64 {
    let own = scores[label];
    // The bound changes no sum, and keeps slow denormals out of the gradient.
    let (top, total) = softmax_with(scores, |score| score.max(T::of(-36.0)).exp_fast());
    scores[label] -= T::one();
    (total.ln() - (own - top)).as_f64()
}

/// Returns the top score, and the sum of the exponentials relative to it.
fn softmax_with<T: Real>(scores: &mut [T], exp: impl Fn(T) -> T) -> (T, T) {
    let top = scores.iter().copied().fold(T::neg_infinity(), T::max);
    scores.iter_mut().for_each(|score| *score = exp(*score - top));
    let total: T = scores.iter().copied().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    (top, total)
}
