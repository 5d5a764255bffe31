//! Orthonormal axes for the columns of a tall matrix.

use sonodict_core::{DMatrix, Error, Real, Result};
use sonodict_kernels::{product, symmetric_eigen, view};

/// The squared singular values of `matrix` that exceed `share` of the largest, and their left singular
/// vectors. `gram` is `matrix' matrix`.
pub(crate) fn leading_axes<T: Real>(
    matrix: &DMatrix<T>,
    gram: &DMatrix<f64>,
    share: f64,
) -> Result<(Vec<f64>, DMatrix<T>)> {
    let (values, vectors) = symmetric_eigen(gram).map_err(Error::numerical)?;
    let values: Vec<f64> = values.iter().copied().take_while(|&value| value > share * values[0]).collect();
    let rotation = DMatrix::from_fn(gram.nrows(), values.len(), |row, axis| {
        T::of(vectors[(row, axis)] / values[axis].sqrt())
    });
    Ok((values, product(view(matrix), view(&rotation))))
}
