//! What every transform requires of its samples and their rate.

use sonodict_core::{Error, Real, Result, limits};
use sonodict_kernels::vectorized;

/// The largest sample whose power single precision can hold, with room for a filter's gain.
const LOUDEST: f64 = 1e18;

/// The rate as a float, if it is within the limits.
pub(crate) fn check_rate(rate_hz: u32) -> Result<f64> {
    let (lowest, highest) = (limits::LOWEST_RATE_HZ, limits::HIGHEST_RATE_HZ);
    if (lowest..=highest).contains(&rate_hz) {
        return Ok(rate_hz.into());
    }
    let remedy = format!("resample to between {lowest} and {highest} Hz");
    Err(Error::data(format!("the sample rate of {rate_hz} Hz is out of range"), remedy))
}

/// Requires that a clip of `length` samples have any.
pub(crate) fn check_length(length: u64) -> Result<()> {
    if length > 0 {
        Ok(())
    } else {
        Err(Error::shape("there are no samples", "give a clip that holds audio"))
    }
}

/// Requires that `samples` times `gain` be finite and not too loud. An error counts from sample `first`.
pub(crate) fn check_samples<T: Real>(samples: &[T], gain: T, first: u64) -> Result<()> {
    let is_usable = |sample: &T| (*sample * gain).abs() <= T::of(LOUDEST);
    // The fold has no early exit, so the common, clean case runs as vector code.
    if vectorized!(|| samples.iter().fold(true, |all, sample| all & is_usable(sample))) {
        return Ok(());
    }
    let at = samples.iter().take_while(|sample| is_usable(sample)).count();
    Err(Error::data(
        format!("sample {} is {:e}", first + at as u64, samples[at].as_f64()),
        format!("remove or replace samples that are NaN, infinite or beyond {LOUDEST:e}"),
    ))
}

/// Requires that the `samples` that an inverse gave be finite.
pub(crate) fn check_synthesised<T: Real>(samples: &[T]) -> Result<()> {
    if vectorized!(|| samples.iter().fold(true, |all, sample| all & sample.is_finite())) {
        return Ok(());
    }
    let remedy = "give a finite mask or spectrogram, on the scale of the samples";
    Err(Error::data("the samples that result are not finite", remedy))
}
