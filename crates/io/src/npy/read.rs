//! An array's values, read in bulk.

use super::header::{self, Header, Number};
use sonodict_core::{DMatrix, Error, Real, Result, check};
use std::io::{self, Read};
use std::path::Path;

/// Values converted or transposed at a time, so that they stay in the cache.
const BLOCK_VALUES: usize = 1 << 16;
/// Rows transposed together: a cache line of `f32` for each column.
const BAND: usize = 16;

/// Reads an array of two axes, whose values must all be finite in `T`.
pub fn read<T: Real>(path: impl AsRef<Path>) -> Result<DMatrix<T>> {
    let path = path.as_ref();
    let (header, mut file) = header::open(path)?;
    let mut values = vec![T::zero(); header.rows * header.columns];
    let outcome = match header.column_major {
        true => fill(&mut file, &header, &mut values),
        false => fill_transposed(&mut file, &header, &mut values),
    };
    outcome.map_err(|cause| Error::io(path, cause))?;
    check::finite(&values, header.rows).map_err(|error| match error {
        Error::Data { problem, remedy, .. } if header.is_f64() && size_of::<T>() < 8 => {
            Error::file(path, format!("{problem} in single precision"), remedy)
        }
        other => other.in_file(path),
    })?;
    Ok(DMatrix::from_vec(header.rows, header.columns, values))
}

/// Reads a row-major file a stripe of rows at a time, so that the array is never held twice.
fn fill_transposed<T: Real>(file: &mut impl Read, header: &Header, out: &mut [T]) -> io::Result<()> {
    let Header { rows, columns, .. } = *header;
    let height = (BLOCK_VALUES / columns).max(1).next_multiple_of(BAND).min(rows);
    let mut stripe = vec![T::zero(); height * columns];
    for top in (0..rows).step_by(height) {
        let stripe = &mut stripe[..height.min(rows - top) * columns];
        fill(file, header, stripe)?;
        for (band, first) in stripe.chunks(BAND * columns).zip((top..).step_by(BAND)) {
            scatter(band, columns, &mut out[first..], rows);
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
fn fill<T: Real>(file: &mut impl Read, header: &Header, out: &mut [T]) -> io::Result<()> {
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
