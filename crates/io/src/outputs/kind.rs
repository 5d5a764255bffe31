//! The kinds of output, and how a model or a report is known by its content.

use serde::{Deserialize, Serialize};
use sonodict_audio::file::read_up_to;
use std::fs::File;
use std::path::Path;

/// What an output is. That decides which file it may replace.
///
/// Arrays, tables, timelines and recipes can hold a person's work, so they replace only a file that is still as
/// sonodict wrote it. The others replace any file of their kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OutputKind {
    /// A `.npy` file.
    Array,
    /// CSV, or a Raven selection table.
    Table,
    /// Lines of onset, offset and label, as in Audacity's label tracks.
    Timeline,
    /// A recipe file.
    Recipe,
    /// A model file, or a checkpoint.
    Model,
    /// A web page.
    Html,
    /// The JSON of an evaluation, a comparison, an inspection or a model's description.
    Json,
    /// A PNG picture.
    Png,
    /// An SVG picture.
    Svg,
    /// A sound. Only a WAV file that sonodict wrote is of this kind, since any other may be a recording.
    #[cfg(feature = "audio")]
    Wav,
}

/// The keys that open our JSON. Any other JSON may be somebody's annotation.
const FIRST_KEYS: [&str; 6] = ["accuracy", "annotation_files", "auc", "classes", "clips", "recipes"];

impl OutputKind {
    /// Whether its content alone does not show a file to be ours and untouched.
    pub(super) fn needs_record(self) -> bool {
        matches!(self, Self::Array | Self::Table | Self::Timeline | Self::Recipe)
    }

    /// For a kind that needs no record: its name, if the file at `path` is of another kind.
    pub(super) fn mismatch(self, path: &Path) -> Option<&'static str> {
        let bytes = File::open(path).and_then(|file| read_up_to(file, 64)).unwrap_or_default();
        let start = String::from_utf8_lossy(&bytes);
        let markup = start.trim_start().to_lowercase();
        let (name, is_one) = match self {
            Self::Array | Self::Table | Self::Timeline | Self::Recipe => return None,
            Self::Model => ("a model", start.contains(r#"{"__metadata__":{"sonodict":"#)),
            Self::Html => ("a web page", markup.starts_with("<!doctype html") || markup.starts_with("<html")),
            Self::Json => (
                "JSON that sonodict wrote",
                FIRST_KEYS.iter().any(|key| start.starts_with(&format!("{{\n  \"{key}\":"))),
            ),
            Self::Png => ("a PNG picture", bytes.starts_with(b"\x89PNG")),
            Self::Svg => ("an SVG picture", markup.starts_with("<svg")),
            #[cfg(feature = "audio")]
            Self::Wav => ("a sound that sonodict wrote", crate::Audio::was_written_by_sonodict(path)),
        };
        (!is_one).then_some(name)
    }
}
