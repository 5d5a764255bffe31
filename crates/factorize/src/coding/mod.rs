//! Exact sparse codes on a fixed dictionary.

mod active_set;
pub(crate) mod coder;
mod factor;
mod gram;
mod inverse;
mod quick;
pub(crate) mod settings;
pub(crate) mod solver;
pub(crate) mod supports;
#[cfg(test)]
mod tests;

pub use coder::SparseCoder;
pub use settings::ElasticNet;
pub use solver::{SparseCode, SparseSolver};
pub use supports::Supports;
