//! Dictionaries learned for sparse codes, from a stream of clips.

mod atoms;
mod fit;
pub(crate) mod nmf;
mod online;
mod pca;
mod penalty;
mod schedule;
mod sums;
#[cfg(test)]
mod tests;
mod trainer;

pub use nmf::{SparseNmf, SparseNmfModel};
pub use pca::SparsePca;
pub use penalty::default_sparsity;
pub use schedule::BatchSchedule;
pub use trainer::SparseTrainer;
