//! Changing the number of columns of a column-major matrix.

use crate::real::Real;
use crate::vectorized;
use nalgebra::DMatrix;

/// How [`resample`] weighs the old columns. None is skipped, and a matrix of the right size is unchanged.
#[derive(Clone, Copy, Debug)]
pub enum Filter {
    /// The mean of the stretch that a new column covers, so that each row keeps its mean.
    Area,
    /// Linear interpolation when stretching, and the mean under a triangle when shrinking.
    Triangle,
}

/// `values`, of `rows` rows, stretched or shrunk to `count` columns.
pub fn resample<T: Real>(values: &[T], rows: usize, count: usize, filter: Filter) -> DMatrix<T> {
    let columns = values.len() / rows;
    let area = |index: usize| {
        // In ticks of 1 / (columns x count) of the whole, every boundary is a whole number.
        let (start, end) = (index * columns, (index + 1) * columns);
        let shared = move |old: usize| end.min((old + 1) * count) - start.max(old * count);
        (start / count..end.div_ceil(count)).map(move |old| (old, shared(old) as f64 / columns as f64))
    };
    let triangle = |index: usize| {
        let step = columns as f64 / count as f64;
        let (centre, width) = ((index as f64 + 0.5) * step - 0.5, step.max(1.0));
        let near = (centre - width).ceil() as usize..columns.min((centre + width) as usize + 1);
        let height = move |old: usize| (1.0 - (old as f64 - centre).abs() / width).max(0.0);
        let total: f64 = near.clone().map(height).sum();
        near.map(move |old| (old, height(old) / total))
    };
    match filter {
        Filter::Area => combine_columns(values, rows, (0..count).map(area)),
        Filter::Triangle => combine_columns(values, rows, (0..count).map(triangle)),
    }
}

/// A column for each of `sums`, which lists the columns of `values` to add up, each with its weight.
pub fn combine_columns<T: Real>(
    values: &[T],
    rows: usize,
    sums: impl ExactSizeIterator<Item: Iterator<Item = (usize, f64)>>,
) -> DMatrix<T> {
    let mut combined = DMatrix::from_vec(rows, sums.len(), vec![T::zero(); rows * sums.len()]);
    vectorized!(|| for (out, terms) in combined.as_mut_slice().chunks_exact_mut(rows).zip(sums) {
        for (old, weight) in terms {
            out.iter_mut().zip(&values[old * rows..]).for_each(|(out, &value)| *out += T::of(weight) * value);
        }
    });
    combined
}
