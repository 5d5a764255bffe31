//! Model files: a [`State`] as one safetensors file with a format version and a checksum.
//!
//! ```
//! # use sonodict_core::{DMatrix, State};
//! # use sonodict_io::model;
//! let state = State::new("projection").with_matrix("axes", &DMatrix::<f32>::identity(3, 2));
//! assert_eq!(model::from_bytes(&model::to_bytes(&state)?)?, state);
//! # Ok::<(), sonodict_core::Error>(())
//! ```

use crate::atomic;
use sonodict_audio::{Format, file};
use sonodict_core::format::check_start;
pub use sonodict_core::format::{FORMAT_VERSION, from_bytes, to_bytes, version};
use sonodict_core::{Error, Result, State};
use std::io::Read;
use std::path::Path;

/// Saves `state`. Whatever was at `path` stays intact until the new file is complete and on the disk.
pub fn write(path: impl AsRef<Path>, state: &State) -> Result<()> {
    let path = path.as_ref();
    atomic::write_durably(path, &to_bytes(state).map_err(|error| error.in_file(path))?)
}

/// Loads a state. A file that is cut, altered or from a newer release is an error.
pub fn read(path: impl AsRef<Path>) -> Result<State> {
    let path = path.as_ref();
    refuse_as_model(path)?;
    let (mut source, length) = file::open(path)?;
    let mut bytes = file::read_up_to(&mut source, 9).map_err(|cause| Error::io(path, cause))?;
    check_start(&bytes, length).map_err(|error| error.in_file(path))?;
    source.read_to_end(&mut bytes).map_err(|cause| Error::io(path, cause))?;
    from_bytes(&bytes).map_err(|error| error.in_file(path))
}

/// Fails if the file is a model, for readers of data.
pub(crate) fn refuse_as_data(path: &Path) -> Result<()> {
    // A model starts with the length of its JSON header in eight bytes, and then the header.
    match file::signature(path)[..] {
        [_, _, _, _, 0, 0, 0, 0, b'{', b'"', ..] => Err(Error::file(
            path,
            "it is a model, not data",
            "give recordings or a table here; `sonodict info` describes a model",
        )),
        _ => Ok(()),
    }
}

/// Fails if `path` is data, as when the arguments of a command are swapped.
fn refuse_as_model(path: &Path) -> Result<()> {
    let is_table = |found: &std::ffi::OsStr| {
        ["csv", "tsv", "txt", "textgrid"].iter().any(|known| found.eq_ignore_ascii_case(known))
    };
    let what = match Format::of(&file::signature(path)) {
        _ if refuse_as_data(path).is_err() => return Ok(()),
        Some(Format::Array) => "an array",
        Some(_) => "a recording",
        None if path.is_dir() => "a folder",
        None if path.is_file() && path.extension().is_some_and(is_table) => "a table",
        None => return Ok(()),
    };
    Err(Error::file(
        path,
        format!("it is {what}, not a sonodict model"),
        "give the model that `train` wrote first, and the data after it",
    ))
}

#[cfg(test)]
mod tests;
