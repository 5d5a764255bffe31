//! Manifests: tables that list clips, in our own layout or a published one.

use crate::folder;
use crate::listing::columns::{Columns, Layout, Places};
use crate::listing::row::{Listing, locate};
use crate::table::faults::{Faults, fault};
use crate::table::header::{self, HEADER_ROWS};
use crate::table::rows::{DELIMITERS, Row, rows};
use crate::text::read_table;
use sonodict_core::labels::numbered;
use sonodict_core::{Error, Result, Split};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

/// The folder in which DCASE and TAU sets list the clips of each fold.
const FOLD_LISTS: &str = "evaluation_setup";

pub(crate) struct Manifest {
    pub(crate) listings: Vec<Listing>,
    pub(crate) labelled: bool,
    /// The folder that has the official folds, where the manifest does not.
    pub(crate) fold_lists: Option<PathBuf>,
    header: Vec<String>,
}

/// The delimiter and the columns under which a text reads as a manifest.
struct Dialect {
    delimiter: u8,
    places: Places,
    /// The header's cells, or none if the first row is a clip.
    header: Vec<String>,
    first_line: usize,
    width: usize,
}

impl Manifest {
    pub(crate) fn read(path: &Path, columns: &Columns) -> Result<Self> {
        if folder::starts_like_a_clip(path) {
            return Err(Error::file(
                path,
                "it is one clip, not a data set",
                "give a manifest or a folder of classes",
            ));
        }
        let text = read_table(path)?;
        Self::parse(path, &text, columns)?.ok_or_else(|| {
            header::missing(columns.path.as_deref().unwrap_or("path"), &header::first_row(&text))
                .in_file(path)
        })
    }

    /// `None` for a file that does not list clips at all.
    pub(crate) fn read_if_one(path: &Path, columns: &Columns) -> Result<Option<Self>> {
        Self::parse(path, &read_table(path)?, columns)
    }

    pub(crate) fn parse(path: &Path, text: &str, columns: &Columns) -> Result<Option<Self>> {
        let is_dcase = path.file_name().is_some_and(|name| name == "meta.txt");
        let Some(dialect) = with_header(text, columns).or_else(|| without_header(text, is_dcase)) else {
            return Ok(None);
        };
        columns.check(&dialect.header, &dialect.places).map_err(|error| error.in_file(path))?;
        let mut listings = Vec::new();
        let mut faults = Faults::default();
        let lists_a_clip =
            |row: &Row| row.line >= dialect.first_line && row.is_data(&dialect.header, dialect.width);
        for row in rows(text, dialect.delimiter).filter(lists_a_clip) {
            match Listing::from_row(&row, dialect.places.cells, dialect.width) {
                Ok(listing) => listings.push(listing),
                Err(error) => faults.push(error),
            }
        }
        faults.check(path)?;
        if listings.is_empty() {
            return Err(Error::file(path, "it lists no clips", "add a row for each clip below the header"));
        }
        let Places { layout, cells: [_, label, fold, group] } = dialect.places;
        let home = path.parent().unwrap_or(path);
        resolve(home, layout, &mut listings);
        let fold_lists = Some(home.join(FOLD_LISTS))
            .filter(|lists| layout == Layout::Dcase && fold.is_none() && lists.is_dir());
        if is_dcase && group.is_none() {
            listings
                .iter_mut()
                .for_each(|listing| listing.group = recording(&listing.path).unwrap_or_default());
        }
        Ok(Some(Self { listings, labelled: label.is_some(), fold_lists, header: dialect.header }))
    }

