//! A manifest's text as rows of cells.

use crate::spreadsheet;

/// A row that has something in it.
#[derive(Debug)]
pub(super) struct Row {
    /// The line on which it starts, from 1.
    pub(super) line: usize,
    /// Its cells, trimmed, and without the empty ones at the end.
    pub(super) cells: Vec<String>,
    /// Whether a quotation mark that is never closed has swallowed the lines after it.
    pub(super) runaway: bool,
}

pub(super) fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let bytes = text.as_bytes();
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(bytes);
    let mut record = csv::StringRecord::new();
    let (mut counted, mut line) = (0, 1);
    let all = std::iter::from_fn(move || {
        let before = reader.position().byte() as usize;
        // Valid text in memory, with rows of any length, cannot fail to parse.
        reader.read_record(&mut record).ok().filter(|&found| found)?;
        // The parser's own line numbers are off after an empty line or a CRLF.
        let raw = bytes[before..reader.position().byte() as usize].trim_ascii_end();
        let start = before + raw.iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += line_breaks(&bytes[counted..start]);
        counted = start;
        let raw = &raw[start - before..];
        let runaway = line_breaks(raw) > 0 && raw.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
        Some(Row { line, cells: cells(&record, delimiter.into()), runaway })
    });
    all.filter(|row| !row.cells.is_empty())
}

fn line_breaks(bytes: &[u8]) -> usize {
    let ends_line =
        |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    (0..bytes.len()).filter(ends_line).count()
}

fn cells(record: &csv::StringRecord, delimiter: char) -> Vec<String> {
    let is_padding =
        |letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\u{1A}' | '\u{200B}' | '\u{FEFF}');
    let mut fields = record.iter();
    let mut cells = Vec::with_capacity(record.len());
    while let Some(field) = fields.next() {
        let mut cell = field.to_owned();
        // To the parser a quotation mark after a space is text, but people type `a.wav, "rain, heavy"`.
        if field.starts_with(' ') && field.trim_start().starts_with('"') {
            let mut quotes = field.matches('"').count();
            while quotes % 2 == 1
                && let Some(rest) = fields.next()
            {
                cell.push(delimiter);
                cell.push_str(rest);
                quotes += rest.matches('"').count();
            }
            if let Some(inner) = cell.trim()[1..].strip_suffix('"') {
                cell = inner.replace("\"\"", "\"");
            }
        }
        cells.push(spreadsheet::unguard(cell.trim_matches(is_padding)).to_owned());
    }
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    cells
}
