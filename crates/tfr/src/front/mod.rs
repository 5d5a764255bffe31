//! Front ends: samples in, magnitude spectrograms out.

mod bank;
mod cascade;
mod correlate;
mod cqt;
mod decimate;
mod mel;
mod octave;
mod plan;
mod spectrum;
mod stream;
mod tape;
#[cfg(test)]
mod tests;

pub use cqt::Cqt;
pub use mel::Mel;
pub use octave::CqtMode;
pub use plan::Plan;
pub use stream::Stream;

pub(crate) use spectrum::Spectrum;
