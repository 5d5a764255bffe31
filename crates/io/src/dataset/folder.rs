//! Finding the clips in a folder, among whatever else lies there.

use super::{InputFile, Listing, events};
use crate::file;
use crate::signature::Format;
use sonodict_core::{Error, Result};
use std::collections::HashSet;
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

pub(super) fn is_named_like_a_clip(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)))
}

pub(super) fn is_named_like_annotations(path: &Path) -> bool {
    let is_known = |found: &OsStr| {
        ["txt", "textgrid", "csv", "tsv", "ann"].iter().any(|known| found.eq_ignore_ascii_case(known))
    };
    path.extension().is_some_and(is_known)
}

fn format(path: &Path) -> Option<Format> {
    Format::of(&file::signature(path))
}

/// Whether the file is sound or an array, be its format one that is read or not.
pub(super) fn starts_like_a_clip(path: &Path) -> bool {
    format(path).is_some()
}

/// A name as text. Bytes that are not UTF-8 are spelled out, so that two names never become one.
pub(super) fn spelled(name: &OsStr) -> String {
    let pieces = name.as_encoded_bytes().utf8_chunks();
    pieces.map(|piece| format!("{}{}", piece.valid(), piece.invalid().escape_ascii())).collect()
}

/// What a folder holds, in an order that does not depend on the file system.
#[derive(Default)]
pub(super) struct Contents {
    /// Every clip at any depth, named from the folder.
    pub(super) clips: Vec<InputFile>,
    /// The files that may mark events.
    pub(super) texts: Vec<PathBuf>,
    /// The names of the folders directly in it, and whether each is UTF-8.
    subfolders: Vec<(String, bool)>,
}

impl Contents {
    pub(super) fn of(root: &Path) -> Result<Self> {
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
            if is_named_like_a_clip(&name) || starts_like_a_clip(&path) {
                contents.clips.push(InputFile { path, name });
            } else if is_named_like_annotations(&path) {
                contents.texts.push(path);
            }
        }
        Ok(contents)
    }
}

/// The clips labelled by the subfolder of `root` that holds them, and the number that are in none. All that
/// is left out gets a warning.
pub(super) fn classes(root: &Path, warnings: &mut Vec<String>) -> Result<(Vec<Listing>, usize)> {
    let Contents { clips, texts, subfolders } = Contents::of(root)?;
    let annotated = events::annotated(&clips, &texts);
    let (mut listings, mut unsupported, mut loose) = (Vec::new(), Vec::new(), 0);
    for InputFile { path, name } in clips {
        let Some(label) = name.split_once('/').map(|(label, _)| label.to_owned()) else {
            loose += 1;
            continue;
        };
        match (!is_named_like_a_clip(&name)).then(|| format(&path)).flatten() {
            Some(Format::Unsupported(format)) => unsupported.push(format!("`{name}` ({format})")),
            _ => listings.push(Listing { path, name, label, ..Listing::default() }),
        }
    }
    let unsupported = unsupported.first().map(|first| match unsupported.len() {
        1 => format!("{first} is in an unsupported format"),
        count => format!("{count} files, such as {first}, are in unsupported formats"),
    });
    if listings.is_empty() {
        let remedy =
            "put each class's clips in a subfolder, or give a manifest with the columns `path,label`";
        return Err(match unsupported {
            Some(problem) => Error::file(root, problem, "convert the clips to WAV or FLAC"),
            None => Error::file(root, "none of its subfolders holds audio or .npy files", remedy),
        });
    }

    let mut warn = |text: String| warnings.push(format!("{}: {text}", root.display()));
    if annotated > 0 {
        warn(format!(
            "{annotated} annotation files are ignored, since subfolders are classes; ask for events to use them"
        ));
    }
    if loose > 0 {
        warn(format!("{loose} clips are in no class folder, and are left out"));
    }
    if let Some(problem) = unsupported {
        warn(format!("{problem}, and left out; convert such files to WAV or FLAC"));
    }
    let labels: HashSet<&String> = listings.iter().map(|listing| &listing.label).collect();
    for (name, is_text) in &subfolders {
        if !labels.contains(name) {
            warn(format!("the folder `{name}` holds no clip that can be read, and is not a class"));
        } else if !is_text {
            warn(format!("the name of the folder `{name}` is not UTF-8, so its label spells the bytes out"));
        }
    }
    Ok((listings, loose))
}
