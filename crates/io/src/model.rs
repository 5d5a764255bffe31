//! Model files: a [`State`] as one safetensors file with a format version and a checksum.
//!
//! ```
//! # use sonodict_core::{DMatrix, State};
//! # use sonodict_io::model;
//! let state = State::new("projection").with_matrix("axes", &DMatrix::<f32>::identity(3, 2));
//! assert_eq!(model::from_bytes(&model::to_bytes(&state)?)?, state);
//! # Ok::<(), sonodict_core::Error>(())
//! ```

use crate::{atomic, file};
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
    let (mut source, length) = file::open(path)?;
    let mut bytes = file::read_up_to(&mut source, 9).map_err(|cause| Error::io(path, cause))?;
    check_start(&bytes, length).map_err(|error| error.in_file(path))?;
    source.read_to_end(&mut bytes).map_err(|cause| Error::io(path, cause))?;
    from_bytes(&bytes).map_err(|error| error.in_file(path))
}

#[cfg(test)]
mod tests;
