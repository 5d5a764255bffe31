//! Pooling by sums. They run in double precision, so long clips and extreme levels lose nothing.

use super::Frames;
use crate::Real;
use crate::kernels::vectorized;

/// The mean over `columns` of `term(value, other)`, where each column comes with one to compare it to.
#[inline(always)]
fn average<'a, T: Real, U: Real>(
    rows: usize,
    columns: impl Iterator<Item = (&'a [T], &'a [U])>,
    term: impl Fn(f64, f64) -> f64,
) -> Vec<f64> {
    let (mut sums, mut count) = (vec![0.0; rows], 0usize);
    vectorized!(|| {
        for (column, other) in columns {
            count += 1;
            for ((sum, value), other) in sums.iter_mut().zip(column).zip(other) {
                *sum += term(value.as_f64(), other.as_f64());
            }
        }
    });
    sums.iter().map(|sum| sum / count.max(1) as f64).collect()
}

pub(super) fn mean<'a, T: Real, U: Real>(rows: usize, columns: impl Iterator<Item = &'a [T]>) -> Vec<U> {
    average(rows, columns.map(|column| (column, column)), |value, _| value).into_iter().map(U::of).collect()
}

pub(super) fn mean_backward<T: Real>(counted: &[bool], slope: &[T], out: &mut [T]) {
    let share = T::of(1.0 / counted.iter().filter(|&&counted| counted).count() as f64);
    for (column, _) in out.chunks_exact_mut(slope.len()).zip(counted).filter(|(_, counted)| **counted) {
        column.iter_mut().zip(slope).for_each(|(out, &slope)| *out += share * slope);
    }
}

pub(super) fn active<T: Real>(frames: Frames<T>) -> Vec<bool> {
    let levels: Vec<f64> =
        frames.iter().map(|column| column.iter().map(|x| x.as_f64().abs()).sum()).collect();
    let floor = 0.01 * levels.iter().copied().fold(0.0, f64::max);
    levels.iter().map(|&level| level > floor).collect()
}

pub(super) fn active_mean<T: Real>(frames: Frames<T>) -> Vec<T> {
    mean(
        frames.rows,
        frames.iter().zip(active(frames)).filter_map(|(column, active)| active.then_some(column)),
    )
}

pub(super) fn root<T: Real>(frames: Frames<T>) -> Vec<T> {
    mean::<T, T>(frames.rows, frames.iter())
        .into_iter()
        .map(|mean| mean.abs().sqrt().copysign(mean))
        .collect()
}

/// `slope / divisor`, or 0 at a kink where the divisor vanishes.
fn over<T: Real>(slope: T, divisor: T) -> T {
    if divisor > T::zero() { slope / divisor } else { T::zero() }
}

pub(super) fn root_backward<T: Real>(frames: Frames<T>, slope: &[T], out: &mut [T]) {
    let slope: Vec<T> =
        root(frames).iter().zip(slope).map(|(root, &s)| over(s, T::of(2.0) * root.abs())).collect();
    mean_backward(&vec![true; frames.count()], &slope, out);
}

pub(super) fn deviation<T: Real>(frames: Frames<T>) -> Vec<T> {
    let means: Vec<f64> = mean(frames.rows, frames.iter());
    let pairs = frames.iter().map(|column| (column, means.as_slice()));
    average(frames.rows, pairs, |x, mean| (x - mean) * (x - mean)).iter().map(|v| T::of(v.sqrt())).collect()
}

pub(super) fn deviation_backward<T: Real>(frames: Frames<T>, slope: &[T], out: &mut [T]) {
    let (means, deviations): (Vec<T>, _) = (mean(frames.rows, frames.iter()), deviation(frames));
    let count = T::of(frames.count() as f64);
    let gains =
        Vec::from_iter(slope.iter().zip(deviations).map(|(&slope, spread)| over(slope, count * spread)));
    for (column, out) in frames.iter().zip(out.chunks_exact_mut(frames.rows)) {
        for (((out, &value), &mean), &gain) in out.iter_mut().zip(column).zip(&means).zip(&gains) {
            *out += gain * (value - mean);
        }
    }
}

pub(super) fn flux<T: Real>(frames: Frames<T>) -> Vec<T> {
    average(frames.rows, frames.iter().zip(frames.iter().skip(1)), |a, b| (b - a).abs())
        .into_iter()
        .map(T::of)
        .collect()
}

pub(super) fn flux_backward<T: Real>(frames: Frames<T>, slope: &[T], out: &mut [T]) {
    let steps = T::of(frames.count() as f64 - 1.0);
    for at in frames.rows..out.len() {
        let change = frames.values[at] - frames.values[at - frames.rows];
        let share = over(slope[at % frames.rows] * change, steps * change.abs());
        out[at] += share;
        out[at - frames.rows] -= share;
    }
}
