//! Decodes audio files as mono samples, a block at a time.
//!
//! Symphonia and ropus do the decoding. This crate adds what a measurement needs of them: a file is judged by its
//! content, encoder delay is trimmed, damage never moves later sound in time, and every loss is reported.
#![forbid(unsafe_code)]

#[cfg(feature = "decoders")]
mod decode;
pub mod file;
mod format;
mod mix;

#[cfg(feature = "decoders")]
pub use decode::reader::AudioReader;
pub use format::Format;
pub use mix::Mixer;
pub use sonodict_core::{Error, Result};
