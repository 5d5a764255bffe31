//! One annotation file, whatever its format.

use super::{AnnotationOptions, audacity, praat, tabular};
use crate::dataset::Listing;
use crate::dataset::columns::Layout;
use crate::dataset::manifest::{self, Faults};
use crate::read_text;
use sonodict_core::{Error, Result};
use std::path::{Path, PathBuf};

/// A row as its format's reader finds it. What the file does not state is empty.
#[derive(Default)]
pub(super) struct Row {
    pub(super) listing: Listing,
    pub(super) onset: String,
    pub(super) offset: String,
    /// The length, where no offset is stated.
    pub(super) duration: String,
    /// The onset within the recording, where `onset` and `offset` count through a sequence of recordings.
    pub(super) onset_in_file: String,
    /// The recording in which the event ends, if that is another.
    pub(super) last_file: String,
}

/// An event, or a recording that has none.
pub(super) struct Mark {
    pub(super) listing: Listing,
    pub(super) span: Option<(f64, f64)>,
    /// The name of the recording that the event runs on into, or nothing.
    pub(super) last_file: String,
}

/// What a format's reader finds.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) rows: Vec<Row>,
    pub(super) faults: Faults,
    pub(super) warnings: Vec<String>,
}

pub(super) struct Sheet {
    pub(super) path: PathBuf,
    pub(super) marks: Vec<Mark>,
    pub(super) warnings: Vec<String>,
}

impl Sheet {
    /// `None` for a file that does not mark events.
    pub(super) fn read(path: &Path, options: &AnnotationOptions) -> Result<Option<Self>> {
        // Audacity exports a track without labels as an empty file.
        let is_label_track = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"))
            && path.file_name().is_some_and(|name| name != "meta.txt");
        let is_empty = path.metadata().is_ok_and(|found| found.is_file() && found.len() == 0);
        let text = if is_empty && is_label_track { String::new() } else { read_text(path)? };
        let found = if praat::is_text_grid(&text) {
            praat::rows(&text, options.tier.as_deref()).map(Some)
        } else if text.trim().is_empty() {
            Ok(is_label_track.then(Rows::default))
        } else {
            tabular::rows(&text, options).map(|rows| rows.or_else(|| audacity::rows(&text)))
        };
        let Some(Rows { rows, mut faults, warnings }) = found.map_err(|error| error.in_file(path))? else {
            return Ok(None);
        };
        let has_points = rows.iter().any(|row| row.onset.contains('.') || row.offset.contains('.'));
        let mut marks = Vec::with_capacity(rows.len());
        for row in rows {
            match row.span(has_points) {
                Ok(span) => marks.push(Mark { listing: row.listing, span, last_file: row.last_file }),
                Err(fault) => faults.push(fault),
            }
        }
        faults.check(path)?;
        let home = path.parent().unwrap_or(path);
        let mut listings: Vec<_> = marks.iter_mut().map(|mark| std::mem::take(&mut mark.listing)).collect();
        manifest::resolve(home, Layout::Plain, &mut listings);
        marks.iter_mut().zip(listings).for_each(|(mark, listing)| mark.listing = listing);
        Ok(Some(Self { path: path.into(), marks, warnings }))
    }

    /// Whether the rows say which recording they are about.
    pub(super) fn names_recordings(&self) -> bool {
        self.marks.iter().any(|mark| !mark.listing.name.is_empty())
    }

    /// Makes all rows be about one recording, which is then annotated even if there are none.
    pub(super) fn assign(&mut self, path: &Path, name: &str) {
        if self.marks.is_empty() {
            self.marks.push(Mark { listing: Listing::default(), span: None, last_file: String::new() });
        }
        for Mark { listing, .. } in &mut self.marks {
            (listing.path, listing.name) = (path.into(), name.into());
        }
    }
}

/// The error for one line of an annotation file.
pub(super) fn fault(line: usize, problem: impl std::fmt::Display, remedy: &str) -> Error {
    Error::data(format!("line {line}: {problem}"), remedy)
}

/// Whether `cell` is a number, with a decimal point or comma.
pub(super) fn is_time(cell: &str) -> bool {
    cell.replacen(',', ".", 1).parse::<f64>().is_ok_and(f64::is_finite)
}

impl Row {
    /// A comma is the decimal mark only in a file that `has_points` nowhere, since it may set off thousands.
    fn span(&self, has_points: bool) -> Result<Option<(f64, f64)>> {
        let Listing { line, label, .. } = &self.listing;
        if self.onset.is_empty() && self.offset.is_empty() && label.is_empty() {
            return Ok(None);
        }
        let seconds = |what: &str, cell: &str| {
            let number = if has_points { cell.parse() } else { cell.replacen(',', ".", 1).parse::<f64>() };
            match number {
                // Adding zero turns Praat's -0 into 0.
                Ok(number) if number.is_finite() && number >= 0.0 => Ok(number + 0.0),
                Ok(number) if number.is_finite() => Err(fault(
                    *line,
                    format!("the {what} {cell} is negative"),
                    "count from the recording's start",
                )),
                _ if cell.is_empty() => Err(fault(
                    *line,
                    format!("the event has no {what}"),
                    "fill it in; a recording without events has neither times nor a label",
                )),
                _ => Err(fault(
                    *line,
                    format!("the {what} `{cell}` is not a number of seconds"),
                    "write it like 83.25",
                )),
            }
        };
        let onset = seconds("onset", &self.onset)?;
        let offset = match self.duration.as_str() {
            "" => seconds("offset", &self.offset)?,
            duration => onset + seconds("duration", duration)?,
        };
        if offset < onset {
            let problem = format!("the event ends at {offset} s, before it starts at {onset} s");
            return Err(fault(*line, problem, "correct its times"));
        }
        let start = match self.onset_in_file.as_str() {
            "" => onset,
            cell => seconds("file offset", cell)?,
        };
        let end = if start == onset { offset } else { start + (offset - onset) };
        match end.is_finite() {
            true => Ok(Some((start, end))),
            false => Err(fault(*line, "the event never ends", "correct its times")),
        }
    }
}
