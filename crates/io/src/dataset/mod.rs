//! Labelled clips on disk: class folders, manifests and published sets.

mod columns;
mod events;
mod folder;
mod inputs;
mod labelled;
mod labels;
mod manifest;
mod splits;
mod table;

#[cfg(test)]
mod tests;

pub use columns::Columns;
pub use events::{AnnotatedRecording, Annotation, AnnotationOptions, Annotations, EventFormat, FoundEvent};
pub use inputs::{InputFile, expand_inputs};
pub use sonodict_core::Split;

use manifest::Manifest;
use sonodict_core::labels::{keep_clips, numbered};
use sonodict_core::{Error, Result, Targets};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Where a set's root folder keeps its manifest.
const MANIFESTS: [&str; 6] =
    ["meta.csv", "meta.txt", "meta/esc50.csv", "esc50.csv", "metadata/UrbanSound8K.csv", "UrbanSound8K.csv"];

/// One labelled clip of a [`Dataset`].
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// # for (class, clip) in ["dog", "rain"].into_iter().flat_map(|class| (0..5).map(move |clip| (class, clip))) {
/// #     std::fs::create_dir_all(format!("sounds/{class}"))?;
/// #     let values = sonodict_core::DMatrix::from_fn(12, 40, |band, frame| ((band * class.len() + frame * clip) % 7) as f32);
/// #     sonodict_io::npy::write(format!("sounds/{class}/{clip}.npy"), values.as_view())?;
/// # }
/// # let data = sonodict_io::Dataset::open("sounds", &Default::default())?;
/// let entry = &data.entries()[0];
/// assert_eq!(data.classes()[entry.class], "dog");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The file to open.
    pub path: PathBuf,
    /// The path as the manifest writes it, or from the folder that holds the classes.
    pub name: String,
    /// An index into [`Dataset::classes`].
    pub class: usize,
    /// The source recording, numbered from 0. A clip with none stated has a group of its own.
    pub group: usize,
}

/// A clip as a manifest or a folder lists it. What is not stated is empty.
#[derive(Debug, Default)]
struct Listing {
    path: PathBuf,
    name: String,
    label: String,
    fold: String,
    group: String,
    line: usize,
}

/// The clips, classes, groups and official splits of a data set. Opening it decodes no clip, and does not
/// require that they exist.
///
/// ```
/// # use sonodict_io::{Columns, Dataset};
/// # let folder = tempfile::tempdir()?;
/// # let manifest = folder.path().join("clips.csv");
/// std::fs::write(&manifest, "path,label,fold\na.wav,rain,1\nb.wav,dog,2\n")?;
/// let data = Dataset::open(&manifest, &Columns::default())?;
/// assert_eq!(data.classes(), ["dog", "rain"]);
/// assert_eq!(data.splits()[0].test, [0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    entries: Vec<Entry>,
    classes: Vec<String>,
    /// The name of each group, which is empty for a clip on its own.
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
        let mut warnings = Vec::new();
        for file in MANIFESTS.iter().map(|name| path.join(name)).filter(|file| file.is_file()) {
            match Manifest::read_if_one(&file, columns)? {
                Some(manifest) if manifest.labelled => return Self::from_manifest(&file, manifest),
                _ => warnings.push(format!(
                    "{}: it has no columns of paths and labels, and is ignored",
                    file.display()
                )),
            }
        }
        let (listings, unlisted) = folder::classes(path, &mut warnings)?;
        Self::new(path, listings, Vec::new(), warnings).map(|data| Self { unlisted, ..data })
    }

    fn from_manifest(path: &Path, manifest: Manifest) -> Result<Self> {
        let mut warnings = manifest.check_labels(path)?;
        let splits = match manifest.fold_lists {
            Some(folder) => splits::from_lists(&folder, &manifest.listings)?,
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
        let alike = labels::settle(&mut listings).map_err(|error| error.in_file(path))?;
        warnings.extend(alike.iter().map(|warning| format!("{}: {warning}", path.display())));
        let (classes, labels) = numbered(listings.iter().map(|listing| listing.label.as_str()));
        let (mut groups, mut group_of) = (Vec::new(), HashMap::new());
        let mut entries = Vec::with_capacity(listings.len());
        for (Listing { path, name, group, .. }, &class) in listings.into_iter().zip(&labels) {
            // Keyed by its path, a clip that is listed twice stays on one side of a split.
            let key = if group.is_empty() { Err(path.clone()) } else { Ok(group.clone()) };
            let group = *group_of.entry(key).or_insert_with(|| {
                groups.push(group);
                groups.len() - 1
            });
            entries.push(Entry { path, name, class, group });
        }
        let targets = Targets::new(labels, classes.len()).map_err(|error| error.in_file(path))?;
        let targets = targets.with_groups(entries.iter().map(|entry| entry.group).collect())?;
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
