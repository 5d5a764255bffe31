//! Opening input files, and reading no more than they hold.

use crate::signature::LONGEST_MARK;
use encoding_rs_io::DecodeReaderBytesBuilder;
use sonodict_core::{Error, Result};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Room for a manifest of some ten million clips.
const LONGEST_TEXT: u64 = 1 << 30;

/// Opens a regular file that is not empty, and gives its length.
pub(crate) fn open(path: &Path) -> Result<(File, u64)> {
    // Looking first matters: opening a pipe that has no writer would wait for ever.
    let metadata = path.metadata().map_err(|cause| Error::io(path, cause))?;
    if metadata.is_dir() {
        return Err(Error::io(path, io::ErrorKind::IsADirectory.into()));
    }
    if !metadata.is_file() {
        return Err(Error::file(path, "it is a pipe or a device", "save its content to a file first"));
    }
    if metadata.len() == 0 {
        return Err(Error::file(path, "the file is empty", "copy or download it again"));
    }
    Ok((File::open(path).map_err(|cause| Error::io(path, cause))?, metadata.len()))
}

/// The next `count` bytes, or as many as there are.
pub(crate) fn read_up_to(reader: impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count.min(1 << 16) as usize);
    reader.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The bytes that tell a file's format. A file that cannot be read has none.
pub(crate) fn signature(path: &Path) -> Vec<u8> {
    open(path).ok().and_then(|(file, _)| read_up_to(file, LONGEST_MARK).ok()).unwrap_or_default()
}

/// The BLAKE3 hash of a file's bytes.
pub fn content_hash(path: &Path) -> Result<[u8; 32]> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(open(path)?.0).map_err(|cause| Error::io(path, cause))?;
    Ok(hasher.finalize().into())
}

/// The text of a manifest or recipe file, in UTF-8 or, behind a byte order mark, UTF-16.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let (source, length) = open(path)?;
    if length > LONGEST_TEXT {
        let problem = format!("a text of {length} bytes is over the limit of {LONGEST_TEXT}");
        return Err(Error::file(path, problem, "check that it is the right file"));
    }
    let text =
        io::read_to_string(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source));
    text.map_err(|cause| match cause.kind() {
        io::ErrorKind::InvalidData => Error::file(
            path,
            "it is not text in UTF-8 or UTF-16",
            "save it as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")",
        ),
        _ => Error::io(path, cause),
    })
}
