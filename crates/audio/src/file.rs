//! Opening input files, and reading no more than they hold.

use sonodict_core::{Error, Result};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Opens a regular file that is not empty, and gives its length in bytes.
pub fn open(path: &Path) -> Result<(File, u64)> {
    // Opening a pipe that has no writer would wait for ever, so the kind of file is checked first.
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

/// The next `count` bytes, or as many as there are. A count from a damaged header allocates nothing.
pub fn read_up_to(reader: impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count.min(1 << 16) as usize);
    reader.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The bytes that tell a file's format. A file that cannot be read has none.
pub fn signature(path: &Path) -> Vec<u8> {
    open(path).ok().and_then(|(file, _)| read_up_to(file, SIGNATURE_BYTES).ok()).unwrap_or_default()
}

pub(crate) const SIGNATURE_BYTES: u64 = 12;
