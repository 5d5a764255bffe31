//! What an array's header says, checked against the limits and against the file's length.

use serde::Deserialize;
use sonodict_audio::file;
use sonodict_core::{Error, Result, limits};
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own reader has this limit.
const LONGEST_HEADER: u64 = 10_000;

/// The shape and precision of an array, known without reading its values.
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

/// The entries of a header.
#[derive(Deserialize)]
struct Fields {
    descr: String,
    fortran_order: bool,
    shape: Vec<u64>,
}

/// The header is a Python dictionary, which for an array of numbers differs from JSON only in spelling.
fn fields(text: &[u8]) -> Result<Fields> {
    let compact: String = String::from_utf8_lossy(text).split_ascii_whitespace().collect();
    let spellings =
        [("'", "\""), ("(", "["), (")", "]"), (",]", "]"), (",}", "}"), ("True", "true"), ("False", "false")];
    let json = spellings.iter().fold(compact, |text, (python, json)| text.replace(python, json));
    if json.contains(r#""descr":["#) {
        return Err(not_numbers("records"));
    }
    serde_json::from_str(&json).map_err(|_| damaged("its header cannot be read"))
}

fn parse(start: &[u8], file_length: u64) -> Result<Header> {
    let text = header_text(start)?;
    let Fields { descr, fortran_order, shape } = fields(&start[text.clone()])?;
    let (rows, columns) = matrix_shape(&shape)?;
    let (number, width) = match descr.as_bytes() {
        [b'<' | b'>', b'f', width @ (b'2' | b'4' | b'8')] => (Number::Float, width - b'0'),
        [b'<' | b'>', b'i', width @ (b'2' | b'4' | b'8')] => (Number::Signed, width - b'0'),
        [b'<' | b'>', b'u', width @ (b'2' | b'4' | b'8')] => (Number::Unsigned, width - b'0'),
        [b'<' | b'>' | b'|', b'i', b'1'] => (Number::Signed, 1),
        [b'<' | b'>' | b'|', b'u' | b'b', b'1'] => (Number::Unsigned, 1),
        [_, b'c', ..] => {
            return Err(Error::data(
                "the array holds complex values",
                "save their magnitudes, `numpy.abs(x)`",
            ));
        }
        _ => return Err(not_numbers(format!("values of type `{}`", descr.escape_debug()))),
    };
    let (offset, needed) = (text.end as u64, rows * columns * u64::from(width));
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
        width: width.into(),
        big_endian: descr.starts_with('>'),
        column_major: fortran_order,
        offset,
    })
}

/// Where the header's text lies in `start`.
fn header_text(start: &[u8]) -> Result<Range<usize>> {
    let (first, length): (usize, _) = match start.strip_prefix(MAGIC) {
        Some(&[1, 0, a, b, ..]) => (10, u32::from_le_bytes([a, b, 0, 0])),
        Some(&[2 | 3, 0, a, b, c, d, ..]) => (12, u32::from_le_bytes([a, b, c, d])),
        Some(_) => return Err(damaged("its header is cut short or of an unknown version")),
        None if start.starts_with(b"PK") => {
            return Err(Error::data("it is an archive, such as .npz", "save one array with `numpy.save`"));
        }
        None => return Err(Error::data("it is not a .npy array", "save it with `numpy.save`")),
    };
    let text = first..first.saturating_add(length as usize);
    (text.end <= start.len()).then_some(text).ok_or_else(|| damaged("its header is cut short or too long"))
}

fn matrix_shape(shape: &[u64]) -> Result<(u64, u64)> {
    let &[rows, columns] = shape else {
        let problem = format!("the array has the shape {shape:?}, but it must have 2 axes");
        return Err(Error::shape(problem, "save one matrix of bands x frames"));
    };
    match rows.checked_mul(columns) {
        Some(0) => Err(Error::shape(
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
