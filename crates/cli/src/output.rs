//! Results, to standard output and to files.

use crate::progress;
use sonodict::io::{Outputs, write_atomically};
use sonodict::{Error, Result};
use std::fs::File;
use std::io::{ErrorKind, Seek, Write};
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

/// A long table that waits in a file without a name, which a kill does not leave behind.
pub struct Spool(File);

impl Spool {
    pub fn new(header: &str) -> Result<Self> {
        let mut spool = Self(tempfile::tempfile().map_err(no_room)?);
        spool.add(header).map(|()| spool)
    }

    pub fn add(&mut self, rows: &str) -> Result<()> {
        self.0.write_all(rows.as_bytes()).map_err(no_room)
    }

    pub fn write(mut self, outputs: &Outputs, path: &Path) -> Result<()> {
        write_with(outputs, path, |draft| {
            write_atomically(draft, |out| {
                self.0.rewind().and_then(|()| std::io::copy(&mut self.0, out)).map(drop)
            })
        })
    }
}

fn no_room(cause: std::io::Error) -> Error {
    Error::io(std::env::temp_dir(), cause)
}
