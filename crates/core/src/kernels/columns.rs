//! Column-major slices as operands of a product.

use super::{MatMut, MatRef};

/// `values` as a matrix of `rows` rows.
pub fn columns_of<T: Copy>(values: &[T], rows: usize) -> MatRef<'_, T> {
    MatRef::from_column_major_slice(values, rows, values.len() / rows)
}

/// `values` as an output of `rows` rows.
pub fn columns_of_mut<T>(values: &mut [T], rows: usize) -> MatMut<'_, T> {
    let columns = values.len() / rows;
    MatMut::from_column_major_slice_mut(values, rows, columns)
}
