//! Generated sets of labelled sounds, for demonstrations, tests and benchmarks.

mod sounds;

pub use sounds::Sounds;
