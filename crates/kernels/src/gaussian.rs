//! The Gaussian kernel from a matrix product.

use crate::real::Real;
use crate::vectorized;

/// The exponent below which the kernel is zero, so that no product of it is denormal.
const NEGLIGIBLE: f64 = -36.0;

/// Turns the column-major `products`, `2 gamma x'y`, into `exp(-gamma |x - y|^2)`, given `gamma |x|^2` for
/// each row and `gamma |y|^2` for each column. Centre the vectors first, or the three terms cancel.
pub fn gaussian_from_products<T: Real>(products: &mut [T], of_rows: &[T], of_columns: &[T]) {
    vectorized!(move || {
        for (column, &own) in products.chunks_exact_mut(of_rows.len()).zip(of_columns) {
            for (value, &other) in column.iter_mut().zip(of_rows) {
                let exponent = *value - other - own;
                let kernel = if exponent < T::zero() { exponent } else { T::zero() }.exp_fast();
                *value = if exponent > T::of(NEGLIGIBLE) { kernel } else { T::zero() };
            }
        }
    });
}
