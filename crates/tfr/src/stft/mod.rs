//! The short-time Fourier transform, its inverse, and masks that take a part out of a sound.

mod filter;
mod framing;
mod inverse;
mod masks;
mod plan;
mod settings;
mod stream;
#[cfg(test)]
mod tests;

pub use filter::StftFilter;
pub use inverse::InverseStftStream;
pub use masks::SoftMasks;
pub use plan::StftPlan;
pub use settings::Stft;
pub use stream::StftStream;
