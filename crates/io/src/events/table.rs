//! A table with a column of onsets, and what its other columns hold.

use super::headers::{self, AUTOMATIC_LABELS, DURATIONS, ENDS, LABELS, OFFSETS, ONSETS, PATHS, TimeColumn};
use super::options::AnnotationOptions;
use super::time::is_time;
use crate::folder::is_named_like_a_clip;
use crate::listing::row::whole_number;
use crate::table::header::{HEADER_ROWS, check_unique, missing, normalise, place};
use crate::table::rows::{self, DELIMITERS, Row};
use sonodict_core::{Error, Result};
use std::collections::HashSet;

pub(super) struct Table {
    pub(super) delimiter: u8,
    /// The line of the header.
    pub(super) line: usize,
    pub(super) header: Vec<String>,
    pub(super) body: Vec<Row>,
    pub(super) onset: TimeColumn,
    pub(super) end: End,
}

/// How a table says when its events end.
#[derive(Clone, Copy)]
pub(super) enum End {
    At(TimeColumn),
    After(TimeColumn),
    /// The events are points.
    Unstated,
}

/// Where a table has its labels.
pub(super) enum Labels {
    /// In the first of these columns that is filled in a row.
    In(Vec<usize>),
    /// Each of these columns is a class, and says `POS`, `NEG` or `UNK`, as in DCASE's few-shot task.
    Ticked(Vec<usize>),
}

/// Whether a cell is empty, or says so in the words of R or NumPy.
pub(super) fn is_blank(cell: &str) -> bool {
    ["", "NA", "nan", "NaN"].contains(&cell)
}

