//! From a file's bytes to text.

use crate::model;
use sonodict_audio::file;
use sonodict_core::{Error, Result};
use std::path::Path;

/// Room for a manifest of some ten million clips.
const LONGEST_TEXT: u64 = 1 << 30;

pub(crate) const SAVE_AS_UTF8: &str = "save it as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")";

/// The text of a file in UTF-8 or, behind a byte order mark, UTF-16.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    match decode(path.as_ref())? {
        (text, false) => Ok(text),
        (_, true) => Err(not_text(path.as_ref())),
    }
}

/// The text of a table, with U+FFFD for each stray byte. That does harm only in a cell that is used.
pub(crate) fn read_table(path: &Path) -> Result<String> {
    const LETTERS: usize = 512;
    let (text, _) = decode(path)?;
    let start = text.trim_end_matches('\0').chars().take(LETTERS);
    let controls = start.clone().filter(|letter| letter.is_control() && !letter.is_whitespace()).count();
    if controls > 3 && 32 * controls > start.count() { Err(not_text(path)) } else { Ok(text) }
}

/// The text, and whether any bytes were replaced.
fn decode(path: &Path) -> Result<(String, bool)> {
    let (source, length) = file::open(path)?;
    model::refuse_as_data(path)?;
    if length > LONGEST_TEXT {
        let problem = format!("a text of {length} bytes is over the limit of {LONGEST_TEXT}");
        return Err(Error::file(path, problem, "check that it is the right file"));
    }
    let bytes = file::read_up_to(source, length).map_err(|cause| Error::io(path, cause))?;
    let (text, _, has_replacements) = encoding_rs::UTF_8.decode(&bytes);
    Ok((text.into_owned(), has_replacements))
}

fn not_text(path: &Path) -> Error {
    Error::file(path, "it is not text in UTF-8 or UTF-16", SAVE_AS_UTF8)
}
