//! Generated sets of labelled sounds, for demonstrations, tests and benchmarks.

mod bursts;
mod sounds;

pub use bursts::Bursts;
pub use sounds::Sounds;