impl Table {
    /// From the first row that names a column of onsets, under any delimiter. A row that names an end too is
    /// preferred, since a title may have the word `Start`.
    pub(super) fn find(text: &str, options: &AnnotationOptions) -> Option<Self> {
        let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
            let above_events =
                rows::rows(text, delimiter).take(HEADER_ROWS).filter(|row| !is_time(&row.cells[0]));
            above_events.filter_map(move |row| Some((delimiter, time_columns(&row.cells, options)?, row)))
        });
        let (delimiter, (onset, end), Row { line, cells: header, .. }) =
            candidates.min_by_key(|(_, (_, end), _)| matches!(end, End::Unstated))?;
        let mut body: Vec<Row> = rows::rows(text, delimiter).collect();
        // Raven quotes nothing, and nor do most other writers of tabs.
        if delimiter == b'\t'
            && (place(&header, "Begin Time (s)").is_some() || body.iter().any(|row| row.swallows_rows))
        {
            body = rows::line_by_line(text).collect();
        }
        body.retain(|row| row.line > line && row.is_data(&header, header.len()));
        Some(Self { delimiter, line, header, body, onset, end })
    }

    pub(super) fn place(&self, name: &str) -> Option<usize> {
        place(&self.header, name)
    }

    /// The cells of a column that are not blank.
    pub(super) fn values(&self, place: usize) -> impl Iterator<Item = &str> + Clone {
        self.body.iter().map(move |row| row.cell(Some(place))).filter(|cell| !is_blank(cell))
    }

    pub(super) fn is_filled(&self, place: usize) -> bool {
        self.values(place).next().is_some()
    }

    /// The columns of onsets and of ends.
    pub(super) fn times(&self) -> impl Iterator<Item = TimeColumn> + Clone + use<> {
        let end = match self.end {
            End::At(column) | End::After(column) => Some(column),
            End::Unstated => None,
        };
        std::iter::once(self.onset).chain(end)
    }

    /// The column that the user has `named`, which must exist, or else the first with one of the `usual` names.
    pub(super) fn column(&self, named: &Option<String>, usual: &[&str]) -> Result<Option<usize>> {
        let found = match named {
            Some(name) => Some(self.place(name).ok_or_else(|| missing(name, &self.header))?),
            None => usual.iter().find_map(|name| self.place(name)),
        };
        found.map(|first| check_unique(&self.header, first).map(|()| first)).transpose()
    }

    /// The column of paths. One with a name of its own is known by listing several recordings.
    pub(super) fn paths(&self, options: &AnnotationOptions) -> Result<Option<usize>> {
        let lists_recordings = |&at: &usize| {
            self.values(at).all(is_named_like_a_clip) && self.values(at).collect::<HashSet<_>>().len() > 1
        };
        Ok(self
            .column(&options.columns.path, &PATHS)?
            .or_else(|| (0..self.header.len()).find(lists_recordings)))
    }

    /// The labels: in a column with a usual name, or else in the only one of the user's own, which is not `taken`.
    pub(super) fn labels(
        &self,
        named: &Option<String>,
        taken: &[usize],
        warnings: &mut Vec<String>,
    ) -> Result<Labels> {
        let usual = Vec::from_iter(
            LABELS.into_iter().filter(|name| self.place(name).is_some_and(|at| self.is_filled(at))),
        );
        let is_ticked = |at: &usize| {
            self.is_filled(*at) && self.values(*at).all(|cell| ["POS", "NEG", "UNK"].contains(&cell))
        };
        if let Some(first) = self.column(named, &usual)? {
            if is_ticked(&first) && self.place("Audiofilename").is_some() {
                return Ok(Labels::Ticked(vec![first]));
            }
            if named.is_none() && self.place("MANUAL ID") == Some(first) {
                let guesses = AUTOMATIC_LABELS.iter().filter_map(|name| self.place(name));
                return Ok(Labels::In([first].into_iter().chain(guesses).collect()));
            }
            // BirdNET gives two names for one species.
            if let (None, [first, second, ..], None, Some(_)) =
                (named, &usual[..], self.place("confidence"), self.place("Selection"))
            {
                warnings.push(format!(
                    "the labels are those of `{first}`, not `{second}`; name the label column to choose"
                ));
            }
            return Ok(Labels::In(vec![first]));
        }
        let own =
            Vec::from_iter((0..self.header.len()).filter(|at| !taken.contains(at) && self.is_filled(*at)));
        match Vec::from_iter(own.iter().copied().filter(is_ticked)) {
            ticked if ticked.is_empty() => {
                self.own_labels(own, warnings).map(|at| Labels::In(Vec::from_iter(at)))
            }
            ticked => Ok(Labels::Ticked(ticked)),
        }
    }

    /// The one column among `own` that holds words, or else whole numbers.
    fn own_labels(&self, mut own: Vec<usize>, warnings: &mut Vec<String>) -> Result<Option<usize>> {
        let holds_numbers = |at: usize| self.values(at).all(is_time);
        let names =
            |columns: &[usize]| Vec::from_iter(columns.iter().map(|&at| self.header[at].as_str())).join(", ");
        own.retain(|&at| {
            !headers::is_measurement(&self.header[at], holds_numbers(at))
                && !self.values(at).all(is_named_like_a_clip)
        });
        // Beside a column of labels that was left empty, notes and numbers are just that.
        if LABELS.iter().any(|name| self.place(name).is_some()) {
            own.retain(|&at| !headers::is_notes(&self.header[at]) && !holds_numbers(at));
        }
        let (numbers, words): (Vec<usize>, Vec<usize>) = own.iter().partition(|&&at| holds_numbers(at));
        let is_whole = |cell: &str| whole_number(cell.into()).parse::<i64>().is_ok();
        let whole = Vec::from_iter(numbers.iter().copied().filter(|&at| self.values(at).all(is_whole)));
        let candidates = match words[..] {
            [only] if !headers::is_notes(&self.header[only]) => words,
            _ => [words, whole].concat(),
        };
        let remedy = "call one `label`, or name the label column by option";
        match candidates[..] {
            [] if numbers.is_empty() => {}
            [] => warnings.push(format!(
                "its events have no labels, unless they are the numbers in {}; {remedy}",
                names(&numbers)
            )),
            [only] if holds_numbers(only) => {
                warnings.push(format!("the numbers in `{}` are taken as the labels", self.header[only]))
            }
            [_] => {}
            _ => {
                return Err(Error::data(
                    format!("any of the columns {} could hold the labels", names(&candidates)),
                    remedy,
                ));
            }
        }
        Ok(candidates.first().copied())
    }

    /// Whether the onsets are called `onset`, in any unit, as nothing but an event's is.
    pub(super) fn has_onsets_by_name(&self) -> bool {
        normalise(&self.header[self.onset.place]).starts_with("onset")
    }
}

/// The columns of times, if `row` is a header that has any.
fn time_columns(row: &[String], options: &AnnotationOptions) -> Option<(TimeColumn, End)> {
    let find = |names: &[&str]| TimeColumn::find(row, names);
    let (offset, duration) = (find(&OFFSETS), find(&DURATIONS));
    let onset = match &options.onset_column {
        Some(name) => TimeColumn::named(row, name)?,
        None => find(&ONSETS).or(offset.filter(|_| duration.is_some()))?,
    };
    let end = match &options.offset_column {
        Some(name) => Some(TimeColumn::named(row, name)?),
        None if normalise(&row[onset.place]).starts_with("onset") => offset.or(find(&ENDS)),
        None => find(&ENDS).or(offset).filter(|end| end.place != onset.place),
    };
    let end = end.map(End::At).or(duration.map(End::After));
    // A lone column of onsets needs company to be more than a word in a text.
    let has_company = || LABELS.iter().chain(&PATHS).any(|name| place(row, name).is_some());
    let is_certain = options.onset_column.is_some() || normalise(&row[onset.place]).starts_with("onset");
    end.or_else(|| (is_certain || has_company()).then_some(End::Unstated)).map(|end| (onset, end))
}
