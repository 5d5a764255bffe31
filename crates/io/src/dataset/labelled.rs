//! Clips that may or may not have labels.

use super::folder::{self, Contents};
use super::manifest::Manifest;
use super::{Columns, Dataset, MANIFESTS};
use sonodict_core::Result;
use std::path::Path;

impl Dataset {
    /// As [`open`](Self::open), but `None` for what states no labels: one clip, a list of paths, or a folder
    /// that has clips outside its subfolders.
    #[doc(hidden)]
    pub fn open_if_labelled(path: &Path, columns: &Columns) -> Result<Option<Self>> {
        let has_labels =
            |file: &Path| Ok(Manifest::read_if_one(file, columns)?.is_some_and(|it| it.labelled));
        let is_labelled = if path.is_dir() {
            let manifest = MANIFESTS.iter().map(|name| path.join(name)).find(|file| file.is_file());
            manifest.map_or(Ok(false), |file| has_labels(&file))? || {
                let clips = Contents::of(path)?.clips;
                !clips.is_empty() && clips.iter().all(|clip| clip.name.contains('/'))
            }
        } else {
            !is_clip(path) && has_labels(path)?
        };
        is_labelled.then(|| Self::open(path, columns)).transpose()
    }
}

/// Whether the file is meant as a clip, however broken it is.
fn is_clip(path: &Path) -> bool {
    folder::is_named_like_a_clip(&path.to_string_lossy()) || folder::starts_like_a_clip(path)
}
