//! Euclidean lengths and distances. Sums are in double precision.

use crate::real::Real;
use crate::vectorized;
use nalgebra::DMatrix;

/// The Euclidean length of `values`, even where their squares would overflow or vanish.
pub fn length<T: Real>(values: &[T]) -> f64 {
    let squares = |scale: f64| vectorized!(|| sum_over(values, values, |a, _| (a * scale) * (a * scale)));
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

/// The largest magnitude among `values`, or 0 if there are none.
pub fn peak<T: Real>(values: &[T]) -> T {
    let larger = |peak: T, value: T| if value.abs() > peak { value.abs() } else { peak };
    let ((chunks, rest), mut peaks) = (values.as_chunks::<32>(), [T::zero(); 32]);
    vectorized!(|| for chunk in chunks {
        peaks.iter_mut().zip(chunk).for_each(|(peak, &value)| *peak = larger(*peak, value));
    });
    peaks.iter().chain(rest).copied().fold(T::zero(), larger)
}

/// `|a - b|^2`.
pub fn squared_distance<T: Real>(a: &[T], b: &[T]) -> f64 {
    vectorized!(|| sum_over(a, b, |a, b| (a - b) * (a - b)))
}

/// The sum of `term` over pairs of values, in independent lanes.
#[inline(always)]
fn sum_over<T: Real>(a: &[T], b: &[T], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += term(a[lane].as_f64(), b[lane].as_f64());
        }
    }
    let mut sum = ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    for (a, b) in a_rest.iter().zip(b_rest) {
        sum += term(a.as_f64(), b.as_f64());
    }
    sum
}
