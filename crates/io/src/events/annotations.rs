//! All the events of a data set, gathered by recording.

use super::length::{self, SLACK_SECONDS};
use super::options::AnnotationOptions;
use super::pairing;
use super::read::{Content, read};
use super::recording::{AnnotatedRecording, Annotation};
use super::sheet::{Mark, Role, Sheet};
use crate::folder;
use crate::listing::groups::Groups;
use crate::listing::row::Listing;
use crate::listing::{labels, splits};
use crate::table::faults::fault;
use rayon::prelude::*;
use sonodict_core::labels::numbered;
use sonodict_core::{Error, Result, Span, Split};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// The class of events that were marked without a label.
const UNLABELLED: &str = "event";

/// Recordings with marked events or tags, their classes and their official splits.
///
/// ```
/// # use sonodict_io::Annotations;
/// # let folder = tempfile::tempdir()?;
/// # let manifest = folder.path().join("events.csv");
/// std::fs::write(&manifest, "path,onset,offset,label\nnight.wav,1.5,2,owl\nnight.wav,0.2,1,fox\n")?;
/// let data = Annotations::open(&manifest, &Default::default())?.expect("it has onsets and offsets");
/// assert_eq!(data.classes(), ["fox", "owl"]);
/// assert_eq!(data.recordings()[0].events[1].span.onset_seconds, 1.5);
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
    /// Opens a manifest of events or tags, one annotation file, or a folder of recordings with annotation files
    /// beside them. Data that is clips gives `None`, and is for [`Dataset::open`](crate::Dataset::open).
    /// Class folders and the published sets are clips, unless `options` asks for events.
    ///
    /// The recordings need not exist. An event past the end of one that does is an error.
    pub fn open(path: impl AsRef<Path>, options: &AnnotationOptions) -> Result<Option<Self>> {
        let path = path.as_ref();
        if options.events == Some(false) {
            return Ok(None);
        }
        let mut warnings = Vec::new();
        let sheets = sheets(path, options, &mut warnings)?;
        if !sheets.is_empty() {
            return Self::new(path, sheets, warnings, options).map(Some);
        }
        if options.asks_for_events() { Err(unmarked(path)) } else { Ok(None) }
    }

    /// As [`open`](Self::open) when events are asked for: data without any is an error.
    pub fn require(path: impl AsRef<Path>, options: &AnnotationOptions) -> Result<Self> {
        let options = AnnotationOptions { events: Some(true), ..options.clone() };
        Self::open(&path, &options)?.ok_or_else(|| unmarked(path.as_ref()))
    }

    fn new(
        path: &Path,
        sheets: Vec<Sheet>,
        mut warnings: Vec<String>,
        options: &AnnotationOptions,
    ) -> Result<Self> {
        warnings.extend(warnings_of(&sheets));
        let are_verdicts = options.columns.label.as_deref() == Some("verdict");
        let is_free_text = are_verdicts || sheets.iter().all(|sheet| sheet.is_transcript);
        let (mut gathered, mut errors) = (Gathered::default(), Vec::new());
        for Sheet { path, mut marks, mut faults, .. } in sheets {
            length::split_at_file_ends(&mut marks);
            for mark in marks {
                gathered.add(mark, &path).unwrap_or_else(|fault| faults.push(fault));
            }
            errors.extend(faults.check(&path).err());
        }
        let Gathered { mut recordings, listings, .. } = gathered;
        errors.par_extend(recordings.par_iter().filter_map(overrun));
        Error::all(errors)?;

        recordings.iter_mut().for_each(|it| it.events.retain(|event| event.is_on(options.channel)));
        let mut notes = tidy(&mut recordings);
        notes.extend(check_labels(&recordings, is_free_text).map_err(|error| error.in_file(path))?);
        let events = recordings
            .iter()
            .enumerate()
            .flat_map(|(index, it)| it.events.iter().chain(&it.tags).map(move |event| (index, event)));
        let (classes, labels) = numbered(events.clone().map(|(_, event)| event.label.as_str()));
        let groups = Groups::of(&listings, &Vec::from_iter(events.map(|(index, _)| index).zip(labels)));
        recordings.iter_mut().zip(groups.numbers()).for_each(|(recording, group)| recording.group = group);
        warnings.extend(
            notes.iter().chain(&groups.warnings).map(|warning| format!("{}: {warning}", path.display())),
        );
        let splits = splits::from_folds(path, &listings, &mut warnings)?;
        Ok(Self { recordings, classes, splits, warnings, partial: options.partial })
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

/// The annotation files that `path` stands for, which are none if it is clips.
fn sheets(path: &Path, options: &AnnotationOptions, warnings: &mut Vec<String>) -> Result<Vec<Sheet>> {
    let is_asked = options.asks_for_events();
    if folder::starts_like_a_clip(path) {
        return if is_asked { pairing::of_recording(path, options, warnings) } else { Ok(Vec::new()) };
    }
    let file = if path.is_dir() { folder::manifests(path).next() } else { Some(path.into()) };
    match file.map(|file| read(&file, options)).transpose()? {
        Some(Content::Events(sheet)) => Ok(vec![pairing::with_its_recordings(sheet)]),
        Some(Content::Unreadable(error)) if is_asked && !path.is_dir() => Err(error),
        content if path.is_dir() && (content.is_none() || is_asked) => {
            pairing::of_folder(path, options, warnings)
        }
        _ => Ok(Vec::new()),
    }
}

/// Each warning once, with the first file that has it.
fn warnings_of(sheets: &[Sheet]) -> Vec<String> {
    let mut files: BTreeMap<&String, Vec<&Path>> = BTreeMap::new();
    for sheet in sheets {
        sheet.warnings.iter().for_each(|warning| files.entry(warning).or_default().push(&sheet.path));
    }
    let line = |(warning, files): (_, Vec<&Path>)| match files.len() - 1 {
        0 => format!("{}: {warning}", files[0].display()),
        others => format!("{} and {others} more: {warning}", files[0].display()),
    };
    files.into_iter().map(line).collect()
}

/// The error for a recording that ends before its events do.
fn overrun(recording: &AnnotatedRecording) -> Option<Error> {
    let last = recording.events.iter().map(|event| event.span.offset_seconds).reduce(f64::max)?;
    recording.check_length(length::recording_seconds(&recording.path, last - SLACK_SECONDS)?).err()
}

/// Labels may differ in case alone if they are free text, or symbols such as those for syllables.
fn check_labels(recordings: &[AnnotatedRecording], is_free_text: bool) -> Result<Vec<String>> {
    let events = recordings.iter().flat_map(|recording| {
        recording
            .events
            .iter()
            .chain(&recording.tags)
            .map(|event| (event.label.as_str(), (event.line, recording.source.as_path())))
    });
    let describe = |(line, source): (usize, &Path)| format!(" ({}, line {line})", source.display());
    let is_symbol = |label: &str| label.chars().filter(|letter| letter.is_alphabetic()).count() <= 2;
    labels::check(events, describe, |label| is_free_text || is_symbol(label))
}

/// Marks, gathered by recording.
#[derive(Default)]
struct Gathered {
    recordings: Vec<AnnotatedRecording>,
    /// The first row of each recording.
    listings: Vec<Listing>,
    by_path: HashMap<PathBuf, usize>,
}

impl Gathered {
    fn add(
        &mut self,
        Mark { mut listing, span, channels, role, band_hz, .. }: Mark,
        source: &Path,
    ) -> Result<()> {
        let mut label = std::mem::take(&mut listing.label);
        let Listing { path, name, fold, group, line, .. } = &listing;
        let index = *self.by_path.entry(path.clone()).or_insert(self.recordings.len());
        if index == self.recordings.len() {
            let (path, name, source) = (path.clone(), name.clone(), source.into());
            let (events, tags, unknown) = Default::default();
            self.recordings.push(AnnotatedRecording {
                path,
                name,
                events,
                tags,
                unknown,
                group: index,
                source,
            });
            self.listings.push(listing.clone());
        }
        let (recording, first) = (&mut self.recordings[index], &self.listings[index]);
        if recording.source != source {
            let problem = format!("`{name}` is also annotated in {}", recording.source.display());
            return Err(Error::data(problem, "keep one of the two, or give the one you mean as the data"));
        }
        for (what, here, there) in [("fold", fold, &first.fold), ("group", group, &first.group)] {
            if here.to_lowercase() != there.to_lowercase() {
                let problem =
                    format!("`{name}` is in {what} `{here}`, but on line {} in `{there}`", first.line);
                return Err(fault(*line, problem, &format!("give all events of a recording one {what}")));
            }
        }
        labels::compose_accents(&mut label);
        let (all, span) = match role {
            Role::Event => (&mut recording.events, span),
            Role::Unknown => (&mut recording.unknown, span),
            Role::Tag if recording.tags.iter().any(|tag| tag.label == label) => return Ok(()),
            Role::Tag => (&mut recording.tags, Some(Span::default())),
        };
        all.extend(span.map(|span| Annotation { span, label, band_hz, channels, line: *line }));
        Ok(())
    }
}

/// Sorts the events, labels those without a label and merges repeats. Returns the warnings.
fn tidy(recordings: &mut [AnnotatedRecording]) -> Vec<String> {
    let (mut unlabelled, mut repeats, mut total) = (Vec::new(), Vec::new(), 0);
    for AnnotatedRecording { events, name, .. } in recordings {
        let mut firsts = HashMap::new();
        for mut event in std::mem::take(events) {
            let place = || format!("line {} for `{name}`", event.line);
            let times = [event.span.onset_seconds, event.span.offset_seconds].map(f64::to_bits);
            let first = *firsts.entry((times, event.label.clone())).or_insert(events.len());
            match events.get_mut(first) {
                Some(first) if first.channels == event.channels => repeats.push(place()),
                Some(first) if first.channels.is_empty() || event.channels.is_empty() => {
                    first.channels.clear()
                }
                Some(first) => first.channels.append(&mut event.channels),
                None if event.label.is_empty() => {
                    unlabelled.push(place());
                    events.push(Annotation { label: UNLABELLED.into(), ..event });
                }
                None => events.push(event),
            }
        }
        events.sort_by(|one, other| one.span.onset_seconds.total_cmp(&other.span.onset_seconds));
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
