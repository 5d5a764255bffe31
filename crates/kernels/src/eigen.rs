//! The eigendecomposition of a symmetric matrix.

use crate::error::NumericalError;
use crate::operand::{columns_of_mut, view};
use faer::Par;
use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use nalgebra::DMatrix;

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns. Only the lower
/// triangle is read.
pub fn symmetric_eigen(matrix: &DMatrix<f64>) -> Result<(Vec<f64>, DMatrix<f64>), NumericalError> {
    leading_eigen(matrix, matrix.nrows())
}

/// As [`symmetric_eigen`], with all the eigenvalues but at most `count` eigenvectors.
pub fn leading_eigen(
    matrix: &DMatrix<f64>,
    count: usize,
) -> Result<(Vec<f64>, DMatrix<f64>), NumericalError> {
    let (size, mut lower) = (matrix.nrows(), matrix.clone());
    assert!(matrix.is_square());
    if size == 0 {
        return Ok((Vec::new(), lower));
    }
    lower.fill_upper_triangle(0.0, 1);
    if !lower.as_slice().iter().all(|entry| entry.is_finite()) {
        return Err(NumericalError::Eigen);
    }
    // At unit size no square overflows. The change of sign turns faer's rising order into a falling one.
    let scale = -lower.as_slice().iter().fold(f64::MIN_POSITIVE, |peak, entry| peak.max(entry.abs()));
    lower.as_mut_slice().iter_mut().for_each(|entry| *entry /= scale);

    let (mut values, mut vectors) = (vec![0.0; size], vec![0.0; size * size]);
    let scratch =
        self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, Par::Seq, Default::default());
    self_adjoint_evd(
        view(&lower),
        DiagMut::from_slice_mut(&mut values),
        Some(columns_of_mut(&mut vectors, size)),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| NumericalError::Eigen)?;
    values.iter_mut().for_each(|value| *value *= scale);
    vectors.truncate(size * count.min(size));
    Ok((values, DMatrix::from_vec(size, count.min(size), vectors)))
}
