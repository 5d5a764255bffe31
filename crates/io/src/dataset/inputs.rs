//! The clips that some files, folders and manifests stand for.

use super::manifest::Manifest;
use crate::folder::{self, InputFile};
use crate::listing::columns::Columns;
use crate::model;
use crate::text::read_table;
use sonodict_core::{Error, Result};
use std::path::{Path, PathBuf};

/// Lists clips in input order: a file is one, a folder gives all below it, and a manifest gives its rows,
/// which need no labels.
///
/// A clip that is missing or broken stays in the list, so that the caller can name it and go on. A folder
/// with no clips, a faulty manifest and a model are errors.
pub fn expand_inputs(inputs: &[PathBuf], columns: &Columns) -> Result<Vec<InputFile>> {
    let (mut clips, mut errors) = (Vec::new(), Vec::new());
    for path in inputs {
        match expand(path, columns) {
            Ok(found) => clips.extend(found),
            Err(error) => errors.push(error),
        }
    }
    Error::all(errors).map(|()| clips)
}

fn expand(path: &Path, columns: &Columns) -> Result<Vec<InputFile>> {
    let as_given = |path: PathBuf| InputFile { name: folder::spelled(path.as_os_str()), path };
    if path.is_dir() {
        let clips = folder::Contents::of(path)?.clips;
        if clips.is_empty() {
            return Err(Error::file(path, "the folder holds no audio or .npy files", "check the path"));
        }
        return Ok(clips.into_iter().map(|clip| as_given(clip.path)).collect());
    }
    model::refuse_as_data(path)?;
    let has_extension =
        |wanted: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    let manifest = if folder::is_clip(path) {
        None
    } else if has_extension("csv") || has_extension("tsv") {
        Some(Manifest::read(path, columns)?)
    } else {
        read_table(path).map_or(Ok(None), |text| Manifest::parse(path, &text, columns))?
    };
    Ok(match manifest {
        Some(manifest) => {
            manifest.listings.into_iter().map(|row| InputFile { path: row.path, name: row.name }).collect()
        }
        None => vec![as_given(path.to_owned())],
    })
}
