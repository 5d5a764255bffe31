//! Halving the sample rate, with a half-band filter that delays nothing.

use super::bank::workspace;
use super::tape::Tape;
use crate::window::bessel;
use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector, WithSimd, dispatch};
use std::f64::consts::PI;

/// The share of the halved rate that passes unchanged. What would fold onto it is 78 dB down.
pub(super) const PASSBAND: f64 = 0.42;
/// The filter's taps at odd distances from its centre. Those at even distances are zero.
const TAPS: usize = 32;
/// The filter reads fewer than this many samples on each side.
pub(super) const REACH: i64 = TAPS as i64;
/// Vectors of output that are computed together.
const TILE: usize = 8;
/// Output samples in a pass, which then stays in the first cache.
const PASS: usize = 1024;
/// The scratch that a pass needs.
pub(super) const SCRATCH: usize = 2 * (PASS + TAPS);

/// A Kaiser-windowed sinc.
pub(super) struct Decimator<T> {
    taps: [T; TAPS],
}

impl<T: Real> Decimator<T> {
    pub fn new() -> Self {
        let taps: [f64; TAPS] = std::array::from_fn(|tap| {
            let distance = 2.0 * tap as f64 + 1.0 - TAPS as f64;
            let window = bessel(7.75 * (1.0 - (distance / TAPS as f64).powi(2)).sqrt());
            window * (PI * distance / 2.0).sin() / distance
        });
        let sum: f64 = taps.iter().sum();
        Self { taps: taps.map(|tap| T::of(0.5 * tap / sum)) }
    }

    /// Extends `slow` as far as `fast` allows. Sample `n` of `slow` lies at sample `2 n` of `fast`.
    pub fn advance(&self, fast: &Tape<T>, slow: &mut Tape<T>, scratch: &mut Vec<T>) {
        let end = (fast.end() - REACH).div_euclid(2);
        while slow.end() < end {
            let count = PASS.min((end - slow.end()) as usize);
            let input = &fast.since(2 * slow.end() - REACH)[..2 * (count + TAPS - 1)];
            let (even, odd) = workspace(scratch, SCRATCH).split_at_mut(PASS + TAPS);
            dispatch(Pass { taps: &self.taps, input, even, odd });
            slow.append(&even[TAPS / 2..][..count]);
        }
    }
}

/// Splits `input` into its even and odd samples, and replaces the even ones with the filter's output.
struct Pass<'a, T> {
    taps: &'a [T; TAPS],
    input: &'a [T],
    even: &'a mut [T],
    odd: &'a mut [T],
}

impl<T: Real> WithSimd for Pass<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { taps, input, even, odd } = self;
        let lanes = Vector::<T, S>::LANES;
        for ((pair, even), odd) in input.as_chunks::<2>().0.iter().zip(&mut *even).zip(&mut *odd) {
            (*even, *odd) = (pair[0], pair[1]);
        }
        for start in (0..input.len() / 2 + 1 - TAPS).step_by(TILE * lanes) {
            let out = &mut even[TAPS / 2 + start..][..TILE * lanes];
            let mut sums = [Vector::splat(simd, T::of(0.5)); TILE];
            for (index, sum) in sums.iter_mut().enumerate() {
                *sum = *sum * Vector::load(simd, &out[index * lanes..]);
            }
            // Taps a vector apart read the same unaligned vectors, so taking them together saves loads.
            for shift in 0..lanes {
                let window = &odd[start + shift..][..(TILE - 1) * lanes + TAPS];
                for step in 0..TAPS / lanes {
                    let tap = Vector::splat(simd, taps[shift + step * lanes]);
                    for (index, sum) in sums.iter_mut().enumerate() {
                        *sum = tap.mul_add(Vector::load(simd, &window[(index + step) * lanes..]), *sum);
                    }
                }
            }
            for (index, sum) in sums.iter().enumerate() {
                sum.store(&mut out[index * lanes..]);
            }
        }
    }
}
