//! Euclidean lengths and distances. Sums are in double precision.

use super::vectorized;
use crate::{DMatrix, Real};

/// The Euclidean length of `values`, even where their squares would overflow or vanish.
pub fn length<T: Real>(values: &[T]) -> f64 {
    let squares = |scale: f64| {
        let mut sums = [0.0; 8];
        for values in values.chunks(8) {
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += (value.as_f64() * scale).powi(2));
        }
        sums.iter().sum::<f64>()
    };
    match squares(1.0) {
        sum if sum > 1e280 => squares(1e-160).sqrt() * 1e160,
        sum if sum < 1e-280 => squares(1e160).sqrt() * 1e-160,
        sum => sum.sqrt(),
    }
}

/// Scales `values` to unit length and returns the length that they had, or leaves them and returns 0 if
/// they have no direction.
pub fn normalize<T: Real>(values: &mut [T]) -> f64 {
    let length = length(values);
    if !length.is_normal() {
        return 0.0;
    }
    let gain = length.recip();
    values.iter_mut().for_each(|value| *value = T::of(value.as_f64() * gain));
    length
}

/// Applies [`normalize`] to each column, and returns their lengths.
pub fn normalize_columns<T: Real>(matrix: &mut DMatrix<T>) -> Vec<f64> {
    let rows = matrix.nrows().max(1);
    matrix.as_mut_slice().chunks_exact_mut(rows).map(normalize).collect()
}

/// `|a - b|^2`.
pub fn squared_distance<T: Real>(a: &[T], b: &[T]) -> f64 {
    vectorized!(|| {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
        let square = |a: T, b: T| (a.as_f64() - b.as_f64()) * (a.as_f64() - b.as_f64());
        let mut sums = [0.0; 16];
        for (a, b) in a.iter().zip(b) {
            (0..16).for_each(|lane| sums[lane] += square(a[lane], b[lane]));
        }
        sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| square(a, b)).sum::<f64>()
    })
}
