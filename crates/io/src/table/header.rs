//! Finding columns by their names.

use super::rows::{DELIMITERS, rows};
use sonodict_core::{Error, Result};

/// How far down the header may be, below titles and notes.
pub(crate) const HEADER_ROWS: usize = 50;

/// A name without its case and punctuation, since R turns `Begin Time (s)` into `Begin.Time..s.`, and NumPy puts
/// `#` before a header.
pub(crate) fn normalise(name: &str) -> String {
    let is_punctuation = |letter: char| letter.is_whitespace() || "_-.:()[]*".contains(letter);
    name.trim_start_matches('#').to_lowercase().replace(is_punctuation, "")
}

/// The place of the first column called `name`.
pub(crate) fn place(header: &[String], name: &str) -> Option<usize> {
    let wanted = normalise(name);
    header.iter().position(|cell| normalise(cell) == wanted && !wanted.is_empty())
}

/// Fails if a later column has the name of the one at `first`.
pub(crate) fn check_unique(header: &[String], first: usize) -> Result<()> {
    match place(&header[first + 1..], &header[first]) {
        Some(_) => {
            Err(Error::data(format!("two columns are called `{}`", header[first]), "rename or remove one"))
        }
        None => Ok(()),
    }
}

/// The first row of a table that is not understood, under the delimiter that gives it the most cells.
pub(crate) fn first_row(text: &str) -> Vec<String> {
    let readings = DELIMITERS.iter().filter_map(|&delimiter| rows(text, delimiter).next());
    readings.map(|row| row.cells).max_by_key(Vec::len).unwrap_or_default()
}

/// The names of the columns, short enough for a message.
pub(crate) fn listed(header: &[String]) -> String {
    const MOST_LETTERS: usize = 200;
    let names = header.join(", ").replace(char::is_control, " ");
    match names.char_indices().nth(MOST_LETTERS) {
        Some((end, _)) => format!("{}..., {} in all", &names[..end], header.len()),
        None => names,
    }
}

/// The error for a column that `header` lacks.
pub(crate) fn missing(name: &str, header: &[String]) -> Error {
    Error::data(
        format!("it has no column `{name}` (found: {})", listed(header)),
        "start it with the header `path,label`, or give the names of your columns by option",
    )
}
