//! A data set of whole clips, each with one label.

use super::classes;
use super::manifest::{Manifest, splits_from_lists};
use crate::folder::{self, Contents};
use crate::listing::columns::Columns;
use crate::listing::groups::Groups;
use crate::listing::row::Listing;
use crate::listing::{labels, splits};
use sonodict_core::labels::{keep_clips, numbered};
use sonodict_core::{Error, Result, Split, Targets};
use std::path::{Path, PathBuf};

/// One labelled clip of a [`Dataset`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The file to open.
    pub path: PathBuf,
    /// The path as the manifest writes it, or from the folder that holds the classes.
    pub name: String,
    /// An index into [`Dataset::classes`].
    pub class: usize,
    /// The source recording, numbered from 0.
    pub group: usize,
}

/// The clips, classes, groups and official splits of a data set. The clips need not exist.
///
/// Where the data states no groups, clips are grouped if they hold identical audio, or if their names differ only
/// in a last piece or take, as `rec07_003` and `rec07_004` do. A [warning](Self::warnings) then says so.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    entries: Vec<Entry>,
    classes: Vec<String>,
    /// The name of each group, which is empty unless the manifest states it.
    groups: Vec<String>,
    targets: Targets,
    splits: Vec<Split>,
    unlisted: usize,
    warnings: Vec<String>,
}

impl Dataset {
    /// Opens a manifest, a folder with one subfolder a class, or the root folder of a set that has a
    /// `meta.csv` or is laid out as DCASE 2016, TAU 2019, ESC-50 or UrbanSound8K.
    pub fn open(path: impl AsRef<Path>, columns: &Columns) -> Result<Self> {
        let path = path.as_ref();
        if !path.is_dir() {
            return Self::from_manifest(path, Manifest::read(path, columns)?);
        }
        let mut ignored = Vec::new();
        for file in folder::manifests(path) {
            match Manifest::read_if_one(&file, columns)? {
                Some(manifest) if manifest.labelled => return Self::from_manifest(&file, manifest),
                _ => {
                    ignored.extend(Manifest::read(&file, columns).and_then(|it| it.check_labels(&file)).err())
                }
            }
        }
        let mut warnings = Vec::from_iter(ignored.iter().map(|error| format!("ignored {error}")));
        // Without class folders, the manifest was what the user meant.
        let (listings, unlisted) =
            classes::listings(path, &mut warnings).map_err(|error| ignored.pop().unwrap_or(error))?;
        Self::new(path, listings, Vec::new(), warnings).map(|data| Self { unlisted, ..data })
    }

    /// As [`open`](Self::open), but `None` for what states no labels: one clip, a list of paths, or a folder
    /// that has clips outside its subfolders.
    pub fn open_if_labelled(path: &Path, columns: &Columns) -> Result<Option<Self>> {
        let has_labels =
            |file: &Path| Ok(Manifest::read_if_one(file, columns)?.is_some_and(|it| it.labelled));
        let is_labelled = if path.is_dir() {
            folder::manifests(path).next().map_or(Ok(false), |file| has_labels(&file))? || {
                let clips = Contents::of(path)?.clips;
                !clips.is_empty() && clips.iter().all(|clip| clip.name.contains('/'))
            }
        } else {
            !folder::is_clip(path) && has_labels(path)?
        };
        is_labelled.then(|| Self::open(path, columns)).transpose()
    }

    fn from_manifest(path: &Path, manifest: Manifest) -> Result<Self> {
        let mut warnings = manifest.check_labels(path)?;
        let splits = match manifest.fold_lists {
            Some(folder) => splits_from_lists(&folder, &manifest.listings)?,
            None => splits::from_folds(path, &manifest.listings, &mut warnings)?,
        };
        let mut listed = vec![splits.is_empty(); manifest.listings.len()];
        splits
            .iter()
            .flat_map(|split| split.train.iter().chain(&split.test))
            .for_each(|&clip| listed[clip] = true);
        let mut data = Self::new(path, manifest.listings, splits, warnings)?;
        data.unlisted = listed.iter().filter(|&&listed| !listed).count();
        if data.unlisted > 0 {
            let count = data.unlisted;
            data.warnings.push(format!(
                "{}: {count} clips are in no official split, and are left out",
                path.display()
            ));
            data.retain(|index, _| listed[index])?;
        }
        Ok(data)
    }

    fn new(
        path: &Path,
        mut listings: Vec<Listing>,
        splits: Vec<Split>,
        mut warnings: Vec<String>,
    ) -> Result<Self> {
        listings.iter_mut().for_each(|listing| labels::compose_accents(&mut listing.label));
        let lines = listings.iter().map(|listing| (listing.label.as_str(), listing.line));
        let describe = |line| if line == 0 { String::new() } else { format!(" (line {line})") };
        let lookalikes = labels::check(lines, describe, |_| false).map_err(|error| error.in_file(path))?;
        let (classes, labels) = numbered(listings.iter().map(|listing| listing.label.as_str()));
        let found = Groups::of(&listings, &Vec::from_iter(labels.iter().copied().enumerate()));
        warnings.extend(
            lookalikes.iter().chain(&found.warnings).map(|warning| format!("{}: {warning}", path.display())),
        );

        let (numbers, mut groups, mut entries) = (found.numbers(), Vec::new(), Vec::new());
        for (clip, Listing { path, name, group, .. }) in listings.into_iter().enumerate() {
            if numbers[clip] == groups.len() {
                groups.push(group);
            }
            entries.push(Entry { path, name, class: labels[clip], group: numbers[clip] });
        }
        let targets =
            Targets::new(labels, classes.len()).map_err(|error| error.in_file(path))?.with_groups(numbers)?;
        Ok(Self { entries, classes, groups, targets, splits, unlisted: 0, warnings })
    }

    /// The clips, in the manifest's order or by name.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The labels: whole numbers by value, then other text by code point.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// What the manifest calls an [`Entry::group`], if it states one.
    pub fn group_name(&self, group: usize) -> Option<&str> {
        self.groups.get(group).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The class and group of each entry.
    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    /// The official splits, or none if the data states none.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// The number of clips left out for being in no official split, or in no class folder.
    pub fn unlisted(&self) -> usize {
        self.unlisted
    }

    /// What was left out or looks suspect.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Keeps the entries for which `keep`, given an entry's index and the entry, is true. Splits are
    /// renumbered. A class that loses all its clips is dropped with a warning, and so is a split that
    /// loses a side. Keeping nothing is an error, and changes nothing.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &Entry) -> bool) -> Result<()> {
        let kept: Vec<usize> =
            (0..self.entries.len()).filter(|&clip| keep(clip, &self.entries[clip])).collect();
        if kept.is_empty() {
            return Err(Error::data(
                "no usable clip is left",
                "check that the clips are where the data set says",
            ));
        }
        self.warnings.extend(keep_clips(&kept, &mut self.targets, &mut self.classes, &mut self.splits)?);
        let entry = |(&clip, &class): (&usize, _)| Entry { class, ..self.entries[clip].clone() };
        self.entries = kept.iter().zip(self.targets.labels()).map(entry).collect();
        Ok(())
    }
}
