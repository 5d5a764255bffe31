//! Finding the clips in a folder, among whatever else lies there.

use super::{InputFile, Listing};
use crate::{file, npy};
use sonodict_core::{Error, Result};
use std::path::Path;
use walkdir::{DirEntry, WalkDir};

/// A file with one of these is meant as a clip, so it is reported if it is broken, not passed over.
const EXTENSIONS: [&str; 21] = [
    "aac", "aif", "aifc", "aiff", "bwf", "caf", "flac", "m4a", "mka", "mp2", "mp3", "mp4", "npy", "oga",
    "ogg", "opus", "rf64", "w64", "wav", "wave", "webm",
];
/// What archivers and file servers add, besides hidden files.
const LITTER: [&str; 3] = ["__MACOSX", "@eaDir", "$RECYCLE.BIN"];

pub(super) fn is_named_like_a_clip(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)))
}

pub(super) fn starts_like_a_clip(path: &Path) -> bool {
    let start = file::signature(path);
    let has = |offset: usize, marks: &[&[u8]]| {
        marks.iter().any(|mark| start.get(offset..).is_some_and(|rest| rest.starts_with(mark)))
    };
    has(0, &[npy::MAGIC, b"caff\0", b"fLaC", b"OggS\0", b"ID3\x02", b"ID3\x03", b"ID3\x04"])
        || (has(0, &[b"RIFF", b"RF64", b"BW64", b"FORM"]) && has(8, &[b"WAVE", b"AIFF", b"AIFC"]))
        || has(4, &[b"ftypM4A", b"ftypM4B", b"ftypmp4", b"ftypiso", b"ftyp3gp"])
        // The first frame of MP3 or AAC. UTF-16 text starts with FF FE, which is not among these.
        || matches!(start[..], [0xFF, 0xFB | 0xFA | 0xF3 | 0xF2 | 0xE3 | 0xE2 | 0xF1 | 0xF9, ..])
}

/// Every clip below `root`, named from there, in an order that does not depend on the file system.
pub(super) fn clips(root: &Path) -> Result<Vec<InputFile>> {
    let is_litter = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0 && (name.starts_with('.') || LITTER.contains(&&*name))
    };
    let mut clips = Vec::new();
    for found in WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| !is_litter(entry))
    {
        let path = match found {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry.into_path(),
            // A link back to a folder above holds nothing new.
            Err(failure) if failure.loop_ancestor().is_some() => continue,
            Err(failure) => match failure.path().unwrap_or(root).to_owned() {
                // A broken link is a missing clip, or nothing.
                link if link.is_symlink() && !link.exists() => link,
                path => return Err(Error::io(path, failure.into())),
            },
        };
        let parts: Vec<_> =
            path.strip_prefix(root).unwrap_or(&path).iter().map(|part| part.to_string_lossy()).collect();
        let name = parts.join("/");
        if !parts.iter().any(|part| part.starts_with('.'))
            && (is_named_like_a_clip(&name) || starts_like_a_clip(&path))
        {
            clips.push(InputFile { path, name });
        }
    }
    Ok(clips)
}

/// The clips labelled by the subfolder of `root` that holds them, and the number that are in none.
pub(super) fn classes(root: &Path) -> Result<(Vec<Listing>, usize)> {
    let clips = clips(root)?;
    let found = clips.len();
    let labelled = clips.into_iter().filter_map(|InputFile { path, name }| {
        let label = name.split_once('/')?.0.to_owned();
        Some(Listing { path, name, label, ..Listing::default() })
    });
    let listings: Vec<Listing> = labelled.collect();
    if listings.is_empty() {
        let remedy =
            "put each class's clips in a subfolder, or give a manifest with the columns `path,label`";
        return Err(Error::file(root, "none of its subfolders holds audio or .npy files", remedy));
    }
    let loose = found - listings.len();
    Ok((listings, loose))
}
