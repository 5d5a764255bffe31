//! Audacity's label tracks, which are also DCASE's `.ann` files: onset, offset and label, with no header.

use super::sheet::{Row, Rows, is_time};
use crate::dataset::Listing;

/// `None` unless the first line starts with two times.
pub(super) fn rows(text: &str) -> Option<Rows> {
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    // A line that starts with a backslash holds the frequencies of the label above it.
    let lines =
        lines.filter(|(text, _)| !text.trim().is_empty() && !text.trim_start().starts_with(['\\', '#']));
    let mut rows = lines.map(|(text, line)| row(text, line)).peekable();
    rows.peek().filter(|first| is_time(&first.onset) && is_time(&first.offset))?;
    Some(Rows { rows: rows.collect(), ..Rows::default() })
}

/// The format has no quoting: the label is the rest of the line.
fn row(text: &str, line: usize) -> Row {
    fn first_word(text: &str) -> (&str, &str) {
        let text = text.trim_start_matches(' ');
        text.split_once(if text.contains('\t') { '\t' } else { ' ' }).unwrap_or((text, ""))
    }
    let (onset, rest) = first_word(text);
    let (offset, label) =
        if text.contains('\t') { rest.split_once('\t').unwrap_or((rest, "")) } else { first_word(rest) };
    let listing = Listing { label: label.trim().into(), line, ..Listing::default() };
    Row { listing, onset: onset.trim().into(), offset: offset.trim().into(), ..Row::default() }
}
