//! Time-frequency representations: the constant-Q and mel front ends, the stages that compress,
//! slice and describe their spectrograms, and an STFT with its inverse and masks.

mod describe;
mod front;
mod shape;
mod stft;

pub use describe::*;
pub use front::*;
pub use shape::*;
pub use stft::*;
