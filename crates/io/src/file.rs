//! Opening input files, and reading no more than they hold.

use sonodict_core::{Error, Result};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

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
    open(path).ok().and_then(|(file, _)| read_up_to(file, 12).ok()).unwrap_or_default()
}

/// The BLAKE3 hash of a file's bytes.
pub fn content_hash(path: &Path) -> Result<[u8; 32]> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(open(path)?.0).map_err(|cause| Error::io(path, cause))?;
    Ok(hasher.finalize().into())
}
