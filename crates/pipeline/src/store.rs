//! Clips kept for rereading: in memory while they are few, and in a temporary file after that.

use sonodict_core::{Axes, Clips, DMatrix, Error, Real, Result, Source, check};
use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

/// A growing list of clips, which goes on in a temporary file when its memory is full.
pub struct Store<T> {
    /// The first clips: all of them, until `memory_bytes` is reached.
    head: Option<Clips<T>>,
    tail: Option<Mutex<File>>,
    /// The byte at which each clip of the tail starts, then the tail's size.
    offsets: Vec<u64>,
    lengths: Vec<usize>,
    memory_bytes: usize,
    expected: usize,
}

#[cfg(feature = "spill")]
use tempfile::tempfile;

#[cfg(not(feature = "spill"))]
fn tempfile() -> std::io::Result<File> {
    Err(std::io::ErrorKind::Unsupported.into())
}

fn scratch_error(cause: std::io::Error) -> Error {
    Error::io(std::env::temp_dir(), cause)
}

impl<T: Real> Store<T> {
    /// An empty store that holds up to `memory_bytes` in memory.
    pub fn new(memory_bytes: usize) -> Self {
        let memory_bytes = if cfg!(feature = "spill") { memory_bytes } else { usize::MAX };
        Self { head: None, tail: None, offsets: vec![0], lengths: Vec::new(), memory_bytes, expected: 0 }
    }

    /// Says how many clips will come, which saves moving the first ones.
    #[must_use]
    pub fn expecting(self, expected: usize) -> Self {
        Self { expected, ..self }
    }

    /// Adds clips at the end.
    pub fn push(&mut self, clips: Clips<T>) -> Result<()> {
        let fits = self.tail.is_none()
            && self.bytes_in_memory() + size_of_val(clips.as_slice()) <= self.memory_bytes;
        let lengths: Vec<usize> = clips.lengths().collect();
        match &mut self.head {
            None => self.head.insert(clips).reserve_for(self.expected, self.memory_bytes),
            Some(head) if fits => head.append(&clips)?,
            Some(head) => {
                check::rows(clips.rows(), head.rows())?;
                let file = match &mut self.tail {
                    Some(file) => file,
                    none => none.insert(Mutex::new(tempfile().map_err(scratch_error)?)),
                };
                let file = file.get_mut().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::End(0)).map_err(scratch_error)?;
                file.write_all(bytemuck::cast_slice(clips.as_slice())).map_err(scratch_error)?;
                for clip in 0..clips.len() {
                    self.offsets.push(
                        self.offsets[self.offsets.len() - 1] + size_of_val(clips.clip_slice(clip)) as u64,
                    );
                }
            }
        }
        self.lengths.extend(lengths);
        Ok(())
    }

    pub(crate) fn bytes_in_memory(&self) -> usize {
        self.head.as_ref().map_or(0, |head| size_of_val(head.as_slice()))
    }

    /// The number of frames in each clip.
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    /// The rows and axes that all clips share.
    pub fn grid(&self) -> Result<(usize, &Axes)> {
        self.head().map(|head| (head.rows(), head.axes()))
    }

    fn head(&self) -> Result<&Clips<T>> {
        self.head.as_ref().ok_or_else(|| Error::data("there are no clips", "give at least one"))
    }
}

impl<T: Real> Source<T> for Store<T> {
    fn len(&self) -> usize {
        self.lengths.len()
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        let head = self.head()?;
        let in_tail = |&index: &usize| index >= head.len();
        let known = indices.iter().all(|&index| index < self.len());
        let Some(tail) = self.tail.as_ref().filter(|_| known && indices.iter().any(in_tail)) else {
            return head.read(indices);
        };
        let lengths = indices.iter().map(|&index| self.lengths[index]);
        check::size(head.rows(), lengths.clone().sum())?;
        let mut matrix = DMatrix::zeros(head.rows(), lengths.clone().sum());
        let mut file = tail.lock().unwrap_or_else(PoisonError::into_inner);
        let mut rest = matrix.as_mut_slice();
        for &index in indices {
            let (clip, after) = rest.split_at_mut(self.lengths[index] * head.rows());
            if in_tail(&index) {
                file.seek(SeekFrom::Start(self.offsets[index - head.len()])).map_err(scratch_error)?;
                file.read_exact(bytemuck::cast_slice_mut(clip)).map_err(scratch_error)?;
            } else {
                clip.copy_from_slice(head.clip_slice(index));
            }
            rest = after;
        }
        drop(file);
        Clips::new(matrix, lengths, head.axes().clone()).map(Cow::Owned)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clips_past_the_memory_limit_read_back_unchanged() {
        let sample = sonodict_core::conformance::sample::<f32>(5, 9, 2);
        let mut store = Store::new(1000);
        for batch in [&[0, 1][..], &[2, 3, 4], &[5], &[6, 7, 8]] {
            store.push(sample.clips().select(batch).unwrap()).unwrap();
        }
        assert!(store.bytes_in_memory() <= 1000);
        for wanted in [&[8, 0, 3, 3][..], &[1], &[2]] {
            assert_eq!(store.read(wanted).unwrap(), sample.read(wanted).unwrap());
        }
        assert!(store.read(&[9]).is_err());
    }
}
