//! Front ends: samples in, magnitude spectrograms out.

mod bank;
mod correlate;
mod cqt;
mod decimate;
mod fourier;
mod mel;
mod octave;
mod plan;
mod stream;
mod tape;
#[cfg(test)]
mod tests;

pub use cqt::{Cqt, CqtMode};
pub use mel::Mel;
pub use plan::Plan;
pub use stream::Stream;

pub(crate) use {fourier::Fourier, plan::check_rate};
