//! Dictionaries learned without labels: sparse coding, NMF, PCA, their kernel and convolutive forms,
//! and Tucker-2.
//!
//! Data is rows x columns, with a column for each sample, and is approximated by a dictionary
//! (rows x atoms) times activations (atoms x columns). Every learner works alone on a matrix through
//! [`Factorize`], and on clips through [`Fit`].

mod atoms;
mod coding;
mod convolutive;
#[cfg(test)]
mod fixtures;
mod kernel;
mod kmeans;
mod layout;
mod nmf;
mod patches;
mod pca;
mod solvers;
mod sparse;
mod tucker;

pub use atoms::project_atom;
pub use coding::*;
pub use convolutive::*;
pub use kernel::*;
pub use kmeans::*;
pub use nmf::*;
pub use patches::*;
pub use pca::*;
pub use sonodict_core::prelude::*;
pub use sparse::*;
pub use tucker::*;
