//! Events as rows of a table: manifests, DCASE's lists and Raven's selection tables.

use super::sheet::{Row, Rows, fault, is_time};
use super::{AnnotationOptions, raven};
use crate::dataset::columns::{self, Layout, normalise};
use crate::dataset::manifest::{DELIMITERS, HEADER_ROWS, whole_number};
use crate::dataset::{Listing, folder, table};
use sonodict_core::{Error, Result};
use unicode_normalization::UnicodeNormalization;

/// The headers of onsets and offsets. Only the first pair makes events of a table that could list clips.
const TIMES: [[&str; 2]; 7] = [
    ["onset", "offset"],
    ["onset_s", "offset_s"],
    ["onset_seconds", "offset_seconds"],
    ["start_seconds", "stop_seconds"],
    ["start_time", "end_time"],
    ["start", "end"],
    raven::TIMES,
];
const PATHS: [&str; 5] = ["path", "filename", "file", "Begin Path", "Begin File"];
/// The headers of labels, from the likeliest.
const LABELS: [&str; 8] =
    ["label", "event_label", "annotation", "species", "class", "category", "common name", "name"];

/// A header, and the rows below it.
pub(super) struct Table {
    pub(super) header: Vec<String>,
    pub(super) body: Vec<table::Row>,
}

/// The place of each value among a row's cells.
#[derive(Default)]
pub(super) struct Places {
    pub(super) path: Option<usize>,
    pub(super) onset: Option<usize>,
    pub(super) offset: Option<usize>,
    duration: Option<usize>,
    pub(super) label: Option<usize>,
    fold: Option<usize>,
    group: Option<usize>,
}

pub(super) fn place(header: &[String], name: &str) -> Option<usize> {
    let wanted = normalise(name);
    header.iter().position(|cell| normalise(cell) == wanted && !wanted.is_empty())
}

pub(super) fn cell(row: &table::Row, place: Option<usize>) -> &str {
    place.and_then(|place| row.cells.get(place)).map_or("", String::as_str)
}

/// `None` for a text that is no table of events.
pub(super) fn rows(text: &str, options: &AnnotationOptions) -> Result<Option<Rows>> {
    let Some((table, times)) = with_header(text, options) else {
        let first = || DELIMITERS.iter().filter_map(|&delimiter| table::rows(text, delimiter).next());
        return match options.onset_column.as_ref().or(options.offset_column.as_ref()) {
            Some(name) => {
                let header = first().map(|row| row.cells).max_by_key(Vec::len).unwrap_or_default();
                Err(columns::missing(name, &header))
            }
            None => Ok(dcase_list(text)),
        };
    };
    let mut found = Rows::default();
    let places = table.places(times, options, &mut found.warnings)?;
    let has_times = table.body.iter().any(|row| !cell(row, places.onset).is_empty());
    let has_labels = table.body.iter().any(|row| !cell(row, places.label).is_empty());
    if has_labels && !has_times && !options.asks_for_events() {
        return Ok(None);
    }
    for row in &table.body {
        match places.row(row, table.header.len()) {
            Ok(row) => found.rows.push(row),
            Err(fault) => found.faults.push(fault),
        }
    }
    if times == raven::TIMES && found.rows.len() == table.body.len() {
        raven::selections(&table, &mut found.rows)?;
    }
    Ok(Some(found))
}

