//! The means and variances of features.

use sonodict_core::{CowMatrix, DMatrix, Real};
use sonodict_kernels::{sum_blocks, vectorized};

/// The sum and the sum of squares of each row of a column-major matrix, as two columns.
pub(crate) fn power_sums<T: Real>(values: &[T], rows: usize) -> DMatrix<f64> {
    let block = |columns: std::ops::Range<usize>| {
        let mut sums = DMatrix::zeros(rows, 2);
        let (first, second) = sums.as_mut_slice().split_at_mut(rows);
        vectorized!(|| {
            for column in values[columns.start * rows..columns.end * rows].chunks_exact(rows.max(1)) {
                for ((first, second), value) in first.iter_mut().zip(&mut *second).zip(column) {
                    *first += value.as_f64();
                    *second += value.as_f64() * value.as_f64();
                }
            }
        });
        sums
    };
    sum_blocks(values.len() / rows.max(1), 256, block, |left, right| left + right)
}

/// The mean and the variance of each row of a matrix, summed in double precision.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moments {
    /// The mean of each row.
    pub means: Vec<f64>,
    /// The mean squared distance from it, which is exactly 0 for a constant row.
    pub variances: Vec<f64>,
}

impl Moments {
    /// The moments of features x samples. Those of no samples are 0.
    pub fn of<'a, T: Real>(vectors: impl Into<CowMatrix<'a, T>>) -> Self {
        let vectors = vectors.into();
        let (rows, columns) = vectors.shape();
        Self::from_power_sums(&power_sums(vectors.as_slice(), rows), columns.max(1) as f64)
    }

    pub(crate) fn from_power_sums(sums: &DMatrix<f64>, count: f64) -> Self {
        let means: Vec<f64> = sums.column(0).iter().map(|sum| sum / count).collect();
        let variance = |(squares, mean): (&f64, &f64)| {
            // What is left of a constant row is rounding, of either sign.
            let variance = squares / count - mean * mean;
            if variance > 1e-13 * mean * mean { variance } else { 0.0 }
        };
        Self { variances: sums.column(1).iter().zip(&means).map(variance).collect(), means }
    }
}
