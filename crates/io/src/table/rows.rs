//! Text as rows of cells.

use super::spreadsheet;
use crate::folder::is_named_like_a_clip;

/// The tab comes first, so that a plain list of paths may hold commas.
pub(crate) const DELIMITERS: [u8; 4] = *b"\t,;|";

/// A row that has something in it.
#[derive(Debug)]
pub(crate) struct Row {
    /// The line on which it starts, from 1.
    pub(crate) line: usize,
    /// Its cells, trimmed, and without the empty ones at the end.
    pub(crate) cells: Vec<String>,
    /// Whether a stray quotation mark has made the rows after it part of this one.
    pub(crate) swallows_rows: bool,
}

impl Row {
    pub(crate) fn cell(&self, place: Option<usize>) -> &str {
        place.and_then(|place| self.cells.get(place)).map_or("", String::as_str)
    }

    /// Whether it is a remark behind `#` in a table of `width` columns, and not a value that starts with one.
    pub(crate) fn is_comment(&self, width: usize) -> bool {
        match &self.cells[..] {
            [only] if only.starts_with("# ") || only.bytes().all(|byte| byte == b'#') => true,
            [first, rest @ ..] if first.starts_with('#') && !is_spreadsheet_error(first) => {
                !self.cells.iter().any(|cell| is_value(cell))
                    && (rest.len() + 1 < width.max(2) || first.starts_with("# "))
            }
            _ => false,
        }
    }

    /// Whether it is neither a comment nor the `header` again, which tables that were joined end to end repeat.
    pub(crate) fn is_data(&self, header: &[String], width: usize) -> bool {
        self.swallows_rows || (self.cells != header && !self.is_comment(width))
    }
}

/// Whether a cell is a number or a clip, which prose seldom is.
fn is_value(cell: &str) -> bool {
    cell.trim().replacen(',', ".", 1).parse::<f64>().is_ok() || is_named_like_a_clip(cell.trim())
}

/// Whether a cell is what a spreadsheet shows in place of a value, such as `#DIV/0!`, `#N/A` or `####`.
pub(crate) fn is_spreadsheet_error(cell: &str) -> bool {
    let Some(code) = cell.strip_prefix('#') else { return false };
    let is_code = !code.contains(|letter: char| letter.is_lowercase() || letter == ' ');
    is_code && (code.ends_with(['!', '?', '#']) || code.contains('/') || code == "NV")
}

/// The rows of a text in which quotation marks protect delimiters and line breaks.
pub(crate) fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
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
        let swallows_rows = swallows_rows(
            text.get(start..before + raw.len()).unwrap_or_default(),
            record.len(),
            delimiter.into(),
        );
        Some(Row { line, cells: cells(&record, delimiter.into()), swallows_rows })
    });
    all.filter(|row| !row.cells.is_empty())
}

/// The rows of a text that has one on each line, with tabs between its cells.
pub(crate) fn line_by_line(text: &str) -> impl Iterator<Item = Row> {
    let row = |(line, text)| Row { line, cells: tab_separated(text), swallows_rows: false };
    lines(text).map(row).filter(|row| !row.cells.is_empty())
}

/// Each line with its number, whichever system ended it.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// The cells of one line. Quotation marks are text, unless they enclose a whole cell as a spreadsheet's do.
pub(crate) fn tab_separated(line: &str) -> Vec<String> {
    let cell = |field| {
        let inner = trim(field).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let unquoted = inner
            .filter(|inner| !inner.replace("\"\"", "").contains('"'))
            .map(|inner| inner.replace("\"\"", "\""));
        spreadsheet::unguard(trim(unquoted.as_deref().unwrap_or(field))).to_owned()
    };
    trimmed(line.split('\t').map(cell).collect())
}

/// A cell without spaces or invisible padding.
pub(crate) fn trim(cell: &str) -> &str {
    cell.trim_matches(|letter: char| {
        letter.is_whitespace() || matches!(letter, '\0' | '\u{1A}' | '\u{200B}' | '\u{FEFF}')
    })
}

/// Without the empty cells at the end.
pub(crate) fn trimmed(mut cells: Vec<String>) -> Vec<String> {
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    cells
}

/// Whether a `record` of `width` cells runs over several lines by mistake: its quotation marks do not pair up, or its
/// first line and a later one are each a whole row, as when two rows have a ditto mark.
fn swallows_rows(record: &str, width: usize, delimiter: char) -> bool {
    let is_row = |(_, line): (usize, &str)| {
        line.split(delimiter).count() >= width && line.split(delimiter).any(is_value)
    };
    let mut lines = lines(record);
    record.contains(['\n', '\r'])
        && (record.matches('"').count() % 2 == 1 || (lines.next().is_some_and(is_row) && lines.any(is_row)))
}

fn line_breaks(bytes: &[u8]) -> usize {
    let ends_line =
        |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    (0..bytes.len()).filter(ends_line).count()
}

fn cells(record: &csv::StringRecord, delimiter: char) -> Vec<String> {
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
        cells.push(spreadsheet::unguard(trim(&cell)).to_owned());
    }
    trimmed(cells)
}