    /// Requires one label for each clip, and warns of clips that are listed twice.
    pub(crate) fn check_labels(&self, path: &Path) -> Result<Vec<String>> {
        if !self.labelled {
            return Err(header::missing("label", &self.header).in_file(path));
        }
        let (mut faults, mut repeats) = (Faults::default(), Vec::new());
        let mut first_listing = HashMap::new();
        for listing in &self.listings {
            let Listing { name, label, line, .. } = listing;
            if label.is_empty() {
                faults.push(fault(*line, format!("`{name}` has no label"), "label it or remove the row"));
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

/// The delimiter and the row under which most columns are recognised.
fn with_header(text: &str, columns: &Columns) -> Option<Dialect> {
    let dialects = DELIMITERS.into_iter().flat_map(|delimiter| {
        let above_clips = |row: &Row| {
            !row.cells.iter().any(|cell| folder::is_named_like_a_clip(cell) && !cell.contains(' '))
        };
        rows(text, delimiter).take(HEADER_ROWS).take_while(above_clips).filter_map(move |row| {
            let places = columns.locate(&row.cells)?;
            Some(Dialect {
                delimiter,
                places,
                first_line: row.line + 1,
                width: row.cells.len(),
                header: row.cells,
            })
        })
    });
    dialects.min_by_key(|dialect| std::cmp::Reverse(dialect.places.merit()))
}

/// A path and perhaps a label in each row. What a third column holds is known only for DCASE.
fn without_header(text: &str, is_dcase: bool) -> Option<Dialect> {
    let dialects = DELIMITERS.into_iter().filter_map(|delimiter| {
        let Row { cells, line, .. } = rows(text, delimiter).next()?;
        let width = cells.len();
        let places = Places {
            layout: Layout::Dcase,
            cells: [0, 1, usize::MAX, 2].map(|at| (at < width).then_some(at)),
        };
        let dialect = Dialect { delimiter, places, header: Vec::new(), first_line: line, width };
        (folder::is_named_like_a_clip(&cells[0]) && width <= 2 + usize::from(is_dcase)).then_some(dialect)
    });
    dialects.min_by_key(|dialect| std::cmp::Reverse(dialect.width))
}

/// Fills in where each clip is. Published sets keep their audio apart from the manifest, and copies of
/// them move it, so the place that has a clip is taken.
fn resolve(home: &Path, layout: Layout, listings: &mut [Listing]) {
    let places: &[&str] = match layout {
        Layout::Esc50 => &["../audio", "audio", ""],
        Layout::UrbanSound => &["../audio/fold*", "audio/fold*", "fold*", ""],
        _ if home.canonicalize().is_ok_and(|home| home.ends_with(FOLD_LISTS)) => &["..", ""],
        _ => &[""],
    };
    let path =
        |place: &str, listing: &Listing| locate(&home.join(place.replace('*', &listing.fold)), &listing.name);
    let has_a_clip = |place: &&&str| listings.iter().any(|listing| path(place, listing).exists());
    let place =
        if places.len() > 1 { places.iter().find(has_a_clip).unwrap_or(&places[0]) } else { &places[0] };
    listings.iter_mut().for_each(|listing| listing.path = path(place, listing));
}

/// DCASE 2016 names a clip for its recording and the seconds that it spans: `a001_30_60.wav`.
fn recording(path: &Path) -> Option<String> {
    let [name, start, end] = path.file_stem()?.to_str()?.split('_').collect::<Vec<_>>()[..] else {
        return None;
    };
    (start.parse::<u32>().ok()? < end.parse().ok()?).then(|| name.to_owned())
}

/// The pairs `foldN_train` and `foldN_evaluate` (or `foldN_test`) in `folder`.
pub(crate) fn splits_from_lists(folder: &Path, listings: &[Listing]) -> Result<Vec<Split>> {
    let files = folder.read_dir().map_err(|cause| Error::io(folder, cause))?;
    let names: Vec<String> = files.flatten().filter_map(|file| file.file_name().into_string().ok()).collect();
    let folds = names.iter().filter_map(|name| Some(name.strip_prefix("fold")?.split_once('_')?.0));
    let key = |listing: &Listing| PathBuf::from(listing.name.replace('\\', "/").trim_start_matches("./"));
    let side = |fold: &str, sides: &[&str]| -> Result<Vec<usize>> {
        let candidates = sides
            .iter()
            .flat_map(|side| ["txt", "csv"].map(|extension| format!("fold{fold}_{side}.{extension}")));
        let list = candidates.map(|name| folder.join(name)).find(|list| list.is_file()).ok_or_else(|| {
            Error::file(
                folder,
                format!("it has no list fold{fold}_{}", sides[0]),
                "download the set's metadata again",
            )
        })?;
        let listed: HashSet<PathBuf> =
            Manifest::read(&list, &Columns::default())?.listings.iter().map(key).collect();
        let clips: Vec<usize> =
            (0..listings.len()).filter(|&clip| listed.contains(&key(&listings[clip]))).collect();
        if clips.is_empty() {
            return Err(Error::file(
                list,
                "it lists no clip of the manifest",
                "check that the two belong together",
            ));
        }
        Ok(clips)
    };
    let split =
        |fold: &String| Ok(Split::new(fold, side(fold, &["train"])?, side(fold, &["evaluate", "test"])?));
    numbered(folds).0.iter().map(split).collect()
}
