//! CSV cells that a spreadsheet shows as text and never runs.

use std::borrow::Cow;
use std::io::{self, Write};

/// Whether `text` starts like a formula. Apostrophes in front count as well, so that guarding a cell
/// can always be undone.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// `text`, with an apostrophe in front if it starts like a formula.
pub(crate) fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// The text that [`csv_cell`] was given, from the unquoted cell.
pub(crate) fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

/// A label or path as one CSV cell. Text that starts like a formula gets an apostrophe in front, which
/// the manifest reader takes off again. Negative numbers should not go through this.
///
/// ```
/// # use sonodict_io::csv_cell;
/// assert_eq!(csv_cell("park"), "park");
/// assert_eq!(csv_cell("=1+1"), "'=1+1");
/// assert_eq!(csv_cell("rain, heavy"), "\"rain, heavy\"");
/// ```
pub fn csv_cell(text: &str) -> Cow<'_, str> {
    let cell = guarded(text);
    // In many countries a spreadsheet splits at semicolons, which would start a new, unguarded cell.
    if cell.contains([',', ';', '\t', '"', '\n', '\r']) {
        return format!("\"{}\"", cell.replace('"', "\"\"")).into();
    }
    cell
}

/// Writes one line of [`csv_cell`]s.
///
/// ```
/// let mut out = Vec::new();
/// sonodict_io::write_csv_row(&mut out, ["a.wav", "@home"])?;
/// assert_eq!(out, b"a.wav,'@home\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn write_csv_row(
    out: &mut (impl Write + ?Sized),
    cells: impl IntoIterator<Item = impl AsRef<str>>,
) -> io::Result<()> {
    let cells: Vec<_> = cells.into_iter().map(|cell| csv_cell(cell.as_ref()).into_owned()).collect();
    writeln!(out, "{}", cells.join(","))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::fixtures::seeded(1000))]
        #[test]
        fn no_cell_is_a_formula_and_each_can_be_recovered(text in "[-=+@'\" ,;\t\r\na1é]{0,6}") {
            let mut line = Vec::new();
            write_csv_row(&mut line, [text.as_str(), "end"]).unwrap();
            let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(line.as_slice());
            let row = reader.records().next().unwrap().unwrap();
            prop_assert!(!row[0].trim_start().starts_with(['=', '+', '-', '@']) && !row[0].starts_with(['\t', '\r']));
            prop_assert_eq!((unguard(&row[0]), &row[1]), (text.as_str(), "end"));
        }
    }
}
