//! Writing matrices as they lie in memory.

use super::header::MAGIC;
use crate::atomic::{PendingFile, write_atomically};
use sonodict_core::{CowMatrix, DMatrixView, Error, Real, Result, check};
use std::io::{self, Seek, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

/// Room for any shape, so that the header can be filled in last.
const HEADER_BYTES: usize = 128;

/// Writes a matrix, whole or not at all.
pub fn write<T: Real>(path: impl AsRef<Path>, matrix: DMatrixView<'_, T>) -> Result<()> {
    write_atomically(path, |out| {
        out.write_all(&header::<T>(matrix.shape(), "True"))?;
        write_columns(out, matrix)
    })
}

/// Writes an array whose number of columns is not known in advance. The file appears on
/// [`finish`](Self::finish); if the writer is dropped before, nothing does.
///
/// ```
/// # use sonodict_core::DMatrix;
/// # use sonodict_io::npy;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("long.npy");
/// let mut writer = npy::ColumnWriter::<f32>::create(&path, 4)?;
/// writer.append(DMatrix::zeros(4, 10).as_view())?;
/// writer.append_slice(&[1.0; 8])?;
/// writer.finish()?;
/// assert_eq!(npy::header(&path)?.columns, 12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct ColumnWriter<T = f32> {
    /// Gone after a failed write, so that an array with a hole cannot be finished.
    file: Option<PendingFile>,
    path: PathBuf,
    rows: usize,
    columns: usize,
    precision: PhantomData<T>,
}

impl<T: Real> ColumnWriter<T> {
    /// Starts an array of `rows` rows.
    pub fn create(path: impl AsRef<Path>, rows: usize) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let file = PendingFile::create(&path).map_err(|cause| Error::io(&path, cause))?;
        let mut writer = Self { file: Some(file), path, rows, columns: 0, precision: PhantomData };
        writer.attempt(|file| file.writer.write_all(&[0; HEADER_BYTES]))?;
        Ok(writer)
    }

    /// Adds columns on the right.
    pub fn append(&mut self, columns: DMatrixView<'_, T>) -> Result<()> {
        check::rows(columns.nrows(), self.rows)?;
        self.columns += columns.ncols();
        self.attempt(|file| write_columns(&mut file.writer, columns))
    }

    /// Adds whole columns that lie one after another in `values`.
    pub fn append_slice(&mut self, values: &[T]) -> Result<()> {
        let columns = values.len().checked_div(self.rows).unwrap_or(0);
        if columns * self.rows != values.len() {
            let problem = format!("{} values do not fill columns of {} rows", values.len(), self.rows);
            return Err(Error::shape(problem, "append whole columns"));
        }
        self.columns += columns;
        self.attempt(|file| file.writer.write_all(bytemuck::cast_slice(values)))
    }

    /// Completes the file.
    pub fn finish(self) -> Result<()> {
        let header = header::<T>((self.rows, self.columns), "True");
        self.commit(&header)
    }

    /// Completes the file such that each appended column is a row of the array.
    pub fn finish_transposed(self) -> Result<()> {
        let header = header::<T>((self.columns, self.rows), "False");
        self.commit(&header)
    }

    fn commit(mut self, header: &[u8]) -> Result<()> {
        self.attempt(|file| file.writer.rewind().and_then(|()| file.writer.write_all(header)))?;
        self.file.map_or(Ok(()), PendingFile::commit).map_err(|cause| Error::io(&self.path, cause))
    }

    fn attempt(&mut self, write: impl FnOnce(&mut PendingFile) -> io::Result<()>) -> Result<()> {
        let outcome = self.file.as_mut().map_or(Err(io::Error::other("an earlier write failed")), write);
        outcome.map_err(|cause| {
            self.file = None;
            Error::io(&self.path, cause)
        })
    }
}

fn header<T>((rows, columns): (usize, usize), fortran_order: &str) -> Vec<u8> {
    let kind = format!("<f{}", size_of::<T>());
    let text =
        format!("{{'descr': '{kind}', 'fortran_order': {fortran_order}, 'shape': ({rows}, {columns}), }}");
    let mut bytes = [MAGIC, &[1, 0, HEADER_BYTES as u8 - 10, 0], text.as_bytes()].concat();
    bytes.resize(HEADER_BYTES - 1, b' ');
    bytes.push(b'\n');
    bytes
}

fn write_columns<T: Real>(out: &mut dyn Write, matrix: DMatrixView<'_, T>) -> io::Result<()> {
    out.write_all(bytemuck::cast_slice(CowMatrix::from(matrix).as_slice()))
}
