//! The clips that some files, folders and manifests stand for.

use super::manifest::Manifest;
use super::{Columns, folder};
use crate::read_text;
use sonodict_core::{Error, Result};
use std::path::{Path, PathBuf};

/// A clip that needs no label.
///
/// ```
/// let inputs = sonodict_io::expand_inputs(&["rain.wav".into()], &Default::default())?;
/// assert_eq!(inputs[0].name, "rain.wav");
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputFile {
    /// The file to open.
    pub path: PathBuf,
    /// The path as the caller or the manifest wrote it.
    pub name: String,
}

/// Lists clips in input order: a file is one, a folder gives all below it, and a manifest gives its rows,
/// which need no labels.
///
/// A clip that is missing or broken stays in the list, so that the caller can name it and go on. A folder
/// with no clips and a faulty manifest are errors.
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
    let has_extension =
        |wanted: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    let manifest =
        if folder::is_named_like_a_clip(&path.to_string_lossy()) || folder::starts_like_a_clip(path) {
            None
        } else if has_extension("csv") || has_extension("tsv") {
            Some(Manifest::read(path, columns)?)
        } else {
            read_text(path).map_or(Ok(None), |text| Manifest::parse(path, &text, columns))?
        };
    Ok(match manifest {
        Some(manifest) => {
            manifest.listings.into_iter().map(|row| InputFile { path: row.path, name: row.name }).collect()
        }
        None => vec![as_given(path.to_owned())],
    })
}
