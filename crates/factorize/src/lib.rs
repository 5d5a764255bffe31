//! Dictionaries learned without labels: sparse coding, NMF, PCA, their kernel and convolutive forms,
//! and Tucker-2.
//!
//! Data is rows x columns, with a column for each sample, and is approximated by a dictionary
//! (rows x atoms) times activations (atoms x columns). Every learner is a [`Fit`] on [`Clips`], and its model is a
//! [`Featurizer`] and a [`Dictionary`]. Those that encode column by column also take a plain matrix, through
//! [`Factorize`].
//!
//! ```
//! use sonodict_factorize::*;
//!
//! /// Works with any learner of this crate.
//! fn describe<L: Fit<f32, Model: Featurizer<f32> + Dictionary<f32>>>(learner: L, clips: &Clips) -> Result<[DMatrix<f32>; 2]> {
//!     let model = learner.fit(clips, &Context::default())?.model;
//!     Ok([model.atoms(), model.features(clips)?])
//! }
//!
//! let tone = |band| DMatrix::from_fn(8, 20, |row, _| f32::from(row == band));
//! let clips = Clips::from_matrices([&tone(1), &tone(6)], Axes::default())?;
//! let [atoms, features] = describe(Nmf::default().atoms(2), &clips)?;
//! // The first clip's strongest feature is the atom of its tone.
//! assert_eq!(atoms.column(features.column(0).imax()).imax(), 1);
//! # Ok::<(), Error>(())
//! ```
//!
//! A model whose output runs along time is a [`Stage`] too, and its features are the mean of that output. [`Pooled`]
//! chooses another summary. [`BlockEncoder`] encodes in real time.
//!
//! | Feature | Adds |
//! |---|---|
//! | `threads` (default) | Work on the current rayon pool. Results are the same without it. |
//! | `serde` (default) | Serde for settings and fitted models; their saved state; checkpoints. |
//! | `format` | The bytes of a model file. It needs a C compiler. |
//! | `ndarray` | Arrays of ndarray as input, without a copy. |

#![forbid(unsafe_code)]

mod atoms;
mod block_encoder;
mod coding;
mod convolutive;
mod fixed;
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
pub use block_encoder::BlockEncoder;
pub use coding::{ElasticNet, SparseCode, SparseCoder, SparseSolver, Supports};
pub use convolutive::{ClusteredNmf, ClusteredNmfModel, ConvNmf, ConvNmfModel};
pub use fixed::FixedAtoms;
pub use kernel::{KernelNmf, KernelNmfModel, KernelPca, KernelPcaModel};
pub use kmeans::{KMeans, KMeansModel};
pub use nmf::{AtomChoice, Given, Nmf, NmfModel, NmfStart};
pub use patches::{PatchDictionary, PatchDictionaryModel, PatchGradient, PatchSampler, TrainablePatches};
pub use pca::{Pca, PcaModel};
#[cfg(feature = "format")]
pub use sonodict_core::format;
pub use sonodict_core::prelude::*;
pub use sparse::{BatchSchedule, SparseNmf, SparseNmfModel, SparsePca, SparseTrainer, default_sparsity};
pub use tucker::{CoupledMatrices, Tucker2, Tucker2Model, Tucker2Trainer};
