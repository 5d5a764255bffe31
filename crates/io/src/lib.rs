//! Data sets, annotations, arrays, model files and the spectrogram cache for sonodict.
//!
//! Files are judged by their content, every error names its file, and every output appears whole or
//! not at all. The `audio` feature, which is on by default, adds the decoders of `sonodict-audio`.
//!
//! ```
//! use sonodict_io::{Columns, Dataset};
//!
//! # let folder = tempfile::tempdir()?;
//! # let manifest = folder.path().join("clips.csv");
//! // As a spreadsheet in Europe saves it.
//! std::fs::write(&manifest, "Path;Label;Fold\r\na.wav;rain;1\r\nb.wav;dog;2\r\n")?;
//! let data = Dataset::open(&manifest, &Columns::default())?;
//! assert_eq!(data.classes(), ["dog", "rain"]);
//! assert_eq!(data.splits()[0].test, [0]);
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
mod clock;
mod dataset;
mod events;
mod fingerprint;
mod folder;
mod listing;
pub mod model;
pub mod npy;
mod outputs;
mod stems;
mod table;
mod text;

#[cfg(test)]
mod fixtures;

pub use atomic::{is_stream, write_atomically};
#[cfg(feature = "audio")]
pub use audio::Audio;
pub use cache::{Cache, CacheKey};
pub use checkpoints::CheckpointFolder;
pub use clock::{ClockTime, Origin};
pub use dataset::clips::{Dataset, Entry};
pub use dataset::inputs::expand_inputs;
pub use events::annotations::Annotations;
pub use events::hits::{HitRow, HitTable, Verdict};
pub use events::options::AnnotationOptions;
pub use events::recording::{AnnotatedRecording, Annotation};
pub use events::write::{EventFormat, FoundEvent, raven_cell};
pub use fingerprint::content_hash;
pub use folder::InputFile;
pub use listing::columns::Columns;
pub use outputs::{OutputKind, OutputPlan, Outputs, resolve_path};
#[cfg(feature = "audio")]
pub use sonodict_audio::AudioReader;
pub use sonodict_audio::Mixer;
pub use sonodict_core::{Span, Split};
pub use stems::unique_stems;
pub use table::spreadsheet::{csv_cell, write_csv_row};
pub use text::read_text;
