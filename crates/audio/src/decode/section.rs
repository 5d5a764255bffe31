//! Reading a stretch of a file as if it were all of it.

use super::errors::failed;
use crate::file::read_up_to;
use sonodict_core::Result;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;
use symphonia::core::io::MediaSource;

/// Some of a file's bytes. Each copy has a position of its own.
#[derive(Clone)]
pub(super) struct Section {
    file: Arc<File>,
    start: u64,
    length: u64,
    position: u64,
    /// What is read in place of the first bytes.
    patch: Vec<u8>,
}

impl Section {
    pub(super) fn whole(file: Arc<File>, length: u64) -> Self {
        Self { file, start: 0, length, position: 0, patch: Vec::new() }
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    /// As many of `bytes` as there are.
    pub(super) fn slice(&self, bytes: Range<u64>) -> Self {
        let end = bytes.end.min(self.length);
        let start = bytes.start.min(end);
        Self { start: self.start + start, ..Self::whole(self.file.clone(), end - start) }
    }

    pub(super) fn patched(self, patch: Vec<u8>) -> Self {
        Self { patch, ..self }
    }

    /// The `count` bytes at `position`, or as many as there are.
    pub(super) fn bytes_at(&self, position: u64, count: u64) -> Result<Vec<u8>> {
        read_up_to(self.slice(position..u64::MAX), count).map_err(failed)
    }

    pub(super) fn array_at<const COUNT: usize>(&self, position: u64) -> Option<[u8; COUNT]> {
        self.bytes_at(position, COUNT as u64).ok()?.try_into().ok()
    }
}

impl Read for Section {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        let count = if wanted == 0 {
            0
        } else if self.position < self.patch.len() as u64 {
            (&self.patch[self.position as usize..]).read(&mut buffer[..wanted])?
        } else {
            self.file.seek(SeekFrom::Start(self.start + self.position))?;
            self.file.read(&mut buffer[..wanted])?
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Section {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for Section {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}

/// A buffer that slides over a section, for walking from header to header.
pub(super) struct Scanner<'a> {
    section: &'a Section,
    buffer: Vec<u8>,
    start: u64,
}

impl<'a> Scanner<'a> {
    const BUFFER_BYTES: u64 = 1 << 17;

    pub(super) fn new(section: &'a Section) -> Self {
        Self { section, buffer: Vec::new(), start: 0 }
    }

    pub(super) fn length(&self) -> u64 {
        self.section.length
    }

    /// The bytes from `position` on: at least `count`, unless the section ends first.
    pub(super) fn peek(&mut self, position: u64, count: u64) -> Result<&[u8]> {
        let position = position.min(self.length());
        let end = self.length().min(position + count);
        if position < self.start || end > self.start + self.buffer.len() as u64 {
            let mut next = self.section.slice(position..position + count.max(Self::BUFFER_BYTES));
            self.buffer.resize(next.length as usize, 0);
            next.read_exact(&mut self.buffer).map_err(failed)?;
            self.start = position;
        }
        Ok(&self.buffer[(position - self.start) as usize..])
    }

    /// Where `mark` next begins, from `position` on.
    pub(super) fn find(&mut self, mut position: u64, mark: &[u8]) -> Result<Option<u64>> {
        loop {
            let bytes = self.peek(position, mark.len() as u64)?;
            if bytes.len() < mark.len() {
                return Ok(None);
            }
            match memchr::memmem::find(bytes, mark) {
                Some(offset) => return Ok(Some(position + offset as u64)),
                None => position += (bytes.len() + 1 - mark.len()) as u64,
            }
        }
    }
}
