//! What the programs that mark events call their columns. Names are compared without case or punctuation.

use crate::table::header::{normalise, place};

/// Each list starts with the name that wins where a table has several.
pub(super) const PATHS: [&str; 12] = [
    "path",
    "Begin Path",
    "filepath",
    "filename",
    "file",
    "Begin File",
    "Audiofilename",
    "sound.files",
    "IN FILE",
    "audio_path",
    "audio_file",
    "wav_file",
];
/// Kaleidoscope gives a path in parts, of which `IN FILE` is the last.
pub(super) const PATH_PARTS: [&str; 3] = ["INDIR", "FOLDER", "IN FILE"];
pub(super) const LABELS: [&str; 15] = [
    "label",
    "event_label",
    "annotation",
    "MANUAL ID",
    "species",
    "class",
    "category",
    "common name",
    "AUTO ID",
    "TOP1MATCH",
    "scientific name",
    "species code",
    "call type",
    "name",
    "event",
];
/// Kaleidoscope's own guesses, which stand where `MANUAL ID` is empty.
pub(super) const AUTOMATIC_LABELS: [&str; 2] = ["AUTO ID", "TOP1MATCH"];
/// BirdNET's label for a recording without detections.
pub(super) const NO_EVENT: &str = "nocall";

/// Times go by these names, followed by one of the [`UNITS`].
pub(super) const ONSETS: [&str; 9] =
    ["begin time", "onset", "onset time", "start time", "start", "begin", "tmin", "xmin", "from"];
pub(super) const ENDS: [&str; 7] = ["end time", "stop time", "end", "stop", "tmax", "xmax", "to"];
/// An offset is an event's end where the table has onsets, and its start otherwise.
pub(super) const OFFSETS: [&str; 2] = ["offset", "offset time"];
pub(super) const DURATIONS: [&str; 4] = ["duration", "delta time", "dur", "length"];
/// How many of each unit make a second. That is not known of samples.
const UNITS: [(&str, Option<f64>); 13] = [
    ("", Some(1.0)),
    ("s", Some(1.0)),
    ("sec", Some(1.0)),
    ("secs", Some(1.0)),
    ("seconds", Some(1.0)),
    ("ss.msec", Some(1.0)),
    ("hh:mm:ss", Some(1.0)),
    ("hh:mm:ss.ms", Some(1.0)),
    ("ms", Some(1000.0)),
    ("msec", Some(1000.0)),
    ("milliseconds", Some(1000.0)),
    ("sample", None),
    ("samples", None),
];

/// The columns of the lowest and the highest frequency, and the Hz in their unit.
pub(super) const BANDS: [(&str, &str, f64); 4] = [
    ("Low Freq (Hz)", "High Freq (Hz)", 1.0),
    ("low_hz", "high_hz", 1.0),
    ("low_freq", "high_freq", 1.0),
    ("bottom.freq", "top.freq", 1000.0),
];

/// A column that shows which program wrote a table, and that program's number for the first channel.
pub(super) const FIRST_CHANNELS: [(&str, usize); 4] =
    [("Begin Time (s)", 1), ("sound.files", 1), ("IN FILE", 0), ("start_seconds", 0)];

/// Columns that count rows or say where they are, whatever their cells hold.
const BOOKKEEPING: [&str; 17] = [
    "",
    "x",
    "id",
    "index",
    "unnamed0",
    "selection",
    "selec",
    "view",
    "channel",
    "indir",
    "folder",
    "date",
    "time",
    "lat",
    "lon",
    "week",
    "verdict",
];
/// The last word in the name of a measurement that may hold a list or a clock time.
const MEASURED_UNITS: [&str; 8] = ["s", "ms", "hz", "khz", "db", "fs", "bits", "samples"];
/// A word in the name of a measurement that holds numbers.
const MEASURES: [&str; 14] = [
    "confidence",
    "score",
    "probability",
    "freq",
    "frequency",
    "time",
    "duration",
    "count",
    "power",
    "amp",
    "energy",
    "snr",
    "distance",
    "u",
];
/// Columns of free text, which hold the labels only if nothing else could.
const NOTES: [&str; 3] = ["note", "comment", "remark"];

/// A column of times.
#[derive(Clone, Copy)]
pub(super) struct TimeColumn {
    pub(super) place: usize,
    /// `None` for samples.
    pub(super) per_second: Option<f64>,
}

impl TimeColumn {
    /// The first column that has one of `names`, with or without a unit.
    pub(super) fn find(header: &[String], names: &[&str]) -> Option<Self> {
        let header: Vec<String> = header.iter().map(|cell| normalise(cell)).collect();
        let mut spellings = names.iter().flat_map(|name| UNITS.map(|unit| (name, unit)));
        spellings.find_map(|(name, (unit, per_second))| {
            let wanted = normalise(&format!("{name}{unit}"));
            Some(Self { place: header.iter().position(|cell| *cell == wanted)?, per_second })
        })
    }

    /// The column that the user names. It is in seconds, unless it is a known one with another unit.
    pub(super) fn named(header: &[String], name: &str) -> Option<Self> {
        let known = Self::find(&[name.into()], &[&ONSETS[..], &ENDS, &OFFSETS].concat());
        Some(Self {
            place: place(header, name)?,
            per_second: known.map_or(Some(1.0), |known| known.per_second),
        })
    }
}

/// Whether a program fills the column called `name`, so that it holds no labels.
pub(super) fn is_measurement(name: &str, holds_numbers: bool) -> bool {
    let lower = name.to_lowercase();
    let words: Vec<&str> =
        lower.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    BOOKKEEPING.contains(&normalise(name).as_str())
        || matches!(words[..], ["begin" | "beg" | "end", _, ..])
        || matches!(words[..], [_, .., unit] if MEASURED_UNITS.contains(&unit))
        || (holds_numbers && words.iter().any(|word| MEASURES.contains(word)))
}

pub(super) fn is_notes(name: &str) -> bool {
    NOTES.iter().any(|word| name.to_lowercase().contains(word))
}
