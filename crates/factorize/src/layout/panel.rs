//! The solvers' storage. A matrix is cut into panels of [`WIDTH`] columns, each held row by row, so
//! that every column has a vector lane to itself and its result cannot depend on its neighbours.

use super::aligned::Aligned;
use sonodict_core::Real;
use sonodict_kernels::parallel::*;
use sonodict_kernels::{MatRef, Simd, dispatched, transpose};
use std::ops::{Deref, DerefMut};

/// The columns in a panel.
pub(crate) const WIDTH: usize = 64;

/// One value for each column of a panel.
pub(crate) type Row<T> = [T; WIDTH];

/// Rows that start on a cache line.
pub(crate) struct Panel<T>(Aligned<T>);

impl<T: Copy + Default> Clone for Panel<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Real> Panel<T> {
    pub(crate) fn zeros(rows: usize) -> Self {
        Self(Aligned::zeros(rows * WIDTH))
    }

    /// `rows` copies of `row`.
    pub(crate) fn repeat(row: &Row<T>, rows: usize) -> Self {
        let mut panel = Self::zeros(rows);
        panel.fill(*row);
        panel
    }

    /// Up to [`WIDTH`] consecutive `columns` of `rows` values, each times its gain. Other lanes are zero.
    pub(crate) fn from_columns(columns: &[T], rows: usize, gains: &Row<T>) -> Self {
        let mut panel = Self::zeros(rows);
        panel.load(columns, gains);
        panel
    }

    /// Does as [`from_columns`](Self::from_columns), in place.
    pub(crate) fn load(&mut self, columns: &[T], gains: &Row<T>) {
        dispatched!(
            fn fill<T: Real, S: Simd>(_simd: S, lines: &mut [Row<T>], columns: &[T], gains: &Row<T>) {
                let (rows, mut gains) = (lines.len(), *gains);
                let live = WIDTH.min(columns.len() / rows);
                transpose::<T, S>(
                    |lane| &columns[lane * rows..],
                    (rows, live),
                    lines.as_flattened_mut(),
                    WIDTH,
                );
                gains[live..].fill(T::zero());
                for line in lines {
                    line.iter_mut().zip(&gains).for_each(|(value, &gain)| *value *= gain);
                }
            }
        );
        fill(self, columns, gains);
    }

    /// All of a column-major matrix, times `gain`.
    pub(crate) fn cut(values: &[T], rows: usize, gain: T) -> Vec<Self> {
        values
            .par_chunks(rows * WIDTH)
            .map(|columns| Self::from_columns(columns, rows, &[gain; WIDTH]))
            .collect()
    }

    /// Copies lane `from` of `source` into `lane`.
    pub(crate) fn set_lane(&mut self, lane: usize, source: &[Row<T>], from: usize) {
        self.iter_mut().zip(source).for_each(|(row, source)| row[lane] = source[from]);
    }

    /// Copies one lane out as a column.
    pub(crate) fn write_column(&self, lane: usize, column: &mut [T]) {
        column.iter_mut().zip(self.iter()).for_each(|(value, row)| *value = row[lane]);
    }
}

impl<T> Deref for Panel<T> {
    type Target = [Row<T>];
    #[inline(always)]
    fn deref(&self) -> &[Row<T>] {
        self.0.as_chunks().0
    }
}

impl<T> DerefMut for Panel<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Row<T>] {
        self.0.as_chunks_mut().0
    }
}

/// The number of lanes in use in panel `index` of a matrix of `columns` columns.
pub(crate) fn live_lanes(index: usize, columns: usize) -> usize {
    (columns - index * WIDTH).min(WIDTH)
}

/// The first `live` lanes as an operand of a matrix product.
pub(crate) fn operand<T: Real>(rows: &[Row<T>], live: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(rows.as_flattened(), rows.len(), WIDTH).subcols(0, live)
}

/// The sum of the first `live` lanes.
pub(crate) fn total<T: Real>(row: &Row<T>, live: usize) -> f64 {
    row[..live].iter().map(|value| value.as_f64()).sum()
}

/// The sum of `map` over `values`, in independent lanes, which vectorise as a single chain cannot.
pub(crate) fn sum_of<T: Real>(values: &[T], map: impl Fn(T) -> T) -> T {
    let ((chunks, rest), mut lanes) = (values.as_chunks::<8>(), [T::zero(); 8]);
    for chunk in chunks {
        lanes.iter_mut().zip(chunk).for_each(|(lane, &value)| *lane += map(value));
    }
    lanes.into_iter().chain(rest.iter().map(|&value| map(value))).fold(T::zero(), |sum, value| sum + value)
}

/// The factor that brings `peak` to one, and stays finite for silence.
pub(crate) fn gain<T: Real>(peak: T) -> T {
    peak.max(T::min_positive_value()).recip()
}
