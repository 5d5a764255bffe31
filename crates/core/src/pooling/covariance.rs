//! Log-covariance pooling: `log(C + r I)` with `r = RIDGE trace(C) / rows`.

use super::{Frames, moments};
use crate::error::{Error, Result};
use nalgebra::DMatrix;
use sonodict_kernels::Real;
use sonodict_kernels::{product, symmetric_eigen, view};

pub(super) const MOST_ROWS: usize = 1024;
const RIDGE: f64 = 0.01;
/// The ridge of a constant clip, such as digital silence, whose covariance is zero.
const CONSTANT_RIDGE: f64 = 1e-6;

/// The centred clip, and the eigenvalues and eigenvectors of its ridged covariance.
fn spectrum<T: Real>(frames: Frames<T>) -> Result<(DMatrix<f64>, Vec<f64>, DMatrix<f64>)> {
    let (rows, means) = (frames.rows, moments::mean::<T, f64>(frames.rows, frames.iter()));
    let centred =
        DMatrix::from_fn(rows, frames.count(), |r, c| frames.values[c * rows + r].as_f64() - means[r]);
    let covariance = product(view(&centred), view(&centred).transpose()) / frames.count() as f64;
    let trace = covariance.trace();
    let ridge = if trace > 0.0 { RIDGE * trace / rows as f64 } else { CONSTANT_RIDGE };
    let (values, vectors) = symmetric_eigen(&covariance).map_err(Error::numerical)?;
    Ok((centred, values.iter().map(|value| value.max(0.0) + ridge).collect(), vectors))
}

pub(super) fn upper_triangle(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(|column| (0..=column).map(move |row| (row, column)))
}

pub(super) fn forward<T: Real>(frames: Frames<T>) -> Result<Vec<T>> {
    let (_, values, vectors) = spectrum(frames)?;
    let mut scaled = vectors.clone();
    scaled.column_iter_mut().zip(&values).for_each(|(mut column, value)| column *= value.ln());
    let logarithm = product(view(&scaled), view(&vectors).transpose());
    Ok(upper_triangle(frames.rows).map(|at| T::of(logarithm[at])).collect())
}

pub(super) fn backward<T: Real>(frames: Frames<T>, upstream: &[T], out: &mut [T]) -> Result<()> {
    let (centred, values, vectors) = spectrum(frames)?;
    let mut symmetric = DMatrix::<f64>::zeros(frames.rows, frames.rows);
    for ((row, column), upstream) in upper_triangle(frames.rows).zip(upstream) {
        symmetric[(row, column)] += upstream.as_f64() / 2.0;
        symmetric[(column, row)] += upstream.as_f64() / 2.0;
    }
    // In the eigenbasis, the derivative of a matrix function scales each entry by a divided difference.
    let u = view(&vectors);
    let rotated =
        product(view(&product(u.transpose(), view(&symmetric))), u).map_with_location(|i, j, entry| {
            let (a, b) = (values[i], values[j]);
            entry * if (a - b).abs() > 1e-8 * a { (a / b).ln() / (a - b) } else { 2.0 / (a + b) }
        });
    let mut in_covariance = product(view(&product(u, view(&rotated))), u.transpose());
    let through_ridge = RIDGE * in_covariance.trace() / frames.rows as f64;
    (0..frames.rows).for_each(|row| in_covariance[(row, row)] += through_ridge);
    let gradient = product(view(&in_covariance), view(&centred)) * (2.0 / frames.count() as f64);
    out.iter_mut().zip(&gradient).for_each(|(out, &gradient)| *out += T::of(gradient));
    Ok(())
}
