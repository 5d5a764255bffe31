//! What sets Raven's selection tables apart from other tables.

use super::sheet::Row;
use super::tabular::{Table, cell, place};
use sonodict_core::{Error, Result};
use std::collections::HashMap;

pub(super) const TIMES: [&str; 2] = ["Begin Time (s)", "End Time (s)"];

/// Whether Raven itself fills the column. Most such headers end in a unit.
pub(super) fn is_measurement(header: &str) -> bool {
    let header = header.to_lowercase();
    ["selection", "view", "channel"].contains(&header.as_str())
        || header.starts_with("begin ")
        || header.starts_with("end ")
        || header.ends_with(')')
}

/// The last part of a path, which may be from another system.
pub(super) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Leaves one of `rows`, which are those of `table`, for each selection, timed within its own file.
pub(super) fn selections(table: &Table, rows: &mut Vec<Row>) -> Result<()> {
    let column = |name| place(&table.header, name);
    let (selection, file_offset) = (column("Selection"), column("File Offset (s)"));
    let last_file = column("End File").or(column("End Path"));
    if file_offset.is_none() && rows.iter().any(|row| row.listing.name != rows[0].listing.name) {
        return Err(Error::data(
            "it covers several files, but has no column `File Offset (s)` to place a selection in its file",
            "add that measurement in Raven, and save the table again",
        ));
    }
    // A selection has a row for each view and channel.
    let mut first_rows = HashMap::new();
    for (mut row, cells) in std::mem::take(rows).into_iter().zip(&table.body) {
        let key = (cell(cells, selection), row.listing.name.clone(), row.onset.clone(), row.offset.clone());
        let first = *first_rows.entry(key).or_insert(rows.len());
        match rows.get_mut(first).map(|first| &mut first.listing.label) {
            Some(label) if label.is_empty() => *label = row.listing.label,
            Some(label) if *label == row.listing.label || row.listing.label.is_empty() => {}
            _ => {
                if !row.listing.name.is_empty() {
                    row.onset_in_file = cell(cells, file_offset).into();
                    let last = file_name(cell(cells, last_file));
                    row.last_file = if last == file_name(&row.listing.name) { "" } else { last }.into();
                }
                rows.push(row);
            }
        }
    }
    Ok(())
}
