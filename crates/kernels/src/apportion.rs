//! Sharing an amount among the cells of a matrix.

use crate::real::Real;
use crate::vectorized;

/// Adds each of `amounts` to its row of `out`, in proportion to that row of `weights`, or evenly if all of
/// those are zero. Both are column-major, with a row for each amount, and no weight is negative.
pub fn apportion<T: Real>(amounts: &[T], weights: &[T], out: &mut [T]) {
    let (rows, mut totals) = (amounts.len(), vec![T::zero(); amounts.len()]);
    vectorized!(|| {
        for column in weights.chunks_exact(rows) {
            totals.iter_mut().zip(column).for_each(|(total, &weight)| *total += weight);
        }
        let (columns, mut rates, mut evenly) = (T::of((weights.len() / rows) as f64), Vec::new(), Vec::new());
        for (&amount, &total) in amounts.iter().zip(&totals) {
            let usable = total.is_normal() && (amount / total).is_finite();
            rates.push(if usable { amount / total } else { T::zero() });
            evenly.push(if usable { T::zero() } else { amount / columns });
        }
        for (out, column) in out.chunks_exact_mut(rows).zip(weights.chunks_exact(rows)) {
            for (((out, &weight), &rate), &even) in out.iter_mut().zip(column).zip(&rates).zip(&evenly) {
                *out += weight.min(T::max_value()) * rate + even;
            }
        }
    });
}

/// How far each value lies above zero, or above the lowest if that is negative, as logarithms can be.
pub fn excess<T: Real>(values: &[T]) -> Vec<T> {
    let mut excess = values.to_vec();
    vectorized!(|| {
        if values.iter().fold(false, |any, &value| any | (value < T::zero())) {
            let lowest = values.iter().copied().fold(T::zero(), T::min);
            excess.iter_mut().for_each(|value| *value -= lowest);
        }
    });
    excess
}
