//! Rectified units with dropout.

use sonodict_core::Real;
use sonodict_kernels::vectorized;

/// Rectifies, drops units at random, and scales up the rest so that prediction needs no correction.
pub(crate) fn rectify<T: Real>(out: &mut [T], values: &[T], dropout: f64, seed: u64) {
    let (gain, threshold) = (T::of(1.0 / (1.0 - dropout)), (dropout * 2f64.powi(32)) as u32);
    vectorized!(move || {
        for (unit, (out, &value)) in out.iter_mut().zip(values).enumerate() {
            let kept = scramble((seed as u32).wrapping_add(unit as u32)) >= threshold;
            *out = if kept & (value > T::zero()) { value * gain } else { T::zero() };
        }
    });
}

/// MurmurHash3's mixer. Unlike a generator it has no state, so a loop over it vectorises.
#[inline(always)]
fn scramble(counter: u32) -> u32 {
    let bits = (counter ^ (counter >> 16)).wrapping_mul(0x85eb_ca6b);
    let bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
    bits ^ (bits >> 16)
}
