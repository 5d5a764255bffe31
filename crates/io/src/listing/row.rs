//! One file as a table or a folder lists it.

use crate::table::faults::fault;
use crate::table::rows::Row;
use crate::text::SAVE_AS_UTF8;
use sonodict_core::Result;
use std::path::{Component, Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

/// What is not stated is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Listing {
    pub(crate) path: PathBuf,
    /// The path as it is written.
    pub(crate) name: String,
    pub(crate) label: String,
    pub(crate) fold: String,
    pub(crate) group: String,
    /// From 1, or 0 in a folder.
    pub(crate) line: usize,
}

impl Listing {
    /// From the places of the path, label, fold and group in a `row` of at most `width` cells.
    pub(crate) fn from_row(row: &Row, places: [Option<usize>; 4], width: usize) -> Result<Self> {
        let line = row.line;
        if row.swallows_rows {
            return Err(fault(line, "a quotation mark is never closed on its line", "close it or remove it"));
        }
        if row.cells.len() > width {
            let problem = format!("it has {} cells where {width} are expected", row.cells.len());
            let remedy = "put quotation marks around text that holds the separator, and name every column";
            return Err(fault(line, problem, remedy));
        }
        let [name, label, fold, group] = places.map(|place| row.cell(place));
        if places[0].is_some() && name.is_empty() {
            return Err(fault(line, "the path is empty", "fill it in or remove the row"));
        }
        let (fold, group) = (whole_number(fold.nfkc().collect()), group.nfc().collect());
        let listing =
            Self { path: PathBuf::new(), name: name.into(), label: label.into(), fold, group, line };
        listing.check_encoding().map(|()| listing)
    }

    /// Refuses text that had a stray byte, since two labels or groups could then become one.
    pub(crate) fn check_encoding(&self) -> Result<()> {
        let cells = [&self.name, &self.label, &self.fold, &self.group];
        match cells.into_iter().find(|cell| cell.contains(char::REPLACEMENT_CHARACTER)) {
            Some(cell) => {
                Err(fault(self.line, format!("`{cell}` is in another encoding than UTF-8"), SAVE_AS_UTF8))
            }
            None => Ok(()),
        }
    }
}

/// Spreadsheets and data frames write 1 as `1.0`, `1,00` or `01`.
pub(crate) fn whole_number(text: String) -> String {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((&text, ""));
    match whole.parse::<i64>() {
        Ok(number) if fraction.bytes().all(|digit| digit == b'0') => number.to_string(),
        _ => text,
    }
}

/// The file that a table in `folder` calls `name`. The table may be from Windows, with its backslashes, or be shared
/// with macOS, which stores accents apart from their letters.
pub(crate) fn locate(folder: &Path, name: &str) -> PathBuf {
    let is_literal = !name.contains('\\') || folder.join(name).exists();
    let joined = if is_literal { folder.join(name) } else { folder.join(name.replace('\\', "/")) };
    let mut path = PathBuf::new();
    for part in joined.components().filter(|part| *part != Component::CurDir) {
        let accented = part.as_os_str().to_str().filter(|part| !part.is_ascii());
        let spellings =
            accented.into_iter().flat_map(|part| [part.into(), part.nfc().collect(), part.nfd().collect()]);
        match spellings.into_iter().find(|spelling: &String| path.join(spelling).exists()) {
            Some(spelling) => path.push(spelling),
            None => path.push(part),
        }
    }
    path
}
