//! Matrices and slices as the operands and outputs of products. Cutting and transposing them is free.

use faer::{MatMut, MatRef};
use nalgebra::{DMatrix, Dim, Matrix, RawStorage, Scalar};

/// A nalgebra matrix or view as an operand.
#[allow(unsafe_code)]
pub fn view<T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(matrix: &Matrix<T, R, C, S>) -> MatRef<'_, T> {
    let ((rows, columns), (down, across)) = (matrix.shape(), matrix.strides());
    // SAFETY: the pointer, shape and strides are those of `matrix`, which stays borrowed.
    unsafe { MatRef::from_raw_parts(matrix.as_ptr(), rows, columns, down as isize, across as isize) }
}

/// A matrix as the output of a product.
pub fn view_mut<T: Scalar>(matrix: &mut DMatrix<T>) -> MatMut<'_, T> {
    let (rows, columns) = matrix.shape();
    MatMut::from_column_major_slice_mut(matrix.as_mut_slice(), rows, columns)
}

/// Column-major `values` as an operand of `rows` rows.
pub fn columns_of<T>(values: &[T], rows: usize) -> MatRef<'_, T> {
    MatRef::from_column_major_slice(values, rows, values.len() / rows)
}

/// Column-major `values` as an output of `rows` rows.
pub fn columns_of_mut<T>(values: &mut [T], rows: usize) -> MatMut<'_, T> {
    let columns = values.len() / rows;
    MatMut::from_column_major_slice_mut(values, rows, columns)
}
