//! NumPy's `.npy` files as matrices.
//!
//! Reading takes floats, integers and booleans in either byte order and in C or Fortran order. Writing
//! uses Fortran order, which is how a matrix lies in memory.
//!
//! ```
//! # use sonodict_core::DMatrix;
//! # use sonodict_io::npy;
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("v.npy");
//! let matrix = DMatrix::from_fn(3, 2, |row, column| (row + column) as f32);
//! npy::write(&path, matrix.as_view())?;
//! assert_eq!(npy::read::<f32>(&path)?, matrix);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod header;
mod read;
mod write;

#[cfg(test)]
mod tests;

pub use header::{Header, header, is_npy};
pub use read::read;
pub use write::{ColumnWriter, write};
