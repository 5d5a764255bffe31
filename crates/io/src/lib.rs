//! Audio, arrays, data set manifests and model files for sonodict.
//!
//! Files are judged by their content, every error names its file, and every output appears whole or
//! not at all. The `audio` feature, which is on by default, adds the decoders.
//!
//! ```no_run
//! use sonodict_io::{Columns, Dataset, npy};
//!
//! let data = Dataset::open("scenes/meta.csv", &Columns::default())?;
//! let first = npy::read::<f32>(&data.entries()[0].path)?;
//! println!("{} classes, {} bands", data.classes().len(), first.nrows());
//! # Ok::<(), sonodict_core::Error>(())
//! ```
#![forbid(unsafe_code)]

#[cfg(target_endian = "big")]
compile_error!("arrays and models are copied to and from disk as little-endian bytes");

mod atomic;
#[cfg(feature = "audio")]
mod audio;
mod cache;
mod checkpoints;
mod dataset;
mod file;
pub mod model;
pub mod npy;
mod signature;
mod spreadsheet;
mod stems;

#[cfg(test)]
mod fixtures;

pub use atomic::write_atomically;
#[cfg(feature = "audio")]
pub use audio::{Audio, AudioReader};
pub use cache::{Cache, CacheKey};
pub use checkpoints::CheckpointFolder;
pub use dataset::{Columns, Dataset, Entry, InputFile, Split, expand_inputs};
#[doc(hidden)]
pub use file::{content_hash, read_text};
pub use spreadsheet::{csv_cell, write_csv_row};
pub use stems::unique_stems;
