//! Results, to standard output and to files.

use crate::progress;
use sonodict::io::write_atomically;
use sonodict::{Error, Result};
use std::io::Write;
use std::path::Path;

/// Writes to standard output. A closed pipe gives an error that `main` takes quietly.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut out = std::io::stdout();
    let written = progress::suspend(|| out.write_all(text.as_ref()).and_then(|()| out.flush()));
    written.map_err(|cause| Error::io("standard output", cause))
}

/// Writes a whole file, or leaves what was there.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    write_atomically(path, |file| file.write_all(content.as_ref()))
}

pub fn write_json(path: &Path, value: &serde_json::Value) -> Result<()> {
    write(path, format!("{value:#}\n"))
}

/// Fails now, and not after a long run, if `path` could not be written.
pub fn check_writable(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Err(Error::io(path, std::io::ErrorKind::IsADirectory.into()));
    }
    if path.exists() && !path.is_file() {
        // Opening and closing a pipe would tell its reader that nothing is coming.
        return Ok(());
    }
    match write_atomically(path, |_| Err(std::io::ErrorKind::Interrupted.into())) {
        Err(Error::Io { cause, .. }) if cause.kind() == std::io::ErrorKind::Interrupted => Ok(()),
        other => other,
    }
}
