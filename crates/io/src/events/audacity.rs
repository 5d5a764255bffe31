//! Audacity's label tracks, which are also DCASE's `.ann` files: onset, offset and label, with no header.

use super::sheet::{Mark, Sheet};
use super::time::{self, Clock, is_time};
use crate::table::header::HEADER_ROWS;
use crate::table::rows::{self, Row, is_spreadsheet_error};
use std::collections::HashMap;

/// The lines of a text, read as labels; and the frequencies of a label, by its line.
pub(super) struct Track(Vec<Row>, HashMap<usize, (f64, f64)>);

impl Track {
    pub(super) fn new(text: &str) -> Self {
        let lines =
            rows::lines(text).map(|(line, text)| Row { line, cells: cells(text), swallows_rows: false });
        // A line that starts with a backslash holds the frequencies of the label above it.
        let is_label =
            |row: &Row| !row.cells.is_empty() && !row.cells[0].starts_with('\\') && !row.is_comment(2);
        let band = |(line, text): (usize, &str)| {
            let mut cells = text.strip_prefix('\\')?.split_whitespace();
            Some((line - 1, time::band([cells.next()?, cells.next()?], 1.0)?))
        };
        Self(lines.filter(is_label).collect(), rows::lines(text).filter_map(band).collect())
    }

    /// Whether the first line has two times, as no header or title has.
    pub(super) fn starts_with_a_span(&self) -> bool {
        self.0.first().is_some_and(has_span)
    }

    /// Whether the text is meant as labels, even if its first line is a point or is faulty.
    pub(super) fn is_likely(&self) -> bool {
        let is_point = |row: &Row| is_time(&row.cells[0]) && row.cells.len() <= 2;
        self.0.iter().take(HEADER_ROWS).any(has_span) || (!self.0.is_empty() && self.0.iter().all(is_point))
    }

    pub(super) fn sheet(&self) -> Sheet {
        let times = self.0.iter().flat_map(|row| row.cells.iter().take(2)).filter(|cell| is_time(cell));
        let (clock, mut sheet) = (Clock::of(times.map(String::as_str)), Sheet::default());
        for row in &self.0 {
            let [onset, second, third, fourth] = [0, 1, 2, 3].map(|place| row.cell(Some(place)));
            let is_point = row.cells.len() <= 2 && !is_time(second) && !is_spreadsheet_error(second);
            // BirdNET adds its confidence as a fourth cell.
            let (offset, label) = match third {
                _ if is_point => (onset, second),
                "" if !is_time(fourth) => (second, fourth),
                label => (second, label),
            };
            let mark = Mark::event(clock.read_span(onset, offset, row.line), label.into(), row.line);
            sheet.push(mark.map(|mark| Mark { band_hz: self.1.get(&row.line).copied(), ..mark }));
        }
        sheet
    }
}

fn has_span(row: &Row) -> bool {
    is_time(&row.cells[0]) && is_time(row.cell(Some(1)))
}

/// The format has no quoting, but a spreadsheet may have quoted every cell, and a typist may have used spaces.
fn cells(line: &str) -> Vec<String> {
    let line = line.trim_start_matches(' ');
    if line.starts_with('"') {
        return rows::tab_separated(line);
    }
    let mut cells: Vec<&str> = line.split('\t').collect();
    if let [only] = cells[..]
        && let Some((onset, rest)) = only.split_once(' ')
        && let (offset, label) = rest.trim_start().split_once(' ').unwrap_or((rest.trim_start(), ""))
        && is_time(onset)
    {
        cells = vec![onset, offset, label];
    }
    rows::trimmed(cells.into_iter().map(|cell| rows::trim(cell).to_owned()).collect())
}
