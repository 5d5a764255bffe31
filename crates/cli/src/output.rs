//! Results, to standard output and to files.

use crate::progress;
use sonodict::io::Outputs;
use sonodict::{Error, Result};
use std::io::{ErrorKind, Write};
use std::path::Path;

/// Whether the reader still reads. One that has gone, such as `head`, is no failure.
fn still_read(written: Result<()>) -> Result<bool> {
    match written {
        Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::BrokenPipe => Ok(false),
        other => other.map(|()| true),
    }
}

/// Writes to standard output, and gives whether anyone still reads it.
pub fn offer(text: impl AsRef<[u8]>) -> Result<bool> {
    let mut out = std::io::stdout();
    let written = progress::suspend(|| out.write_all(text.as_ref()).and_then(|()| out.flush()));
    still_read(written.map_err(|cause| Error::io("standard output", cause)))
}

/// Writes to standard output. If its reader has gone the command goes on, so that it hides no failure.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    offer(text).map(drop)
}

/// Writes one of `outputs`, which may be a pipe.
pub fn write(outputs: &Outputs, path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    still_read(outputs.write(path, content)).map(drop)
}

/// Writes one of `outputs` by a function that takes the path to write to.
pub fn write_with(outputs: &Outputs, path: &Path, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    still_read(outputs.write_with(path, write)).map(drop)
}

pub fn write_json(outputs: &Outputs, path: &Path, value: &serde_json::Value) -> Result<()> {
    write(outputs, path, format!("{value:#}\n"))
}
