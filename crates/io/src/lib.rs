//! Audio, arrays, data set manifests and model files for sonodict.
//!
//! Files are judged by their content, every error names its file, and every output appears whole or
//! not at all. The `audio` feature, which is on by default, adds the decoders.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # for (class, clip) in ["dog", "rain"].into_iter().flat_map(|class| (0..5).map(move |clip| (class, clip))) {
//! #     std::fs::create_dir_all(format!("sounds/{class}"))?;
//! #     let values = sonodict_core::DMatrix::from_fn(12, 40, |band, frame| ((band * class.len() + frame * clip) % 7) as f32);
//! #     sonodict_io::npy::write(format!("sounds/{class}/{clip}.npy"), values.as_view())?;
//! # }
//! use sonodict_io::{Columns, Dataset, npy};
//!
//! let data = Dataset::open("sounds", &Columns::default())?;
//! let first = npy::read::<f32>(&data.entries()[0].path)?;
//! assert_eq!((data.classes().len(), first.nrows()), (2, 12));
//! # Ok::<(), Box<dyn std::error::Error>>(())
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
pub use dataset::{AnnotatedRecording, Annotation, AnnotationOptions, Annotations, EventFormat, FoundEvent};
pub use dataset::{Columns, Dataset, Entry, InputFile, Split, expand_inputs};
#[doc(hidden)]
pub use file::{content_hash, read_text};
pub use spreadsheet::{csv_cell, write_csv_row};
pub use stems::unique_stems;
