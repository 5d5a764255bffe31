//! A small sample of columns that stands in for all of them.

use sonodict_core::{DMatrix, Random, Real};
use sonodict_kernels::parallel::*;
use sonodict_kernels::peak;

/// About `count` columns of `values` times `gain`, whose objective is in proportion to that of them all.
///
/// A few loud columns can hold much of a squared error. `by_loudness` spends half of the draws in
/// proportion to the squared peak, and scales each column down by the root of its chance.
pub(super) fn sample_columns<T: Real>(
    values: &[T],
    rows: usize,
    gain: T,
    count: usize,
    by_loudness: bool,
    random: &mut Random,
) -> DMatrix<T> {
    let columns = values.len() / rows;
    let even = (count as f64 / columns as f64).min(1.0);
    let loudness = |column: &[T]| (peak(column) * gain).as_f64().powi(2);
    let weights: Vec<f64> =
        if by_loudness && even < 1.0 { values.par_chunks(rows).map(loudness).collect() } else { Vec::new() };
    let sum: f64 = weights.iter().sum();
    let chance_and_scale = |index: usize| {
        if sum == 0.0 {
            return (even, gain);
        }
        let chance = ((even + count as f64 * weights[index] / sum) / 2.0).min(1.0);
        (chance, gain * T::of((even / 2.0 / chance).sqrt()))
    };
    // A column is taken each time the chances add up to one more, which fixes the size of the sample.
    let (mut sample, mut position) = (Vec::new(), random.uniform::<f64>());
    for index in random.permutation(columns) {
        let (chance, scale) = chance_and_scale(index);
        position += chance;
        if position >= 1.0 {
            position -= 1.0;
            sample.extend(values[index * rows..][..rows].iter().map(|&value| value * scale));
        }
    }
    DMatrix::from_vec(rows, sample.len() / rows, sample)
}
