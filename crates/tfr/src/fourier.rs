//! Fourier transforms of any length, by `rustfft` and `realfft`, for any [`Real`].

use realfft::num_complex::Complex;
use realfft::{ComplexToReal, FftNum, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftPlanner};
use sonodict_core::Real;
use sonodict_kernels::{is_single, same_type};
use std::sync::Arc;

/// The most points in the transform of a frame.
pub(crate) const MOST_POINTS: usize = 1 << 22;

/// The transform of real frames of one length, and its inverse. Neither is scaled, and neither allocates.
pub(crate) struct RealFourier<T> {
    forward: Arc<dyn RealToComplex<T>>,
    inverse: Arc<dyn ComplexToReal<T>>,
}

impl<T: Real> RealFourier<T> {
    pub fn new(points: usize) -> Self {
        if const { is_single::<T>() } { same_type(real_f32(points)) } else { same_type(real_f64(points)) }
    }

    pub fn points(&self) -> usize {
        self.forward.len()
    }

    /// The number of bins, from 0 Hz to half the sample rate.
    pub fn bins(&self) -> usize {
        self.points() / 2 + 1
    }

    /// The length of the `scratch` that either direction needs.
    pub fn scratch_len(&self) -> usize {
        self.forward.get_scratch_len().max(self.inverse.get_scratch_len())
    }

    /// Writes the spectrum of `frame`, which is overwritten.
    pub fn forward(&self, frame: &mut [T], spectrum: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        self.forward.process_with_scratch(frame, spectrum, scratch).expect("the lengths are the plan's");
    }

    /// Writes the real frame whose spectrum is nearest to `spectrum`, which is overwritten.
    pub fn inverse(&self, spectrum: &mut [Complex<T>], frame: &mut [T], scratch: &mut [Complex<T>]) {
        // No real frame has an imaginary part at 0 Hz or at half the sample rate.
        spectrum[0].im = T::zero();
        if self.points().is_multiple_of(2) {
            spectrum[self.points() / 2].im = T::zero();
        }
        self.inverse.process_with_scratch(spectrum, frame, scratch).expect("the lengths are the plan's");
    }
}

/// Transforms each run of the planned length in place, unscaled.
pub(crate) type ComplexFourier<T> = Box<dyn Fn(&mut [Complex<T>]) + Send + Sync>;

pub(crate) fn complex_fourier<T: Real>(points: usize, direction: FftDirection) -> ComplexFourier<T> {
    if const { is_single::<T>() } {
        same_type(complex_f32(points, direction))
    } else {
        same_type(complex_f64(points, direction))
    }
}

/// The least even length from `least` up that has no prime factor but 2 and 3. Those are the fastest.
pub(crate) fn fast_length(least: usize) -> usize {
    let threes = std::iter::successors(Some(1usize), |three| (*three < least).then(|| 3 * three));
    threes.map(|three| three * least.div_ceil(three).next_power_of_two().max(2)).min().unwrap_or(2)
}

fn real<T: FftNum>(points: usize) -> RealFourier<T> {
    let mut planner = RealFftPlanner::new();
    RealFourier { forward: planner.plan_fft_forward(points), inverse: planner.plan_fft_inverse(points) }
}

fn complex<T: FftNum>(points: usize, direction: FftDirection) -> ComplexFourier<T> {
    let fft: Arc<dyn Fft<T>> = FftPlanner::new().plan_fft(points, direction);
    Box::new(move |values| fft.process(values))
}

// rustfft is generic and large. Through these plain functions it is compiled here, and not in each caller.

#[inline(never)]
fn real_f32(points: usize) -> RealFourier<f32> {
    real(points)
}

#[inline(never)]
fn real_f64(points: usize) -> RealFourier<f64> {
    real(points)
}

#[inline(never)]
fn complex_f32(points: usize, direction: FftDirection) -> ComplexFourier<f32> {
    complex(points, direction)
}

#[inline(never)]
fn complex_f64(points: usize, direction: FftDirection) -> ComplexFourier<f64> {
    complex(points, direction)
}
