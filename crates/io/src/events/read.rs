//! Which format an annotation file has, if it is one.

use super::audacity::Track;
use super::length::{SLACK_SECONDS, recording_seconds};
use super::options::AnnotationOptions;
use super::sheet::{Mark, Sheet, TAGS};
use super::table::{End, Table};
use super::time::{self, is_time};
use super::{praat, tabular};
use crate::dataset::manifest::Manifest;
use crate::listing::columns::{Columns, Layout};
use crate::listing::row::locate;
use crate::table::header::{self, HEADER_ROWS, normalise};
use crate::table::rows::{DELIMITERS, Row, rows};
use crate::text::read_table;
use sonodict_core::{Error, Result};
use std::collections::HashSet;
use std::path::Path;

/// What a text file turns out to be.
pub(super) enum Content {
    Events(Sheet),
    /// A manifest of whole clips.
    Clips,
    /// Numbers in columns whose meaning is not known, or bytes that are not text, with the error that says so.
    Unreadable(Error),
    /// Any other text.
    Notes,
}

/// Faults in single rows are left in the sheet, since they matter only if it is used.
pub(super) fn read(path: &Path, options: &AnnotationOptions) -> Result<Content> {
    let is_empty = path.metadata().is_ok_and(|found| found.is_file() && found.len() == 0);
    let text = match if is_empty { Ok(String::new()) } else { read_table(path) } {
        Ok(text) => text,
        Err(error) => return Ok(Content::Unreadable(error)),
    };
    let home = path.parent().unwrap_or(path);
    Ok(match parse(&text, path, options).map_err(|error| error.in_file(path))? {
        Content::Events(mut sheet) => {
            for mark in sheet.marks.iter_mut().filter(|_| sheet.names_recordings) {
                mark.listing.path = locate(home, &mark.listing.name);
                mark.last_file.iter_mut().for_each(|(name, path)| *path = locate(home, name));
            }
            Content::Events(Sheet { path: path.into(), ..sheet })
        }
        Content::Unreadable(error) => Content::Unreadable(error.in_file(path)),
        other => other,
    })
}

fn parse(text: &str, path: &Path, options: &AnnotationOptions) -> Result<Content> {
    if praat::is_text_grid(text) {
        return praat::sheet(text, options.tier.as_deref()).map(Content::Events);
    }
    if text.trim().is_empty() {
        // Audacity exports a track without labels as an empty file.
        let is_track = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
        return Ok(if is_track && !path.ends_with("meta.txt") {
            Content::Events(Sheet::default())
        } else {
            Content::Notes
        });
    }
    let track = Track::new(text);
    if track.starts_with_a_span() {
        return Ok(Content::Events(track.sheet()));
    }
    if let Some(table) = Table::find(text, options) {
        if !options.asks_for_events() && lists_whole_clips(&table, path.parent().unwrap_or(path), options) {
            return Ok(Content::Clips);
        }
        return tabular::sheet(&table, options).map(Content::Events);
    }
    let first = header::first_row(text);
    let mut named = options.onset_column.iter().chain(&options.offset_column);
    if let Some(name) = named.clone().find(|name| header::place(&first, name).is_none()).or(named.next()) {
        let error = header::missing(name, &first);
        return Ok(if has_numbers(text) { Content::Unreadable(error) } else { Content::Notes });
    }
    if options.columns.locate(&first).is_some_and(|clips| clips.cells[1].is_some()) {
        return Ok(Content::Clips);
    }
    if let Some(sheet) = tags(text, path, options)? {
        return Ok(Content::Events(sheet));
    }
    Ok(match tabular::dcase_list(text).or_else(|| track.is_likely().then(|| track.sheet())) {
        Some(sheet) => Content::Events(sheet),
        None if has_numbers(text) => Content::Unreadable(Error::data(
            format!("it has no columns of times that are known (found: {})", header::listed(&first)),
            "call them `onset` and `offset` in a header, name them by option, or ask for clips",
        )),
        None => Content::Notes,
    })
}

/// The rows of a manifest that has a column of tags, and none of labels.
fn tags(text: &str, path: &Path, options: &AnnotationOptions) -> Result<Option<Sheet>> {
    let (usual, tagged) = (&options.columns, options.columns.clone().label(TAGS));
    let is_header = |row: Row| {
        let has_labels =
            |columns: &Columns| columns.locate(&row.cells).is_some_and(|it| it.cells[1].is_some());
        has_labels(&tagged) && !has_labels(usual)
    };
    if usual.label.is_some()
        || !DELIMITERS.into_iter().any(|by| rows(text, by).take(HEADER_ROWS).any(is_header))
    {
        return Ok(None);
    }
    let mut sheet = Sheet { names_recordings: true, ..Sheet::default() };
    for listing in Manifest::parse(path, text, &tagged)?.into_iter().flat_map(|manifest| manifest.listings) {
        let tags = Mark::tags(&listing, &listing.label)?;
        sheet.marks.extend([Mark { listing, ..Mark::default() }].into_iter().chain(tags));
    }
    Ok(Some(sheet))
}

/// Whether the text is a table of numbers, as prose with a year in it is not: a row has two, or one under a header.
fn has_numbers(text: &str) -> bool {
    DELIMITERS.into_iter().any(|delimiter| {
        let width = rows(text, delimiter).next().map_or(0, |first| first.cells.len());
        rows(text, delimiter).take(HEADER_ROWS).enumerate().any(|(index, row)| {
            let is_under_a_header = index > 0 && width > 1 && row.cells.len() == width;
            row.cells.iter().filter(|cell| is_time(cell)).count() + usize::from(is_under_a_header) > 1
        })
    })
}

/// Whether the times of a table say where each of its files was cut from, or when it was recorded, rather than what
/// happens in it. That takes one row for each file, and files that agree.
fn lists_whole_clips(table: &Table, home: &Path, options: &AnnotationOptions) -> bool {
    let Some(clips) = options.columns.locate(&table.header) else { return false };
    let [path, label, ..] = clips.cells;
    if clips.layout == Layout::UrbanSound {
        return true;
    }
    if !table.is_filled(table.onset.place) {
        return label.is_some_and(|at| table.is_filled(at));
    }
    let names: HashSet<&str> = table.body.iter().map(|row| row.cell(path)).collect();
    if table.has_onsets_by_name() || table.place("Selection").is_some() || names.len() < table.body.len() {
        return false;
    }
    let is_array = |name: &&str| name.to_lowercase().ends_with(".npy");
    let is_untimed = !table.values(table.onset.place).any(is_time);
    if is_untimed || matches!(table.end, End::Unstated) || names.iter().all(is_array) {
        return true;
    }
    let (mut any_within, mut any_whole) = (false, false);
    for row in table.body.iter().take(HEADER_ROWS) {
        let mut times =
            table.times().map(|column| Some(time::parse(row.cell(Some(column.place)))? / column.per_second?));
        let (Some(Some(onset)), Some(Some(end))) = (times.next(), times.next()) else { continue };
        let Some(length) = recording_seconds(&locate(home, row.cell(path)), 0.0) else { continue };
        let duration = if let End::After(_) = table.end { end } else { end - onset };
        any_whole |= (duration - length).abs() <= SLACK_SECONDS;
        any_within |= duration < length - SLACK_SECONDS && onset + duration <= length + SLACK_SECONDS;
    }
    !any_within && (any_whole || normalise(&table.header[table.onset.place]) == "start")
}
