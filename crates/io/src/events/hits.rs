//! A table of hits, and the verdicts that a person gives them.

use super::options::AnnotationOptions;
use super::table::Table;
use super::{pairing, tabular};
use crate::atomic::write_atomically;
use crate::listing::{labels::compose_accents, row::locate};
use crate::table::faults::fault;
use crate::table::spreadsheet::guarded;
use crate::text::{SAVE_AS_UTF8, read_table};
use sonodict_core::{Error, Result, Span};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const BOM: &[u8] = b"\xEF\xBB\xBF";
const COLUMN: &str = "verdict";
const RIGHT: [&str; 5] = ["right", "yes", "y", "true", "1"];
const WRONG: [&str; 5] = ["wrong", "no", "n", "false", "0"];
const UNSURE: [&str; 3] = ["unsure", "maybe", "?"];

/// What a person has said of a hit.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(into = "String")]
pub enum Verdict {
    /// It is what its label says.
    Right,
    /// It is not.
    Wrong,
    /// They could not tell.
    Unsure,
    /// It should have this label instead.
    Label(String),
}

impl Verdict {
    /// The verdict in `cell` on a hit with this `label`, unless the cell is empty.
    pub fn parse(cell: &str, label: &str) -> Option<Self> {
        let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell.trim()));
        match cell.trim() {
            "" | "NA" | "nan" | "NaN" => None,
            _ if is_among(&RIGHT) || is_among(&["1.0", label]) => Some(Self::Right),
            _ if is_among(&WRONG) || is_among(&["0.0"]) => Some(Self::Wrong),
            _ if is_among(&UNSURE) => Some(Self::Unsure),
            other => {
                let mut other = other.to_owned();
                compose_accents(&mut other);
                Some(Self::Label(other))
            }
        }
    }

    /// How it is written.
    pub fn text(&self) -> &str {
        match self {
            Self::Right => RIGHT[0],
            Self::Wrong => WRONG[0],
            Self::Unsure => UNSURE[0],
            Self::Label(label) => label,
        }
    }
}

impl From<Verdict> for String {
    fn from(verdict: Verdict) -> Self {
        verdict.text().into()
    }
}

/// One row of a [`HitTable`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitRow {
    /// The recording to open.
    pub path: PathBuf,
    /// Its path as the table writes it.
    pub name: String,
    /// When the hit is.
    pub span: Span,
    /// Its label, which may be empty.
    pub label: String,
    /// Its confidence, if the table has one.
    pub confidence: Option<f32>,
    /// Its lowest and highest frequency, if the table has them.
    pub band_hz: Option<(f64, f64)>,
    /// What was said of it.
    pub verdict: Option<Verdict>,
    /// Its line, from 1.
    pub line: usize,
}

impl HitRow {
    /// Whether `other` is the same hit, after a spreadsheet has moved the row and rounded its times.
    pub fn is_same_hit(&self, other: &Self) -> bool {
        (&self.name, &self.label) == (&other.name, &other.label)
            && (self.span.onset_seconds - other.span.onset_seconds).abs() < 0.006
            && (self.span.offset_seconds - other.span.offset_seconds).abs() < 0.006
    }
}

/// The CSV of a search, a detection or a discovery, with any columns that were added to it.
pub struct HitTable {
    path: PathBuf,
    rows: Vec<HitRow>,
    table: Table,
    /// The file as it was read.
    bytes: Vec<u8>,
}

impl HitTable {
    /// Reads one. A recording is looked for as those of annotations are, and then in `folders`.
    pub fn open(path: impl AsRef<Path>, folders: &[PathBuf]) -> Result<Self> {
        let (path, options) = (path.as_ref(), AnnotationOptions::default());
        let bytes = path
            .is_file()
            .then(|| std::fs::read(path))
            .transpose()
            .map_err(|cause| Error::io(path, cause))?;
        let no_hits = || {
            Error::file(path, "it is no table of hits", "give the CSV of `search`, `detect` or `discover`")
        };
        let table = Table::find(&read_table(path)?, &options).ok_or_else(no_hits)?;
        let mut sheet = tabular::sheet(&table, &options).map_err(|error| error.in_file(path))?;
        for mark in sheet.marks.iter_mut().filter(|_| sheet.names_recordings) {
            mark.listing.path = locate(path.parent().unwrap_or(path), &mark.listing.name);
            let mut elsewhere = folders.iter().map(|folder| locate(folder, &mark.listing.name));
            if let Some(found) = elsewhere.find(|other| !mark.listing.path.exists() && other.is_file()) {
                mark.listing.path = found;
            }
        }
        sheet.path = path.into();
        let (mut sheet, mut rows) = (pairing::with_its_recordings(sheet), Vec::new());
        let by_line: HashMap<usize, _> = table.body.iter().map(|row| (row.line, row)).collect();
        let [confidences, verdicts] = ["confidence", COLUMN].map(|name| table.place(name));
        for mark in sheet.marks {
            let (Some(span), Some(row)) = (mark.span, by_line.get(&mark.listing.line)) else { continue };
            if row.cell(verdicts).contains(char::REPLACEMENT_CHARACTER) {
                sheet.faults.push(fault(
                    row.line,
                    "the verdict is in another encoding than UTF-8",
                    SAVE_AS_UTF8,
                ));
            }
            let mut label = mark.listing.label;
            compose_accents(&mut label);
            rows.push(HitRow {
                path: mark.listing.path,
                name: mark.listing.name,
                span,
                confidence: row
                    .cell(confidences)
                    .replacen(',', ".", 1)
                    .parse()
                    .ok()
                    .filter(|own: &f32| own.is_finite()),
                band_hz: mark.band_hz,
                verdict: Verdict::parse(row.cell(verdicts), &label),
                label,
                line: row.line,
            });
        }
        sheet.faults.check(path)?;
        Ok(Self { path: path.into(), rows, table, bytes: bytes.unwrap_or_default() })
    }

