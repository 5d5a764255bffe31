//! Pooling by order statistics.

use super::Frames;
use sonodict_kernels::Real;
use sonodict_kernels::{Simd, Vector, dispatched, vectorized};
use std::cell::Cell;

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

pub(super) fn max_backward<T: Real>(frames: Frames<T>, upstream: &[T], out: &mut [T]) {
    let (largest, mut left) = (max(frames), upstream.to_vec());
    vectorized!(|| {
        // Of equal values, the last takes the upstream.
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

/// The comparisons of Batcher's merge exchange that decide the ranks `wanted` among `count` values, in order.
fn comparisons(count: usize, wanted: impl Iterator<Item = usize>) -> Vec<[u32; 2]> {
    let (top, mut pairs) = (count.next_power_of_two() / 2, Vec::new());
    let mut bit = top;
    while bit > 0 {
        let (mut span, mut wanted, mut gap) = (top, 0, bit);
        while gap > 0 {
            let firsts = (0..count - gap).filter(|first| first & bit == wanted);
            pairs.extend(firsts.map(|first| [first as u32, (first + gap) as u32]));
            (gap, span, wanted) = (span - bit, span / 2, bit);
        }
        bit /= 2;
    }
    let mut matters = vec![false; count];
    wanted.for_each(|rank| matters[rank] = true);
    pairs.reverse();
    pairs.retain(|&[low, high]| {
        let either = matters[low as usize] | matters[high as usize];
        (matters[low as usize], matters[high as usize]) = (either, either);
        either
    });
    pairs.reverse();
    pairs
}

/// The comparisons for the quantiles of clips of `count` frames.
struct Network {
    count: usize,
    pairs: Vec<[u32; 2]>,
}

thread_local! {
    /// Consecutive clips are mostly of one length.
    static LATEST: Cell<Option<Network>> = const { Cell::new(None) };
}

/// Clips of more frames have their ranks selected row by row.
const MOST_IN_NETWORK: usize = 1024;

pub(super) fn quantiles<T: Real>(frames: Frames<T>) -> Vec<T> {
    let (count, mut out) = (frames.count(), vec![T::zero(); LEVELS.len() * frames.rows]);
    let between = LEVELS.map(|level| neighbours(level, count));
    let ranks = between.as_flattened().iter().map(|neighbour| neighbour.0);
    if count > MOST_IN_NETWORK {
        for row in 0..frames.rows {
            let mut values = Vec::from_iter(frames.iter().map(|column| column[row]));
            for (level, between) in between.iter().enumerate() {
                for &(rank, weight) in between {
                    let value =
                        values.select_nth_unstable_by(rank, |a, b| a.as_f64().total_cmp(&b.as_f64())).1;
                    out[level * frames.rows + row] += T::of(weight) * *value;
                }
            }
        }
        return out;
    }
    let network = LATEST.take().filter(|network| network.count == count);
    let network = network.unwrap_or_else(|| Network { count, pairs: comparisons(count, ranks) });
    select(frames.values, &network, &between, &mut out);
    LATEST.set(Some(network));
    out
}

dispatched! {
    /// The comparisons do not depend on the data, so each is a minimum and a maximum with a row in each lane.
    fn select<T: Real, S: Simd>(
        simd: S,
        values: &[T],
        network: &Network,
        between: &[[(usize, f64); 2]; 5],
        out: &mut [T],
    ) {
        let (rows, lanes) = (values.len() / network.count, Vector::<T, S>::LANES);
        let mut ranked = vec![Vector::splat(simd, T::zero()); network.count];
        for first in (0..rows).step_by(lanes) {
            let end = rows.min(first + lanes);
            for (ranked, column) in ranked.iter_mut().zip(values.chunks_exact(rows)) {
                *ranked = Vector::load_within(simd, &column[first..end]);
            }
            for &[low, high] in &network.pairs {
                let (a, b) = (ranked[low as usize], ranked[high as usize]);
                (ranked[low as usize], ranked[high as usize]) = (a.min(b), a.max(b));
            }
            for (&[low, high], out) in between.iter().zip(out.chunks_exact_mut(rows)) {
                let lower = Vector::splat(simd, T::of(low.1)) * ranked[low.0];
                (lower + Vector::splat(simd, T::of(high.1)) * ranked[high.0]).store_within(&mut out[first..end]);
            }
        }
    }
}

pub(super) fn quantiles_backward<T: Real>(frames: Frames<T>, upstream: &[T], out: &mut [T]) {
    for row in 0..frames.rows {
        let mut order: Vec<usize> = (row..out.len()).step_by(frames.rows).collect();
        order.sort_by(|&a, &b| frames.values[a].as_f64().total_cmp(&frames.values[b].as_f64()));
        for (&level, upstream) in LEVELS.iter().zip(upstream.chunks_exact(frames.rows)) {
            for (rank, weight) in neighbours(level, frames.count()) {
                out[order[rank]] += T::of(weight) * upstream[row];
            }
        }
    }
}
