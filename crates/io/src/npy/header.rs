//! What an array's header says, checked against the limits and against the file's length.

use super::MAGIC;
use crate::file;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use sonodict_core::{Error, Result, limits};
use std::fmt::Display;

use std::path::Path;

/// NumPy's own reader has this limit.
const LONGEST_HEADER: u64 = 10_000;
/// A header of numbers has two brackets, and the parser's time grows exponentially with their nesting.
const MOST_BRACKETS: usize = 6;

/// The shape and precision of an array, known without reading its values.
///
/// ```no_run
/// let header = sonodict_io::npy::header("v.npy")?;
/// println!("{} x {}, double: {}", header.rows, header.columns, header.is_f64());
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The length of the first axis.
    pub rows: usize,
    /// The length of the second axis.
    pub columns: usize,
    pub(super) number: Number,
    /// Bytes in a value.
    pub(super) width: usize,
    pub(super) big_endian: bool,
    pub(super) column_major: bool,
    /// The bytes before the first value.
    pub(super) offset: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Number {
    Float,
    Signed,
    Unsigned,
}

impl Header {
    /// Whether the values are double-precision floats.
    pub fn is_f64(&self) -> bool {
        (self.number, self.width) == (Number::Float, 8)
    }
}

/// Whether the file starts as a `.npy` file does, whatever its name.
pub fn is_npy(path: impl AsRef<Path>) -> bool {
    file::signature(path.as_ref()).starts_with(MAGIC)
}

/// The header of an array that [`read`](super::read()) accepts, provided that its values are finite.
pub fn header(path: impl AsRef<Path>) -> Result<Header> {
    let path = path.as_ref();
    let (source, length) = file::open(path)?;
    let start = file::read_up_to(source, LONGEST_HEADER).map_err(|cause| Error::io(path, cause))?;
    parse(&start, length).map_err(|error| error.in_file(path))
}

fn parse(start: &[u8], file_length: u64) -> Result<Header> {
    let bytes = header_bytes(start)?;
    if bytes.iter().skip(10).filter(|byte| b"([{".contains(byte)).count() > MOST_BRACKETS {
        return Err(not_numbers("records"));
    }
    // The parser multiplies the axes unchecked.
    let parsed = std::panic::catch_unwind(|| NpyHeader::from_reader(bytes));
    let Ok(Ok(parsed)) = parsed else { return Err(damaged("its header cannot be read")) };
    let (rows, columns) = matrix_shape(parsed.shape())?;
    let DType::Plain(kind) = parsed.dtype() else { return Err(not_numbers("records")) };
    let (number, width) = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, width @ (2 | 4 | 8)) => (Number::Float, width),
        (TypeChar::Int, width @ (1 | 2 | 4 | 8)) => (Number::Signed, width),
        (TypeChar::Uint | TypeChar::Bool, width @ (1 | 2 | 4 | 8)) => (Number::Unsigned, width),
        (TypeChar::Complex, _) => {
            return Err(Error::data(
                "the array holds complex values",
                "save their magnitudes, `numpy.abs(x)`",
            ));
        }
        _ => return Err(not_numbers(format!("values of type `{kind}`"))),
    };
    let (offset, needed) = (bytes.len() as u64, rows * columns * width);
    let held = file_length.saturating_sub(offset);
    if held < needed {
        return Err(damaged(format!(
            "it is cut short, with {held} of the {needed} bytes that its header claims"
        )));
    }
    Ok(Header {
        rows: rows as usize,
        columns: columns as usize,
        number,
        width: width as usize,
        big_endian: kind.endianness() == Endianness::Big,
        column_major: parsed.order() == Order::Fortran,
        offset,
    })
}

/// The parser allocates whatever length a header claims, so the claim is checked first.
fn header_bytes(start: &[u8]) -> Result<&[u8]> {
    let length = match start.strip_prefix(MAGIC) {
        Some(&[1, _, a, b, ..]) => 10 + u64::from(u16::from_le_bytes([a, b])),
        Some(&[_, _, a, b, c, d, ..]) => 12 + u64::from(u32::from_le_bytes([a, b, c, d])),
        Some(_) => LONGEST_HEADER,
        None if start.starts_with(b"PK") => {
            return Err(Error::data("it is an archive, such as .npz", "save one array with `numpy.save`"));
        }
        None => return Err(Error::data("it is not a .npy array", "save it with `numpy.save`")),
    };
    let bytes = usize::try_from(length).ok().and_then(|length| start.get(..length));
    bytes.ok_or_else(|| damaged("its header is cut short or too long"))
}

fn matrix_shape(shape: &[u64]) -> Result<(u64, u64)> {
    let &[rows, columns] = shape else {
        let problem = format!("the array has the shape {shape:?}, but it must have 2 axes");
        return Err(Error::data(problem, "save one matrix of bands x frames"));
    };
    match rows.checked_mul(columns) {
        Some(0) => Err(Error::data(
            format!("the array of {rows} x {columns} is empty"),
            "save at least one row and one column",
        )),
        Some(..=limits::ARRAY_VALUES) => Ok((rows, columns)),
        _ => Err(Error::data(
            format!("an array of {rows} x {columns} is over the limit of {} values", limits::ARRAY_VALUES),
            "split it into several files",
        )),
    }
}

fn not_numbers(what: impl Display) -> Error {
    Error::data(format!("the array holds {what}"), "save real numbers, such as `x.astype(\"float32\")`")
}

fn damaged(why: impl Display) -> Error {
    Error::data(format!("the array is damaged: {why}"), "copy or save it again")
}
