//! Finding the clips in a folder, among whatever else lies there.

use sonodict_audio::{Format, file};
use sonodict_core::{Error, Result};
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// A file with one of these is meant as a clip, so it is reported if it is broken, not passed over.
const EXTENSIONS: [&str; 22] = [
    "aac", "aif", "aifc", "aiff", "au", "bwf", "caf", "flac", "m4a", "mka", "mp2", "mp3", "mp4", "npy",
    "oga", "ogg", "opus", "rf64", "w64", "wav", "wave", "webm",
];
/// What archivers and file servers add, besides hidden files.
const LITTER: [&str; 3] = ["__MACOSX", "@eaDir", "$RECYCLE.BIN"];
/// Where a set's root folder keeps its manifest.
const MANIFESTS: [&str; 6] =
    ["meta.csv", "meta.txt", "meta/esc50.csv", "esc50.csv", "metadata/UrbanSound8K.csv", "UrbanSound8K.csv"];

/// A clip that needs no label.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputFile {
    /// The file to open.
    pub path: PathBuf,
    /// The path as the caller or the manifest wrote it.
    pub name: String,
}

/// The files in `root` that have the name of a data set's manifest.
pub(crate) fn manifests(root: &Path) -> impl Iterator<Item = PathBuf> {
    MANIFESTS.iter().map(|name| root.join(name)).filter(|file| file.is_file())
}

/// The last part of a path, which may be from another system.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub(crate) fn is_named_like_a_clip(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)))
}

fn is_named_like_annotations(path: &Path) -> bool {
    let is_known = |found: &OsStr| {
        ["txt", "textgrid", "csv", "tsv", "ann"].iter().any(|known| found.eq_ignore_ascii_case(known))
    };
    path.extension().is_some_and(is_known)
}

pub(crate) fn format(path: &Path) -> Option<Format> {
    Format::of(&file::signature(path))
}

/// Whether the file is sound or an array, be its format one that is read or not.
pub(crate) fn starts_like_a_clip(path: &Path) -> bool {
    format(path).is_some()
}

/// Whether the file is meant as a clip, however broken it is.
pub(crate) fn is_clip(path: &Path) -> bool {
    is_named_like_a_clip(&path.to_string_lossy()) || starts_like_a_clip(path)
}

/// A name as text. Bytes that are not UTF-8 are spelled out, so that two names never become one.
pub(crate) fn spelled(name: &OsStr) -> String {
    let pieces = name.as_encoded_bytes().utf8_chunks();
    pieces.map(|piece| format!("{}{}", piece.valid(), piece.invalid().escape_ascii())).collect()
}

/// What a folder holds, in an order that does not depend on the file system.
#[derive(Default)]
pub(crate) struct Contents {
    /// Every clip at any depth, named from the folder.
    pub(crate) clips: Vec<InputFile>,
    /// The files that may mark events.
    pub(crate) texts: Vec<PathBuf>,
    /// The names of the folders directly in it, and whether each is UTF-8.
    pub(crate) subfolders: Vec<(String, bool)>,
}

impl Contents {
    /// The files in the folder that holds `path`, judged by their names alone.
    pub(crate) fn beside(path: &Path) -> Self {
        let (home, mut contents) = (path.parent().unwrap_or(path), Self::default());
        let entries = home.join(".").read_dir().into_iter().flatten().flatten();
        for file in BTreeSet::from_iter(entries.map(|entry| entry.file_name())) {
            let (path, name) = (home.join(&file), spelled(&file));
            if is_named_like_a_clip(&name) {
                contents.clips.push(InputFile { path, name });
            } else if is_named_like_annotations(&path) {
                contents.texts.push(path);
            }
        }
        contents
    }

    pub(crate) fn of(root: &Path) -> Result<Self> {
        // Links can lead to one folder by countless ways, so each subfolder of the root enters it once.
        let mut entered = HashSet::new();
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_litter = entry.depth() > 0 && (name.starts_with('.') || LITTER.contains(&&*name));
            if entry.depth() == 1 {
                entered.clear();
            }
            let real_folder = entry.file_type().is_dir().then(|| entry.path().canonicalize().ok()).flatten();
            !is_litter && real_folder.is_none_or(|folder| entered.insert(folder))
        };
        let mut contents = Self::default();
        for found in
            WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted)
        {
            let path = match found {
                Ok(entry) if entry.file_type().is_dir() => {
                    if entry.depth() == 1 {
                        contents
                            .subfolders
                            .push((spelled(entry.file_name()), entry.file_name().to_str().is_some()));
                    }
                    continue;
                }
                Ok(entry) => entry.into_path(),
                // A link back to a folder above holds nothing new.
                Err(failure) if failure.loop_ancestor().is_some() => continue,
                Err(failure) => match failure.path().unwrap_or(root).to_owned() {
                    // A broken link is a missing clip, or nothing.
                    link if link.is_symlink() && !link.exists() => link,
                    path => return Err(Error::io(path, failure.into())),
                },
            };
            let parts: Vec<_> = path.strip_prefix(root).unwrap_or(&path).iter().map(spelled).collect();
            let name = parts.join("/");
            if parts.iter().any(|part| part.starts_with('.')) {
                continue;
            }
            if is_clip(&path) {
                contents.clips.push(InputFile { path, name });
            } else if is_named_like_annotations(&path) {
                contents.texts.push(path);
            }
        }
        Ok(contents)
    }
}
