//! Manifests: tables that list clips, in our own layout or a published one.

use super::columns::{self, Columns, Layout, Places};
use super::table::{self, Row};
use super::{Listing, folder};
use crate::read_text;
use sonodict_core::{Error, Result};
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

/// The tab comes first, so that a plain list of paths may hold commas.
pub(super) const DELIMITERS: [u8; 4] = *b"\t,;|";
/// How far down the header may be, below titles and notes.
pub(super) const HEADER_ROWS: usize = 50;
/// The folder in which DCASE and TAU sets list the clips of each fold.
const FOLD_LISTS: &str = "evaluation_setup";
/// A manifest with one fault in every row need not repeat it thousands of times.
const MOST_ERRORS: usize = 20;

pub(super) struct Manifest {
    pub(super) listings: Vec<Listing>,
    pub(super) labelled: bool,
    /// The folder that has the official folds, where the manifest does not.
    pub(super) fold_lists: Option<PathBuf>,
    header: Vec<String>,
}

/// One way to read the text.
struct Reading {
    delimiter: u8,
    places: Places,
    /// The header's cells, or none if the first row is a clip.
    header: Vec<String>,
    first_line: usize,
    width: usize,
}

impl Manifest {
    pub(super) fn read(path: &Path, columns: &Columns) -> Result<Self> {
        if folder::starts_like_a_clip(path) {
            return Err(Error::file(
                path,
                "it is one clip, not a data set",
                "give a manifest or a folder of classes",
            ));
        }
        let text = read_text(path)?;
        Self::parse(path, &text, columns)?.ok_or_else(|| {
            let readings = DELIMITERS.iter().filter_map(|&delimiter| table::rows(&text, delimiter).next());
            let first = readings.map(|row| row.cells).max_by_key(Vec::len).unwrap_or_default();
            columns::missing(columns.path.as_deref().unwrap_or("path"), &first).in_file(path)
        })
    }

    /// `None` for a file that does not list clips at all.
    pub(super) fn read_if_one(path: &Path, columns: &Columns) -> Result<Option<Self>> {
        Self::parse(path, &read_text(path)?, columns)
    }

    pub(super) fn parse(path: &Path, text: &str, columns: &Columns) -> Result<Option<Self>> {
        let is_dcase = path.file_name().is_some_and(|name| name == "meta.txt");
        let Some(reading) = with_header(text, columns).or_else(|| without_header(text, is_dcase)) else {
            return Ok(None);
        };
        columns.check(&reading.header, &reading.places).map_err(|error| error.in_file(path))?;
        let mut listings = Vec::new();
        let mut faults = Faults::default();
        for row in table::rows(text, reading.delimiter).filter(|row| reading.lists_a_clip(row)) {
            match reading.listing(&row) {
                Ok(listing) => listings.push(listing),
                Err(error) => faults.push(error),
            }
        }
        faults.check(path)?;
        if listings.is_empty() {
            return Err(Error::file(path, "it lists no clips", "add a row for each clip below the header"));
        }
        let Places { layout, cells: [_, label, fold, group] } = reading.places;
        let home = path.parent().unwrap_or(path);
        resolve(home, layout, &mut listings);
        let fold_lists = Some(home.join(FOLD_LISTS))
            .filter(|lists| layout == Layout::Dcase && fold.is_none() && lists.is_dir());
        if is_dcase && group.is_none() {
            listings
                .iter_mut()
                .for_each(|listing| listing.group = recording(&listing.path).unwrap_or_default());
        }
        Ok(Some(Self { listings, labelled: label.is_some(), fold_lists, header: reading.header }))
    }

    /// Requires one label for each clip, and warns of clips that are listed twice.
    pub(super) fn check_labels(&self, path: &Path) -> Result<Vec<String>> {
        if !self.labelled {
            return Err(columns::missing("label", &self.header).in_file(path));
        }
        let (mut faults, mut repeats) = (Faults::default(), Vec::new());
        let mut first_listing = HashMap::new();
        for listing in &self.listings {
            let Listing { name, label, line, .. } = listing;
            if label.is_empty() {
                faults.push(Error::data(
                    format!("line {line}: `{name}` has no label"),
                    "label it or remove the row",
                ));
                continue;
            }
            let first = *first_listing.entry(&listing.path).or_insert(listing);
            if first.label.nfc().ne(label.nfc()) {
                let problem = format!(
                    "line {line}: `{name}` is `{label}`, but on line {} it is `{}`",
                    first.line, first.label
                );
                faults.push(Error::data(problem, "keep one label for each clip"));
            } else if first.line != *line {
                repeats.push(format!("`{name}` on lines {} and {line}", first.line));
            }
        }
        faults.check(path)?;
        let warning =
            |first| format!("{}: {} rows repeat a clip, such as {first}", path.display(), repeats.len());
        Ok(repeats.first().map(warning).into_iter().collect())
    }
}

/// The number of faulty rows, and the errors of the first.
#[derive(Default)]
pub(super) struct Faults {
    count: usize,
    first: Vec<Error>,
}

impl Faults {
    pub(super) fn push(&mut self, error: Error) {
        self.count += 1;
        if self.count <= MOST_ERRORS {
            self.first.push(error);
        }
    }

