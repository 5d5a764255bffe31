//! Pooling by sums. They run in double precision, so long clips and extreme levels lose nothing.

use super::Frames;
use sonodict_kernels::Real;
use sonodict_kernels::vectorized;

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

pub(super) fn mean_backward<T: Real>(counted: &[bool], upstream: &[T], out: &mut [T]) {
    let share = T::of(1.0 / counted.iter().filter(|&&counted| counted).count() as f64);
    vectorized!(|| {
        for (column, _) in out.chunks_exact_mut(upstream.len()).zip(counted).filter(|(_, counted)| **counted)
        {
            column.iter_mut().zip(upstream).for_each(|(out, &upstream)| *out += share * upstream);
        }
    });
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

/// `upstream / divisor`, or 0 at a kink where the divisor vanishes.
fn over<T: Real>(upstream: T, divisor: T) -> T {
    if divisor > T::zero() { upstream / divisor } else { T::zero() }
}

pub(super) fn root_backward<T: Real>(frames: Frames<T>, upstream: &[T], out: &mut [T]) {
    let upstream: Vec<T> =
        root(frames).iter().zip(upstream).map(|(root, &s)| over(s, T::of(2.0) * root.abs())).collect();
    mean_backward(&vec![true; frames.count()], &upstream, out);
}

/// Each row's mean, deviation and maximum.
pub(super) struct Summary<T> {
    pub means: Vec<T>,
    pub deviations: Vec<T>,
    pub maxima: Vec<T>,
}

impl<T: Real> Summary<T> {
    /// Takes one pass.
    pub fn of(frames: Frames<T>) -> Self {
        let zeros = || vec![T::zero(); frames.rows];
        let mut summary = Self { means: zeros(), deviations: zeros(), maxima: zeros() };
        vectorized!(|| match frames.rows {
            32.. => summary.fill::<32>(frames),
            8.. => summary.fill::<8>(frames),
            _ => summary.fill::<1>(frames),
        });
        summary
    }

    /// The sums of `N` rows at a time stay in registers. The last rows overlap those before them.
    #[inline(always)]
    fn fill<const N: usize>(&mut self, frames: Frames<T>) {
        let share = (frames.count() as f64).recip();
        for first in (0..frames.rows).step_by(N).map(|first| first.min(frames.rows - N)) {
            // Measuring from the first column keeps the two sums from cancelling.
            let (mut maxima, mut origins) = ([T::zero(); N], [0.0; N]);
            maxima.copy_from_slice(&frames.values[first..][..N]);
            for row in 0..N {
                origins[row] = maxima[row].as_f64();
            }
            let (mut sums, mut squares) = ([0.0; N], [0.0; N]);
            for column in frames.iter() {
                let column = &column[first..][..N];
                for row in 0..N {
                    let offset = column[row].as_f64() - origins[row];
                    sums[row] += offset;
                    squares[row] += offset * offset;
                    maxima[row] = if column[row] > maxima[row] { column[row] } else { maxima[row] };
                }
            }
            let (means, deviations) = (&mut self.means[first..][..N], &mut self.deviations[first..][..N]);
            for row in 0..N {
                let mean = sums[row] * share;
                let variance = squares[row] * share - mean * mean;
                means[row] = T::of(origins[row] + mean);
                deviations[row] = T::of(if variance < 0.0 { 0.0 } else { variance }.sqrt());
            }
            self.maxima[first..][..N].copy_from_slice(&maxima);
        }
    }
}

pub(super) fn deviation_backward<T: Real>(frames: Frames<T>, upstream: &[T], out: &mut [T]) {
    let Summary { means, deviations, .. } = Summary::of(frames);
    let count = T::of(frames.count() as f64);
    let gains = Vec::from_iter(
        upstream.iter().zip(deviations).map(|(&upstream, spread)| over(upstream, count * spread)),
    );
    vectorized!(|| {
        for (column, out) in frames.iter().zip(out.chunks_exact_mut(frames.rows)) {
            for (((out, &value), &mean), &gain) in out.iter_mut().zip(column).zip(&means).zip(&gains) {
                *out += gain * (value - mean);
            }
        }
    });
}

pub(super) fn flux<T: Real>(frames: Frames<T>) -> Vec<T> {
    average(frames.rows, frames.iter().zip(frames.iter().skip(1)), |a, b| (b - a).abs())
        .into_iter()
        .map(T::of)
        .collect()
}

pub(super) fn flux_backward<T: Real>(frames: Frames<T>, upstream: &[T], out: &mut [T]) {
    let steps = T::of(frames.count() as f64 - 1.0);
    for at in frames.rows..out.len() {
        let change = frames.values[at] - frames.values[at - frames.rows];
        let share = over(upstream[at % frames.rows] * change, steps * change.abs());
        out[at] += share;
        out[at - frames.rows] -= share;
    }
}
