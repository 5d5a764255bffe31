//! Recordings with marked events: manifests, DCASE lists, Raven tables, Audacity labels and Praat TextGrids.

mod audacity;
mod beside;
mod length;
mod praat;
mod raven;
mod sheet;
mod tabular;
mod write;

#[cfg(test)]
mod tests;

pub(super) use beside::annotated;
pub use write::{EventFormat, FoundEvent};

use super::manifest::Faults;
use super::{Columns, Listing, MANIFESTS, folder, labels, splits};
use sheet::{Mark, Sheet};
use sonodict_core::labels::numbered;
use sonodict_core::{Error, Result, Split};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

/// The class of events that were marked without a label.
const UNLABELLED: &str = "event";

/// One marked event. A point event ends where it starts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Annotation {
    /// When it starts, from the start of its recording.
    pub onset_seconds: f64,
    /// When it ends.
    pub offset_seconds: f64,
    /// Its class, which is `event` if it was marked without one.
    pub label: String,
    /// Its line in [`AnnotatedRecording::source`], from 1.
    pub line: usize,
}

/// A recording and all that is marked in it, which may be nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AnnotatedRecording {
    /// The file to open.
    pub path: PathBuf,
    /// The path as the annotations write it, or from the folder that was opened.
    pub name: String,
    /// The events, by onset.
    pub events: Vec<Annotation>,
    /// Recordings of one group belong on one side of a split. One with none stated has a group of its own.
    pub group: usize,
    /// The file that marks the events.
    pub source: PathBuf,
}

/// How [`Annotations::open`] reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AnnotationOptions {
    /// The names of a manifest's or Raven table's columns, where they are not the usual ones.
    pub columns: Columns,
    /// The column of onsets, in seconds. Naming it asks for events.
    pub onset_column: Option<String>,
    /// The column of offsets, in seconds. Naming it asks for events.
    pub offset_column: Option<String>,
    /// The one tier of TextGrids to read, instead of all. Naming it asks for events.
    pub tier: Option<String>,
    /// Whether the data is events or clips, instead of judging by what it holds.
    pub events: Option<bool>,
    /// Whether only some of the events were marked, so that unmarked time is not known to be background.
    pub partial: bool,
}

impl AnnotationOptions {
    fn asks_for_events(&self) -> bool {
        let is_named = self.onset_column.is_some() || self.offset_column.is_some() || self.tier.is_some();
        self.events.unwrap_or(is_named || self.partial)
    }
}

/// Recordings with marked events, their classes and their official splits.
///
/// ```
/// # use sonodict_io::Annotations;
/// # let folder = tempfile::tempdir()?;
/// # let manifest = folder.path().join("events.csv");
/// std::fs::write(&manifest, "path,onset,offset,label\nnight.wav,1.5,2,owl\nnight.wav,0.2,1,fox\n")?;
/// let data = Annotations::open(&manifest, &Default::default())?.expect("it has onsets and offsets");
/// assert_eq!(data.classes(), ["fox", "owl"]);
/// assert_eq!(data.recordings()[0].events[1].onset_seconds, 1.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Annotations {
    recordings: Vec<AnnotatedRecording>,
    classes: Vec<String>,
    splits: Vec<Split>,
    warnings: Vec<String>,
    partial: bool,
}

impl Annotations {
    /// Opens a manifest of events, one annotation file, or a folder of recordings with annotation files
    /// beside them. Data that is clips gives `None`, and is for [`Dataset::open`](super::Dataset::open).
    /// Class folders and the published sets are clips, unless `options` asks for events.
    ///
    /// The recordings need not exist. An event past the end of one that does is an error.
    pub fn open(path: impl AsRef<Path>, options: &AnnotationOptions) -> Result<Option<Self>> {
        let path = path.as_ref();
        if options.events == Some(false) {
            return Ok(None);
        }
        let mut warnings = Vec::new();
        let manifest = MANIFESTS.iter().map(|name| path.join(name)).find(|file| file.is_file());
        let mut sheets = Vec::new();
        let file = if path.is_dir() { manifest.as_deref() } else { Some(path) };
        if let Some(file) = file.filter(|file| file.exists() && !folder::starts_like_a_clip(file)) {
            sheets.extend(Sheet::read(file, options)?.map(beside::with_its_recording));
        }
        if sheets.is_empty() && (manifest.is_none() || options.asks_for_events()) {
            sheets = beside::sheets(path, options, &mut warnings)?;
        }
        if !sheets.is_empty() {
            return Self::new(path, sheets, warnings, options.partial).map(Some);
        }
        if options.asks_for_events() { Err(unmarked(path)) } else { Ok(None) }
    }

    /// As [`open`](Self::open) when events are asked for: data without any is an error.
    pub fn require(path: impl AsRef<Path>, options: &AnnotationOptions) -> Result<Self> {
        let options = AnnotationOptions { events: Some(true), ..options.clone() };
        Self::open(&path, &options)?.ok_or_else(|| unmarked(path.as_ref()))
    }

