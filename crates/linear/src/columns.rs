//! Training vectors, one a column: their labels, weights and moments.

use sonodict_core::{Clips, DMatrix, Real, Targets};
use sonodict_kernels::{sum_blocks, vectorized};

/// The label of each column, which is that of its clip.
pub fn column_labels<T: Real>(clips: &Clips<T>, targets: &Targets) -> Vec<usize> {
    let runs = clips.lengths().zip(targets.labels());
    runs.flat_map(|(length, &label)| std::iter::repeat_n(label, length)).collect()
}

/// The weight of a column of each class: 0 for a class with no column, and otherwise 1 or, when
/// `balanced`, what gives all classes equal shares of the same total.
pub(crate) fn class_weights(targets: &Targets, balanced: bool) -> Vec<f64> {
    let counts = targets.counts();
    let share = targets.labels().len() as f64 / counts.iter().filter(|&&count| count > 0).count() as f64;
    let weight = |&count: &usize| match count {
        0 => 0.0,
        _ if balanced => share / count as f64,
        _ => 1.0,
    };
    counts.iter().map(weight).collect()
}

/// The sum and the sum of squares of each row of a column-major matrix, as two columns.
pub(crate) fn power_sums<T: Real>(values: &[T], rows: usize) -> DMatrix<f64> {
    let block = |columns: std::ops::Range<usize>| {
        let mut sums = DMatrix::zeros(rows, 2);
        let (first, second) = sums.as_mut_slice().split_at_mut(rows);
        vectorized!(|| {
            for column in values[columns.start * rows..columns.end * rows].chunks_exact(rows) {
                for ((first, second), value) in first.iter_mut().zip(&mut *second).zip(column) {
                    *first += value.as_f64();
                    *second += value.as_f64() * value.as_f64();
                }
            }
        });
        sums
    };
    sum_blocks(values.len() / rows, 256, block, |left, right| left + right)
}

/// The mean and the variance of each row.
pub(crate) struct Moments {
    pub means: Vec<f64>,
    pub variances: Vec<f64>,
}

impl Moments {
    pub fn of<T: Real>(values: &[T], rows: usize) -> Self {
        Self::from_power_sums(&power_sums(values, rows), (values.len() / rows) as f64)
    }

    pub fn from_power_sums(sums: &DMatrix<f64>, count: f64) -> Self {
        let means: Vec<f64> = sums.column(0).iter().map(|sum| sum / count).collect();
        let variance = |(squares, mean): (&f64, &f64)| {
            // What is left of a constant row is rounding, of either sign.
            let variance = squares / count - mean * mean;
            if variance > 1e-13 * mean * mean { variance } else { 0.0 }
        };
        Self { variances: sums.column(1).iter().zip(&means).map(variance).collect(), means }
    }
}
