//! Results, to standard output and to files.

use crate::progress;
use sonodict::io::write_atomically;
use sonodict::{Error, Result};
use std::io::{ErrorKind, Write};
use std::path::Path;

/// A reader that has gone, such as `head`, is no failure. The command goes on, so that it hides none either.
pub fn unless_closed(written: Result<()>) -> Result<()> {
    match written {
        Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Writes to standard output.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut out = std::io::stdout();
    let written = progress::suspend(|| out.write_all(text.as_ref()).and_then(|()| out.flush()));
    unless_closed(written.map_err(|cause| Error::io("standard output", cause)))
}

/// Writes a whole file, or leaves what was there.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    unless_closed(write_atomically(path, |file| file.write_all(content.as_ref())))
}

pub fn write_json(path: &Path, value: &serde_json::Value) -> Result<()> {
    write(path, format!("{value:#}\n"))
}