    pub(super) fn check(self, path: &Path) -> Result<()> {
        if self.count <= MOST_ERRORS {
            return Error::all(self.first.into_iter().map(|error| error.in_file(path)).collect());
        }
        let first: String = self.first.iter().map(|error| format!("\n  {error}")).collect();
        let problem = format!("{} rows cannot be used", self.count);
        Err(Error::file(
            path,
            problem,
            format!("correct them, of which these are the first {MOST_ERRORS}:{first}"),
        ))
    }
}

/// The delimiter and the row under which most columns are recognised.
fn with_header(text: &str, columns: &Columns) -> Option<Reading> {
    let readings = DELIMITERS.into_iter().flat_map(|delimiter| {
        let above_clips = |row: &Row| {
            !row.cells.iter().any(|cell| folder::is_named_like_a_clip(cell) && !cell.contains(' '))
        };
        table::rows(text, delimiter).take(HEADER_ROWS).take_while(above_clips).filter_map(move |row| {
            let places = columns.locate(&row.cells)?;
            Some(Reading {
                delimiter,
                places,
                first_line: row.line + 1,
                width: row.cells.len(),
                header: row.cells,
            })
        })
    });
    readings.min_by_key(|reading| std::cmp::Reverse(reading.places.merit()))
}

/// A path and perhaps a label in each row. What a third column holds is known only for DCASE.
fn without_header(text: &str, is_dcase: bool) -> Option<Reading> {
    let readings = DELIMITERS.into_iter().filter_map(|delimiter| {
        let Row { cells, line, .. } = table::rows(text, delimiter).next()?;
        let width = cells.len();
        let places = Places {
            layout: Layout::Dcase,
            cells: [0, 1, usize::MAX, 2].map(|at| (at < width).then_some(at)),
        };
        let reading = Reading { delimiter, places, header: Vec::new(), first_line: line, width };
        (folder::is_named_like_a_clip(&cells[0]) && width <= 2 + usize::from(is_dcase)).then_some(reading)
    });
    readings.min_by_key(|reading| std::cmp::Reverse(reading.width))
}

impl Reading {
    /// Passes over titles, comments, and the headers of manifests that were joined end to end.
    fn lists_a_clip(&self, row: &Row) -> bool {
        let is_comment = row.cells[0].starts_with('#')
            && !row.cells.iter().any(|cell| folder::is_named_like_a_clip(cell))
            && row.cells.len() < self.width.max(2);
        row.line >= self.first_line && (row.runaway || (row.cells != self.header && !is_comment))
    }

    fn listing(&self, row: &Row) -> Result<Listing> {
        let fault =
            |problem: &str, remedy: &str| Err(Error::data(format!("line {}: {problem}", row.line), remedy));
        if row.runaway {
            return fault("a quotation mark is never closed", "close it or remove it");
        }
        if row.cells.len() > self.width {
            let problem = format!("it has {} cells where {} are expected", row.cells.len(), self.width);
            return fault(
                &problem,
                "put quotation marks around text that holds the separator, and name every column",
            );
        }
        let cell =
            |place: Option<usize>| place.and_then(|place| row.cells.get(place)).cloned().unwrap_or_default();
        let [name, label, fold, group] = self.places.cells.map(cell);
        if name.is_empty() {
            return fault("the path is empty", "fill it in or remove the row");
        }
        Ok(Listing {
            path: PathBuf::new(),
            name,
            label,
            fold: whole_number(fold.nfkc().collect()),
            group: group.nfc().collect(),
            line: row.line,
        })
    }
}

/// Spreadsheets and data frames write fold 1 as `1.0`, `1,00` or `01`.
pub(super) fn whole_number(text: String) -> String {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((&text, ""));
    match whole.parse::<i64>() {
        Ok(number) if fraction.bytes().all(|digit| digit == b'0') => number.to_string(),
        _ => text,
    }
}

/// Fills in where each clip is. Published sets keep their audio apart from the manifest, and copies of
/// them move it, so the place that has a clip is taken.
pub(super) fn resolve(home: &Path, layout: Layout, listings: &mut [Listing]) {
    let places: &[&str] = match layout {
        Layout::Esc50 => &["../audio", "audio", ""],
        Layout::UrbanSound => &["../audio/fold*", "audio/fold*", "fold*", ""],
        _ if home.canonicalize().is_ok_and(|home| home.ends_with(FOLD_LISTS)) => &["..", ""],
        _ => &[""],
    };
    let locate = |place: &str, listing: &Listing| {
        let folder = home.join(place.replace('*', &listing.fold));
        let literal = folder.join(&listing.name);
        let is_literal = !listing.name.contains('\\') || literal.exists();
        let path = if is_literal { literal } else { folder.join(listing.name.replace('\\', "/")) };
        path.components().filter(|part| *part != Component::CurDir).collect::<PathBuf>()
    };
    let has_a_clip = |place: &&&str| listings.iter().any(|listing| locate(place, listing).exists());
    let place =
        if places.len() > 1 { places.iter().find(has_a_clip).unwrap_or(&places[0]) } else { &places[0] };
    listings.iter_mut().for_each(|listing| listing.path = locate(place, listing));
}

/// DCASE 2016 names a clip for its recording and the seconds that it spans: `a001_30_60.wav`.
fn recording(path: &Path) -> Option<String> {
    let [name, start, end] = path.file_stem()?.to_str()?.split('_').collect::<Vec<_>>()[..] else {
        return None;
    };
    (start.parse::<u32>().ok()? < end.parse().ok()?).then(|| name.to_owned())
}
