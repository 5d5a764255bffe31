//! Dense decompositions, on one thread.

use super::view;
use crate::{DMatrix, Error, Result};

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.
pub fn symmetric_eigen(matrix: &DMatrix<f64>) -> Result<(Vec<f64>, DMatrix<f64>)> {
    let eigen = view(matrix).self_adjoint_eigen(faer::Side::Lower).map_err(|_| {
        Error::data("an eigendecomposition did not converge", "scale the input nearer to unit size")
    })?;
    let (size, values, vectors) = (matrix.nrows(), eigen.S().column_vector(), eigen.U());
    Ok((
        (0..size).rev().map(|index| values[index]).collect(),
        DMatrix::from_fn(size, size, |row, column| vectors[(row, size - 1 - column)]),
    ))
}
