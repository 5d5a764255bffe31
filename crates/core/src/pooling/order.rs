//! Pooling by order statistics.

use super::Frames;
use crate::Real;
use crate::kernels::vectorized;

pub(super) const LEVELS: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];

pub(super) fn max<T: Real>(frames: Frames<T>) -> Vec<T> {
    let mut largest = frames.values[..frames.rows].to_vec();
    vectorized!(|| {
        for column in frames.iter() {
            for (largest, &value) in largest.iter_mut().zip(column) {
                *largest = if value > *largest { value } else { *largest };
            }
        }
    });
    largest
}

pub(super) fn max_backward<T: Real>(frames: Frames<T>, slope: &[T], out: &mut [T]) {
    let (largest, mut left) = (max(frames), slope.to_vec());
    crate::vectorized!(|| {
        // Of equal values, the last takes the slope.
        for (column, out) in frames.iter().zip(out.chunks_exact_mut(frames.rows)).rev() {
            for (((out, value), largest), left) in out.iter_mut().zip(column).zip(&largest).zip(&mut left) {
                let taken = if value == largest { *left } else { T::zero() };
                (*out, *left) = (*out + taken, *left - taken);
            }
        }
    });
}

/// The two ranks that a quantile lies between, each with its weight.
fn neighbours(level: f64, count: usize) -> [(usize, f64); 2] {
    let rank = level * (count - 1) as f64;
    [(rank.floor() as usize, 1.0 - rank.fract()), (rank.ceil() as usize, rank.fract())]
}

/// Sorts every row at once with Batcher's merge exchange. Its comparisons do not depend on the data,
/// so each is a vector minimum and maximum of two columns.
fn sort_rows<T: Real>(frames: Frames<T>) -> Vec<T> {
    let (mut sorted, rows, count) = (frames.values.to_vec(), frames.rows, frames.count());
    let top = count.next_power_of_two() / 2;
    vectorized!(|| {
        let mut bit = top;
        while bit > 0 {
            let (mut span, mut wanted, mut gap) = (top, 0, bit);
            while gap > 0 {
                for first in (0..count - gap).filter(|first| first & bit == wanted) {
                    let (low, high) = sorted[first * rows..].split_at_mut(gap * rows);
                    for (low, high) in low.iter_mut().zip(&mut high[..rows]) {
                        let (a, b) = (*low, *high);
                        (*low, *high) = (if a < b { a } else { b }, if a > b { a } else { b });
                    }
                }
                (gap, span, wanted) = (span - bit, span / 2, bit);
            }
            bit /= 2;
        }
    });
    sorted
}

pub(super) fn quantiles<T: Real>(frames: Frames<T>) -> Vec<T> {
    let sorted = &sort_rows(frames);
    let at_level = |&level| {
        let between = neighbours(level, frames.count());
        (0..frames.rows).map(move |row| {
            between.iter().map(|&(rank, weight)| T::of(weight) * sorted[rank * frames.rows + row]).sum::<T>()
        })
    };
    LEVELS.iter().flat_map(at_level).collect()
}

pub(super) fn quantiles_backward<T: Real>(frames: Frames<T>, slope: &[T], out: &mut [T]) {
    for row in 0..frames.rows {
        let mut order: Vec<usize> = (row..out.len()).step_by(frames.rows).collect();
        order.sort_by(|&a, &b| frames.values[a].as_f64().total_cmp(&frames.values[b].as_f64()));
        for (&level, slope) in LEVELS.iter().zip(slope.chunks_exact(frames.rows)) {
            for (rank, weight) in neighbours(level, frames.count()) {
                out[order[rank]] += T::of(weight) * slope[row];
            }
        }
    }
}