/// The first row that names a column of onsets, under any delimiter, and its names for the times.
fn with_header<'a>(text: &str, options: &'a AnnotationOptions) -> Option<(Table, [&'a str; 2])> {
    let times = |header: &[String]| {
        let has = |name: &str| place(header, name).is_some();
        let clips = options.columns.locate(header);
        let is_published =
            clips.is_some_and(|clips| clips.layout != Layout::Plain && clips.cells[1].is_some());
        let pairs = match (options.asks_for_events() || clips.is_none(), is_published && !has("event_label"))
        {
            (true, _) => &TIMES[..],
            (false, false) => &TIMES[..1],
            (false, true) => &[],
        };
        let named = pairs.iter().map(|&[onset, offset]| {
            [
                options.onset_column.as_deref().unwrap_or(onset),
                options.offset_column.as_deref().unwrap_or(offset),
            ]
        });
        let onsets_alone =
            || named.clone().find(|[onset, _]| has(onset)).filter(|_| options.asks_for_events());
        named.clone().find(|[onset, offset]| has(onset) && has(offset)).or_else(onsets_alone)
    };
    DELIMITERS.into_iter().find_map(|delimiter| {
        let mut rows = table::rows(text, delimiter);
        let (times, header) =
            rows.by_ref().take(HEADER_ROWS).find_map(|row| Some((times(&row.cells)?, row.cells)))?;
        let is_comment =
            |row: &table::Row| row.cells[0].starts_with('#') && row.cells.len() < header.len().min(3);
        // Tables that were joined end to end repeat their header.
        let body = rows.filter(|row| row.runaway || (row.cells != header && !is_comment(row))).collect();
        Some((Table { header, body }, times))
    })
}

/// DCASE's lists have no header: a path, perhaps a scene, and then onset, offset and label.
fn dcase_list(text: &str) -> Option<Rows> {
    DELIMITERS.into_iter().find_map(|delimiter| {
        let mut listed =
            table::rows(text, delimiter).take_while(|row| folder::is_named_like_a_clip(&row.cells[0]));
        let onset = listed.find_map(|row| {
            let is_span = |at: &usize| is_time(cell(&row, Some(*at))) && is_time(cell(&row, Some(at + 1)));
            [1, 2].into_iter().find(is_span)
        })?;
        let [path, onset, offset, label] = [0, onset, onset + 1, onset + 2].map(Some);
        let (places, mut found) =
            (Places { path, onset, offset, label, ..Places::default() }, Rows::default());
        for row in table::rows(text, delimiter) {
            match places.row(&row, usize::MAX) {
                Ok(row) => found.rows.push(row),
                Err(fault) => found.faults.push(fault),
            }
        }
        Some(found)
    })
}

impl Table {
    fn places(
        &self,
        times: [&str; 2],
        options: &AnnotationOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Places> {
        let find = |named: &Option<String>, usual: &[&str]| {
            let found = match named {
                Some(name) => {
                    Some(place(&self.header, name).ok_or_else(|| columns::missing(name, &self.header))?)
                }
                None => usual.iter().find_map(|name| place(&self.header, name)),
            };
            match found.filter(|&first| place(&self.header[first + 1..], &self.header[first]).is_some()) {
                Some(first) => Err(Error::data(
                    format!("two columns are called `{}`", self.header[first]),
                    "rename or remove one",
                )),
                None => Ok(found),
            }
        };
        let names = &options.columns;
        let is_filled = |at: usize| self.body.iter().any(|row| !cell(row, Some(at)).is_empty());
        let labels: Vec<&str> =
            LABELS.into_iter().filter(|name| place(&self.header, name).is_some_and(is_filled)).collect();
        let published = names.locate(&self.header).filter(|clips| clips.layout != Layout::Plain);
        let [published_path, _, _, published_group] = published.map_or([None; 4], |clips| clips.cells);
        let offset = find(&options.offset_column, &times[1..])?;
        let mut places = Places {
            path: find(&names.path, &PATHS)?.or(published_path),
            onset: find(&options.onset_column, &times[..1])?,
            offset,
            duration: if offset.is_none() { find(&None, &["duration"])? } else { None },
            label: find(&names.label, &labels)?,
            fold: find(&names.fold, &["fold"])?,
            group: find(&names.group, &["group"])?.or(published_group),
        };
        if places.label.is_none() {
            places.label = self.only_text_column(&places)?;
        } else if let (None, [first, second, ..]) = (&names.label, &labels[..])
            && times == raven::TIMES
        {
            warnings.push(format!(
                "the labels are those of `{first}`, not `{second}`; name the label column to choose"
            ));
        }
        if place(&self.header, "verdict").is_some_and(|at| places.label != Some(at) && is_filled(at)) {
            warnings
                .push("only `search` reads its column `verdict`, so remove the rows that are wrong".into());
        }
        if places.offset.is_none() && places.duration.is_none() {
            warnings.push("it has no column of offsets, so its events are points".into());
            places.offset = places.onset;
        }
        Ok(places)
    }

    /// People name their own column of labels, which is then the one that holds words.
    fn only_text_column(&self, places: &Places) -> Result<Option<usize>> {
        let is_taken =
            |at| [places.path, places.onset, places.offset, places.fold, places.group].contains(&Some(at));
        let is_word = |cell: &str| !cell.is_empty() && !is_time(cell) && !folder::is_named_like_a_clip(cell);
        let candidates: Vec<usize> = (0..self.header.len())
            .filter(|&at| !is_taken(at) && !raven::is_measurement(&self.header[at]))
            .filter(|&at| self.body.iter().any(|row| is_word(cell(row, Some(at)))))
            .collect();
        if candidates.len() < 2 {
            return Ok(candidates.first().copied());
        }
        let names: Vec<_> = candidates.iter().map(|&at| self.header[at].as_str()).collect();
        Err(Error::data(
            format!("any of the columns {} could hold the labels", names.join(", ")),
            "call one `label`, or name the label column by option",
        ))
    }
}

impl Places {
    fn row(&self, row: &table::Row, width: usize) -> Result<Row> {
        let (line, text) = (row.line, |place| cell(row, place).to_owned());
        if row.runaway {
            return Err(fault(line, "a quotation mark is never closed", "close it or remove it"));
        }
        if row.cells.len() > width {
            let problem = format!("it has {} cells where {width} are expected", row.cells.len());
            let remedy = "put quotation marks around text that holds the separator, and name every column";
            return Err(fault(line, problem, remedy));
        }
        if self.path.is_some() && cell(row, self.path).is_empty() {
            return Err(fault(line, "the path is empty", "fill it in or remove the row"));
        }
        let listing = Listing {
            name: text(self.path),
            label: text(self.label),
            fold: whole_number(cell(row, self.fold).nfkc().collect()),
            group: cell(row, self.group).nfc().collect(),
            line,
            ..Listing::default()
        };
        let (onset, offset, duration) = (text(self.onset), text(self.offset), text(self.duration));
        Ok(Row { listing, onset, offset, duration, ..Row::default() })
    }
}
