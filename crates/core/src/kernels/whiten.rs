//! The inverse of a Cholesky factor, as matrix products that use all threads.

use super::{product, view};
use crate::DMatrix;

/// Up to this size, plain loops are faster than products.
const SMALL: usize = 12;

/// The lower triangular `P` with `P matrix P' = I`, or `None` if `matrix` is not positive definite.
pub fn whitener(matrix: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let size = matrix.nrows();
    if size <= SMALL {
        return matrix.clone().cholesky()?.l().solve_lower_triangular(&DMatrix::identity(size, size));
    }
    let (head, tail) = (size / 2, size - size / 2);
    let first = whitener(&matrix.view((0, 0), (head, head)).into_owned())?;
    let coupling = product(view(matrix).submatrix(head, 0, tail, head), view(&first).transpose());
    let remainder =
        matrix.view((head, head), (tail, tail)) - product(view(&coupling), view(&coupling).transpose());
    let second = whitener(&remainder)?;
    let corner = -product(view(&second), view(&product(view(&coupling), view(&first))));

    let mut whole = DMatrix::zeros(size, size);
    whole.view_mut((0, 0), (head, head)).copy_from(&first);
    whole.view_mut((head, 0), (tail, head)).copy_from(&corner);
    whole.view_mut((head, head), (tail, tail)).copy_from(&second);
    Some(whole)
}