    fn new(path: &Path, sheets: Vec<Sheet>, mut warnings: Vec<String>, partial: bool) -> Result<Self> {
        let (mut gathered, mut errors) = (Gathered::default(), Vec::new());
        for mut sheet in sheets {
            warnings
                .extend(sheet.warnings.iter().map(|warning| format!("{}: {warning}", sheet.path.display())));
            length::split_at_file_ends(&mut sheet.marks);
            let mut faults = Faults::default();
            for mark in sheet.marks {
                gathered.add(mark, &sheet.path).unwrap_or_else(|fault| faults.push(fault));
            }
            errors.extend(faults.check(&sheet.path).err());
        }
        let Gathered { mut recordings, listings, .. } = gathered;
        errors.extend(length::overruns(&recordings));
        Error::all(errors)?;

        warnings.extend(tidy(&mut recordings).iter().map(|warning| format!("{}: {warning}", path.display())));
        let events = recordings.iter().flat_map(|recording| &recording.events);
        let (classes, _) = numbered(events.map(|event| event.label.as_str()));
        let mut by_look = HashMap::new();
        for class in &classes {
            // Case tells syllables and phonemes apart, so here it is no error.
            if let Some(first) = by_look.insert(labels::look(class), class) {
                let path = path.display();
                warnings.push(format!(
                    "{path}: the labels `{first}` and `{class}` look alike, but count as two classes"
                ));
            }
        }
        let splits = splits::from_folds(path, &listings, &mut warnings)?;
        Ok(Self { recordings, classes, splits, warnings, partial })
    }

    /// The recordings, in the order in which they are first named.
    pub fn recordings(&self) -> &[AnnotatedRecording] {
        &self.recordings
    }

    /// The labels: whole numbers by value, then other text by code point.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The official splits, as indices into [`recordings`](Self::recordings), or none if the data states none.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// What was left out or looks suspect.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether only some of the events were marked, as [`AnnotationOptions::partial`] says.
    pub fn is_partial(&self) -> bool {
        self.partial
    }
}

fn unmarked(path: &Path) -> Error {
    let remedy = "give a manifest with the columns `path,onset,offset,label`, or recordings with Raven, Audacity \
                  or Praat files of the same name";
    path.metadata()
        .map_or_else(|cause| Error::io(path, cause), |_| Error::file(path, "it has no marked events", remedy))
}

/// Marks, gathered by recording.
#[derive(Default)]
struct Gathered {
    recordings: Vec<AnnotatedRecording>,
    /// The first row of each recording.
    listings: Vec<Listing>,
    by_path: HashMap<PathBuf, usize>,
    groups: HashMap<Result<String, PathBuf>, usize>,
}

impl Gathered {
    fn add(&mut self, Mark { listing, span, .. }: Mark, source: &Path) -> Result<()> {
        let Listing { path, name, label, fold, group, line } = listing;
        let index = *self.by_path.entry(path.clone()).or_insert(self.recordings.len());
        if index == self.recordings.len() {
            let next = self.groups.len();
            let key = if group.is_empty() { Err(path.clone()) } else { Ok(group.clone()) };
            self.recordings.push(AnnotatedRecording {
                path,
                name: name.clone(),
                events: Vec::new(),
                group: *self.groups.entry(key).or_insert(next),
                source: source.into(),
            });
            let (name, fold, group) = (name.clone(), fold.clone(), group.clone());
            self.listings.push(Listing { name, fold, group, line, ..Listing::default() });
        }
        let (recording, first) = (&mut self.recordings[index], &self.listings[index]);
        if recording.source != source {
            let problem = format!("`{name}` is also annotated in {}", recording.source.display());
            return Err(Error::data(problem, "keep one of the two, or give the one you mean as the data"));
        }
        for (what, here, there) in [("fold", &fold, &first.fold), ("group", &group, &first.group)] {
            if here.to_lowercase() != there.to_lowercase() {
                let problem = format!(
                    "line {line}: `{name}` is in {what} `{here}`, but on line {} in `{there}`",
                    first.line
                );
                return Err(Error::data(problem, format!("give all events of a recording one {what}")));
            }
        }
        if let Some((onset_seconds, offset_seconds)) = span {
            recording.events.push(Annotation {
                onset_seconds,
                offset_seconds,
                label: label.nfc().collect(),
                line,
            });
        }
        Ok(())
    }
}

/// Sorts the events, labels those without a label and drops repeats. Returns the warnings.
fn tidy(recordings: &mut [AnnotatedRecording]) -> Vec<String> {
    let (mut unlabelled, mut repeats, mut total) = (Vec::new(), Vec::new(), 0);
    for AnnotatedRecording { events, name, .. } in recordings {
        let mut seen = HashSet::new();
        events.retain_mut(|event| {
            let place = || format!("line {} for `{name}`", event.line);
            if !seen.insert((
                event.onset_seconds.to_bits(),
                event.offset_seconds.to_bits(),
                event.label.clone(),
            )) {
                repeats.push(place());
                return false;
            }
            if event.label.is_empty() {
                unlabelled.push(place());
                event.label = UNLABELLED.into();
            }
            true
        });
        events.sort_by(|one, other| one.onset_seconds.total_cmp(&other.onset_seconds));
        total += events.len();
    }
    let unlabelled = unlabelled.first().filter(|_| unlabelled.len() < total).map(|first| {
        format!(
            "{} events have no label, such as on {first}, and form the class `{UNLABELLED}`",
            unlabelled.len()
        )
    });
    let repeats = repeats
        .first()
        .map(|first| format!("{} events repeat another, such as on {first}, and count once", repeats.len()));
    unlabelled.into_iter().chain(repeats).collect()
}
