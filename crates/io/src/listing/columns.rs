//! Which of a manifest's columns hold what.

use crate::table::header::{check_unique, missing, normalise};
use sonodict_core::Result;

/// The names of a manifest's columns, where they are not the usual ones. Case does not matter, and a
/// column that is named here must exist.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Columns {
    /// The clip's path, from the manifest's folder.
    pub path: Option<String>,
    /// The class.
    pub label: Option<String>,
    /// The fold in which the clip is tested.
    pub fold: Option<String>,
    /// The source recording.
    pub group: Option<String>,
}

/// The family of a manifest, which tells where its audio and its folds are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Plain,
    Dcase,
    Esc50,
    UrbanSound,
}

/// The headers of the path, label, fold and group in each family. The first of equal matches is taken.
const LAYOUTS: [(Layout, [&str; 4]); 6] = [
    (Layout::Plain, ["path", "label", "fold", "group"]),
    (Layout::Plain, ["filename", "label", "fold", "group"]),
    (Layout::Plain, ["file", "label", "fold", "group"]),
    (Layout::Dcase, ["filename", "scene_label", "fold", "identifier"]),
    (Layout::Esc50, ["filename", "category", "fold", "src_file"]),
    (Layout::UrbanSound, ["slice_file_name", "class", "fold", "fsID"]),
];

/// The place of the path, label, fold and group among a row's cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Places {
    pub(crate) layout: Layout,
    pub(crate) cells: [Option<usize>; 4],
}

impl Places {
    /// Ranks the ways to read a header: a label counts for more than a fold and a group.
    pub(crate) fn merit(&self) -> (bool, usize) {
        (self.cells[1].is_some(), self.cells.iter().flatten().count())
    }
}

impl Columns {
    /// Names the column of paths.
    #[must_use]
    pub fn path(self, name: impl Into<String>) -> Self {
        Self { path: Some(name.into()), ..self }
    }

    /// Names the column of labels.
    #[must_use]
    pub fn label(self, name: impl Into<String>) -> Self {
        Self { label: Some(name.into()), ..self }
    }

    /// Names the column of folds.
    #[must_use]
    pub fn fold(self, name: impl Into<String>) -> Self {
        Self { fold: Some(name.into()), ..self }
    }

    /// Names the column of groups.
    #[must_use]
    pub fn group(self, name: impl Into<String>) -> Self {
        Self { group: Some(name.into()), ..self }
    }

    fn named(&self) -> [Option<&str>; 4] {
        [&self.path, &self.label, &self.fold, &self.group].map(Option::as_deref)
    }

    /// The places of the columns, if `row` is a header, which takes a column of paths.
    pub(crate) fn locate(&self, row: &[String]) -> Option<Places> {
        let headers: Vec<String> = row.iter().map(|cell| normalise(cell)).collect();
        let readings = LAYOUTS.iter().map(|&(layout, usual)| {
            let cells = std::array::from_fn(|role| {
                let wanted = normalise(self.named()[role].unwrap_or(usual[role]));
                headers.iter().position(|header| *header == wanted && !wanted.is_empty())
            });
            Places { layout, cells }
        });
        readings.filter(|places| places.cells[0].is_some()).rev().max_by_key(Places::merit)
    }

    /// Requires every column that was named, and that none in use appears twice.
    pub(crate) fn check(&self, header: &[String], places: &Places) -> Result<()> {
        for (named, place) in self.named().into_iter().zip(places.cells) {
            match (named, place.filter(|&place| place < header.len())) {
                (Some(name), None) => return Err(missing(name, header)),
                (_, Some(place)) => check_unique(header, place)?,
                _ => {}
            }
        }
        Ok(())
    }
}
