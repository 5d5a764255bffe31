//! Dictionaries learned for sparse codes, from a stream of clips.

mod atoms;
mod nmf;
mod online;
mod passes;
mod pca;
mod sums;
#[cfg(test)]
mod tests;
mod trainer;

pub use nmf::{SparseNmf, SparseNmfModel};
pub use passes::Passes;
pub use pca::SparsePca;
pub use trainer::{SparseTrainer, check_batch};
