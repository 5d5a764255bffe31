//! The kinds of output, and how each knows a file that it may replace.

use super::place;
use sonodict::Recipe;
use sonodict::io::{Audio, AudioReader, EventFormat, npy, read_text};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub enum Kind {
    /// A Raven table or Audacity labels, with its text once that is known.
    Annotation(Option<String>),
    Array,
    /// The CSV of `detect` and `search`.
    Events,
    /// An array with a row for each of so many clips.
    Features(usize),
    Html,
    Json,
    Model,
    Png,
    Recipe,
    Svg,
    /// With its text, once that is known.
    Timeline(Option<String>),
    Wav,
}

/// The keys that open the JSON of `evaluate`, `inspect` and `compare`.
const FIRST_KEYS: [&str; 5] = ["accuracy", "annotation_files", "classes", "clips", "recipes"];

impl Kind {
    /// Why an output of this kind should not replace the file at `path`, if it should not.
    pub(super) fn objection(&self, path: &Path, inputs: &[PathBuf]) -> Option<String> {
        let start = start(path);
        let (text, markup) = (|| read_text(path).unwrap_or_default(), start.trim_start().to_lowercase());
        let (name, is_one) = match self {
            Self::Array | Self::Features(_) => ("an array", start.starts_with("\u{FFFD}NUMPY")),
            // People correct these in place, so only an equal one is known to hold nobody's work.
            Self::Annotation(new) => {
                let text = text();
                let is_like_ours = || {
                    text.starts_with(&EventFormat::Raven { high_hz: 0, channel: 0 }.text([]))
                        || text.lines().all(is_event)
                };
                let is_ours = !text.is_empty() && new.as_ref().map_or_else(is_like_ours, |new| *new == text);
                return (!is_ours).then(|| "it is there already, and may be somebody's annotation".into());
            }
            Self::Events => ("a list of detected events", start.starts_with(&EventFormat::Csv.text([]))),
            Self::Html => ("a web page", markup.starts_with("<!doctype html") || markup.starts_with("<html")),
            Self::Json => {
                ("JSON", serde_json::from_str::<serde_json::Value>(&text()).is_ok_and(|it| it.is_object()))
            }
            Self::Model => ("a model", start.contains(r#"{"__metadata__":{"sonodict":"#)),
            Self::Png => ("a PNG picture", start.starts_with("\u{FFFD}PNG")),
            Self::Recipe => ("a recipe", Recipe::from_toml(&text()).is_ok()),
            Self::Svg => ("an SVG picture", markup.starts_with("<svg")),
            Self::Timeline(_) => ("a timeline", !text().is_empty() && text().lines().all(is_event)),
            // Any other WAV file may be the only copy of a recording.
            Self::Wav => ("a sound that sonodict wrote", Audio::was_written_by_sonodict(path)),
        };
        if !is_one {
            return Some(format!("it is there already, and is not {name}"));
        }
        let may_be_annotation = match self {
            Self::Features(clips) if is_among_clips(path, *clips, inputs) => {
                return Some("it is a clip like the inputs beside it".into());
            }
            Self::Json => !FIRST_KEYS.iter().any(|key| start.starts_with(&format!("{{\n  \"{key}\":"))),
            // People write timelines as `detect` does, so only an equal one is known to be its own.
            Self::Timeline(Some(new)) => text() != *new,
            Self::Timeline(None) => !text().lines().all(is_in_milliseconds),
            _ => false,
        };
        let recording = may_be_annotation.then(|| recording_beside(path, inputs))??;
        Some(format!("it may be the annotation of {}", recording.display()))
    }
}

/// The bytes that tell a format, with U+FFFD for those that are not text.
fn start(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into()
}

fn is_event(line: &str) -> bool {
    line.split('\t').count() == 3 && line.split('\t').take(2).all(|time| time.parse::<f64>().is_ok())
}

fn is_in_milliseconds(event: &str) -> bool {
    event.split('\t').take(2).all(|time| time.split_once('.').is_some_and(|(_, digits)| digits.len() == 3))
}

fn folder(path: &Path) -> PathBuf {
    place(path.parent().unwrap_or(path))
}

/// `rain.wav`, for `rain.txt`, `rain.wav.txt` or `rain.labels.txt`.
fn recording_beside(path: &Path, inputs: &[PathBuf]) -> Option<PathBuf> {
    let name = path.file_name()?.to_string_lossy();
    let is_namesake = |other: &Path| {
        other.file_stem().is_some_and(|stem| name.starts_with(&format!("{}.", stem.to_string_lossy())))
    };
    let is_recording = |other: &Path| {
        AudioReader::open(other, None).is_ok()
            || (npy::header(other).is_ok() && inputs.iter().any(|input| place(input) == place(other)))
    };
    let mut neighbours = folder(path).read_dir().ok()?.flatten().map(|entry| entry.path());
    neighbours.find(|other| is_namesake(other) && is_recording(other))
}

/// Whether the array has the bands of an input in its folder, as after `--out dog/*.npy` with no name.
fn is_among_clips(path: &Path, clips: usize, inputs: &[PathBuf]) -> bool {
    let rows = |path: &Path| npy::header(path).ok().map(|header| header.rows);
    let (own, home) = (rows(path), folder(path));
    own.is_some_and(|own| own != clips)
        && inputs.iter().any(|input| folder(input) == home && rows(input) == own)
}
