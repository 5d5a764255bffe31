//! Time-frequency representations: the constant-Q and mel front ends, and the stages that compress,
//! slice and describe their spectrograms.

mod describe;
mod front;
mod shape;

pub use describe::*;
pub use front::*;
pub use shape::*;
