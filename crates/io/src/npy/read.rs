//! An array's values, read in bulk.

use super::header::{self, Header, Number};
use rayon::prelude::*;
use sonodict_core::{DMatrix, Error, Real, Result, check};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

/// Values converted or transposed at a time, so that they stay in the cache.
const BLOCK_VALUES: usize = 1 << 16;
/// Rows transposed together: a cache line of `f32` for each column.
const BAND: usize = 16;
/// A thread takes about this many values, and of a row-major file enough columns to make each read
/// worth its system call.
const TASK_VALUES: usize = 1 << 18;
const TASK_COLUMNS: usize = 2000;

/// Reads an array of two axes, whose values must all be finite in `T`.
pub fn read<T: Real>(path: impl AsRef<Path>) -> Result<DMatrix<T>> {
    let path = path.as_ref();
    let header = header::header(path)?;
    let Header { rows, columns, column_major, .. } = header;
    let mut values = vec![T::zero(); rows * columns];
    let width = (TASK_VALUES / rows).max(if column_major { 1 } else { TASK_COLUMNS });
    let task = |(index, out): (usize, &mut [T])| {
        let mut source = Source { file: File::open(path)?, header: &header, next: None };
        match column_major {
            true => source.fill(index * width * rows, out)?,
            false => fill_transposed(&mut source, index * width, out)?,
        }
        Ok(out.iter().fold(true, |all, value| all & value.is_finite()))
    };
    let finite =
        values.par_chunks_mut(width * rows).enumerate().map(task).try_reduce(|| true, |a, b| Ok(a & b));
    if !finite.map_err(|cause| Error::io(path, cause))? {
        check::finite(&values, rows).map_err(|error| match error {
            Error::Data { problem, remedy, .. } if header.is_f64() && size_of::<T>() < 8 => {
                Error::file(path, format!("{problem} in single precision"), remedy)
            }
            other => other.in_file(path),
        })?;
    }
    Ok(DMatrix::from_vec(rows, columns, values))
}

/// An open array, read by the index of a value in the file.
struct Source<'a> {
    file: File,
    header: &'a Header,
    next: Option<usize>,
}

impl Source<'_> {
    fn fill<T: Real>(&mut self, first: usize, out: &mut [T]) -> io::Result<()> {
        if self.next.replace(first + out.len()) != Some(first) {
            self.file.seek(SeekFrom::Start(self.header.offset + first as u64 * self.header.width as u64))?;
        }
        decode(&mut self.file, self.header, out)
    }
}

/// Reads columns of a row-major file from `left` on, a tile at a time, so that nothing is held twice.
fn fill_transposed<T: Real>(source: &mut Source, left: usize, out: &mut [T]) -> io::Result<()> {
    let Header { rows, columns, .. } = *source.header;
    let width = out.len() / rows;
    let height = (BLOCK_VALUES / width).max(1).next_multiple_of(BAND).min(rows);
    let mut tile = vec![T::zero(); height * width];
    for top in (0..rows).step_by(height) {
        let tile = &mut tile[..height.min(rows - top) * width];
        // Whole rows follow one another in the file, and take a single read.
        let run = if width == columns { tile.len() } else { width };
        for (line, row) in tile.chunks_mut(run).zip(top..) {
            source.fill(row * columns + left, line)?;
        }
        for (band, first) in tile.chunks(BAND * width).zip((top..).step_by(BAND)) {
            scatter(band, width, &mut out[first..], rows);
        }
    }
    Ok(())
}

/// Copies the rows of `band` to the top of the columns of `out`, which are `stride` apart.
fn scatter<T: Real>(band: &[T], columns: usize, out: &mut [T], stride: usize) {
    let height = band.len() / columns;
    if height == BAND {
        let lines: [&[T]; BAND] = std::array::from_fn(|row| &band[row * columns..][..columns]);
        for (column, target) in (0..columns).zip(out.chunks_mut(stride)) {
            target[..BAND].copy_from_slice(&std::array::from_fn::<T, BAND, _>(|row| lines[row][column]));
        }
    } else {
        for (column, target) in out.chunks_mut(stride).enumerate() {
            for (row, value) in target[..height].iter_mut().enumerate() {
                *value = band[row * columns + column];
            }
        }
    }
}

/// Reads the next `out.len()` values.
fn decode<T: Real>(file: &mut File, header: &Header, out: &mut [T]) -> io::Result<()> {
    if (header.number, header.width, header.big_endian) == (Number::Float, size_of::<T>(), false) {
        return file.read_exact(bytemuck::cast_slice_mut(out));
    }
    let mut bytes = vec![0; out.len().min(BLOCK_VALUES) * header.width];
    for block in out.chunks_mut(BLOCK_VALUES) {
        let bytes = &mut bytes[..block.len() * header.width];
        file.read_exact(bytes)?;
        if header.big_endian {
            bytes.chunks_exact_mut(header.width).for_each(<[u8]>::reverse);
        }
        match (header.number, header.width) {
            (Number::Float, 2) => convert(bytes, block, |raw| half(u16::from_le_bytes(raw)).into()),
            (Number::Float, 4) => convert(bytes, block, |raw| f32::from_le_bytes(raw).into()),
            (Number::Float, _) => convert(bytes, block, f64::from_le_bytes),
            (Number::Signed, 1) => convert(bytes, block, |raw| i8::from_le_bytes(raw).into()),
            (Number::Signed, 2) => convert(bytes, block, |raw| i16::from_le_bytes(raw).into()),
            (Number::Signed, 4) => convert(bytes, block, |raw| i32::from_le_bytes(raw).into()),
            (Number::Signed, _) => convert(bytes, block, |raw| i64::from_le_bytes(raw) as f64),
            (Number::Unsigned, 1) => convert(bytes, block, |raw| u8::from_le_bytes(raw).into()),
            (Number::Unsigned, 2) => convert(bytes, block, |raw| u16::from_le_bytes(raw).into()),
            (Number::Unsigned, 4) => convert(bytes, block, |raw| u32::from_le_bytes(raw).into()),
            (Number::Unsigned, _) => convert(bytes, block, |raw| u64::from_le_bytes(raw) as f64),
        }
    }
    Ok(())
}

fn convert<T: Real, const WIDTH: usize>(bytes: &[u8], out: &mut [T], value: impl Fn([u8; WIDTH]) -> f64) {
    for (target, &raw) in out.iter_mut().zip(bytes.as_chunks().0) {
        *target = T::of(value(raw));
    }
}

/// The value of an IEEE half-precision number.
#[inline]
fn half(bits: u16) -> f32 {
    let (exponent, fraction) = (u32::from(bits >> 10 & 31), u32::from(bits & 1023));
    let magnitude = match exponent {
        0 => fraction as f32 / (1 << 24) as f32,
        31 => f32::from_bits(255 << 23 | fraction << 13),
        _ => f32::from_bits((exponent + 127 - 15) << 23 | fraction << 13),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}