    /// The hits, in the order of the file.
    pub fn rows(&self) -> &[HitRow] {
        &self.rows
    }

    /// Writes the file again with a new verdict, or none, on each of some lines. Every other cell stays as it is.
    /// It fails if the file has changed since it was read.
    pub fn write_verdicts(self, verdicts: &HashMap<usize, Option<Verdict>>) -> Result<()> {
        let bytes = match encoding_rs::Encoding::for_bom(&self.bytes) {
            Some(_) => {
                let (text, _, _) = encoding_rs::UTF_8.decode(&self.bytes);
                let is_utf_8 = self.bytes.starts_with(BOM);
                [
                    BOM,
                    &self.edited(
                        if is_utf_8 { &self.bytes[BOM.len()..] } else { text.as_bytes() },
                        verdicts,
                    )?,
                ]
                .concat()
            }
            None => self.edited(&self.bytes, verdicts)?,
        };
        if std::fs::read(&self.path).map_err(|cause| Error::io(&self.path, cause))? != self.bytes {
            return Err(Error::file(&self.path, "it was changed just now", "give the verdict again"));
        }
        write_atomically(&self.path, |out| out.write_all(&bytes))
    }

    fn edited(&self, text: &[u8], verdicts: &HashMap<usize, Option<Verdict>>) -> Result<Vec<u8>> {
        let Table { delimiter, line, header, body, .. } = &self.table;
        let (known, failed) =
            (self.table.place(COLUMN), |cause| Error::file(&self.path, cause, "save it as CSV again"));
        let (place, ends_line) = (known.unwrap_or(header.len()), |at: &usize| match text[*at] {
            b'\r' => text.get(at + 1) != Some(&b'\n'),
            byte => byte == b'\n',
        });
        let starts =
            Vec::from_iter([0].into_iter().chain((0..text.len()).filter(ends_line).map(|at| at + 1)));
        let cell =
            |line: usize| verdicts.get(&line).map(|verdict| verdict.as_ref().map_or("", Verdict::text));
        let cells =
            body.iter().filter_map(|row| Some((row.line, cell(row.line).or(known.is_none().then_some(""))?)));
        let (mut edited, mut done) = (Vec::new(), 0);
        for (line, cell) in known.is_none().then_some((*line, COLUMN)).into_iter().chain(cells) {
            let start = starts.get(line - 1).map_or(text.len(), |&start| start.max(done));
            let mut reader = csv::ReaderBuilder::new();
            let mut reader = reader
                .delimiter(*delimiter)
                .has_headers(false)
                .buffer_capacity(256)
                .from_reader(&text[start..]);
            let mut record = csv::ByteRecord::new();
            reader.read_byte_record(&mut record).map_err(failed)?;
            let (cell, mut cells) = (guarded(cell), Vec::from_iter(&record));
            cells.resize(cells.len().max(place + 1), b"");
            cells[place] = cell.as_bytes();
            edited.extend_from_slice(&text[done..start]);
            csv::WriterBuilder::new()
                .delimiter(*delimiter)
                .buffer_capacity(256)
                .from_writer(&mut edited)
                .write_record(cells)
                .map_err(failed)?;
            // The row keeps its own line ending.
            edited.pop();
            let row = &text[start..start + reader.position().byte() as usize];
            done = start + row.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |last| last + 1);
        }
        Ok([&edited, &text[done..]].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(bytes: &[u8], line: usize, verdict: Option<Verdict>) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("hits.csv");
        std::fs::write(&path, bytes).unwrap();
        HitTable::open(&path, &[])
            .unwrap()
            .write_verdicts(&HashMap::from([(line, verdict.clone())]))
            .unwrap();
        let again = HitTable::open(&path, &[]).unwrap();
        assert_eq!(again.rows().iter().find(|row| row.line == line).unwrap().verdict, verdict);
        std::fs::read(&path).unwrap()
    }

    #[test]
    fn a_verdict_changes_one_cell_of_a_table_as_a_spreadsheet_saves_it() {
        let plain = b"path,onset,offset,label,note\na.wav,1,2,owl,\"far,\nfaint\"\nb.wav,3,4,owl\n";
        let added =
            b"path,onset,offset,label,note,verdict\na.wav,1,2,owl,\"far,\nfaint\",\nb.wav,3,4,owl,,wrong\n";
        assert_eq!(judged(plain, 4, Some(Verdict::Wrong)), added);
        let saved = |cell: &str| {
            [
                BOM,
                b"Path;Onset;Offset;Label;Verdict;Note\r\na.wav;1,5;2;owl;",
                cell.as_bytes(),
                b";caf\xE9\r\n",
            ]
            .concat()
        };
        assert_eq!(judged(&saved("yes"), 2, Some(Verdict::Label("=fox".into()))), saved("'=fox"));
        assert_eq!(judged(&saved("yes"), 2, None), saved(""));
    }

    #[test]
    fn a_file_that_changed_after_it_was_read_is_not_written() {
        let folder = tempfile::tempdir().unwrap();
        let (path, text) = (folder.path().join("hits.csv"), "path,onset,offset,label\na.wav,1,2,owl\n");
        std::fs::write(&path, text).unwrap();
        let table = HitTable::open(&path, &[]).unwrap();
        std::fs::write(&path, text.replace("owl", "fox")).unwrap();
        assert!(table.write_verdicts(&HashMap::from([(2, Some(Verdict::Right))])).is_err());
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text.replace("owl", "fox"));
    }
}
