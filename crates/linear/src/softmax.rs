//! From scores to probabilities.

use sonodict_core::{DMatrix, Error, Real, Result};

/// The softmax of each column of a matrix with at least one row.
pub fn softmax_columns<T: Real>(mut scores: DMatrix<T>) -> Result<DMatrix<T>> {
    let classes = scores.nrows();
    for (index, column) in scores.as_mut_slice().chunks_exact_mut(classes).enumerate() {
        let top = column.iter().copied().fold(T::neg_infinity(), T::max);
        column.iter_mut().for_each(|score| *score = (*score - top).exp());
        let total: T = column.iter().copied().sum();
        if !total.is_finite() {
            let problem = format!("the class scores of vector {index} are not finite");
            return Err(Error::data(problem, "give finite values, on the scale of the training data"));
        }
        column.iter_mut().for_each(|score| *score /= total);
    }
    Ok(scores)
}
