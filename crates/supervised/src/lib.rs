//! Dictionaries and features learned with labels: task-driven dictionary learning of spectra and of
//! patches, label-consistent NMF, supervised Tucker-2, and a multilayer perceptron.
//!
//! Each is fitted on labelled clips, and its model is a [`Featurizer`], which needs no label.
//!
//! ```
//! use sonodict_supervised::*;
//!
//! fn features<L: Fit<f32, Model: Featurizer<f32>>>(learner: L, data: &Labelled<ClipsView>) -> Result<DMatrix<f32>> {
//!     learner.fit(data, &Context::default())?.model.features(data.clips())
//! }
//!
//! let spectra = DMatrix::from_fn(8, 30, |band, clip| ((band + clip) % 3) as f32);
//! let data = Labelled::from_columns(&spectra, &[0, 1, 2].repeat(10))?;
//! assert_eq!(features(Tdl::default().atoms(3), &data)?.shape(), (3, 30));
//! assert_eq!(features(Mlp::default().hidden_units(vec![5]), &data)?.shape(), (5, 30));
//! # Ok::<(), Error>(())
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `threads` (default) | Work on the current rayon pool. Results are the same without it. |
//! | `serde` (default) | Serde for settings and fitted models; checkpoints. |
//! | `format` | The bytes of a model file. It needs a C compiler. |
//! | `ndarray` | Arrays of ndarray as input, without a copy. |
#![forbid(unsafe_code)]

mod adam;
mod consistent;
mod dropout;
pub mod events;
mod frames;
#[cfg(feature = "serde")]
pub mod matcher;
mod mlp;
mod patches;
mod tdl;
pub mod windows;

pub use consistent::{SupervisedNmf, SupervisedTucker2};
pub use mlp::{Mlp, MlpModel};
pub use patches::{TaskDrivenPatches, TaskDrivenPatchesTrainer};
#[cfg(feature = "format")]
pub use sonodict_core::format;
pub use sonodict_core::prelude::*;
pub use sonodict_factorize::{ElasticNet, PatchDictionaryModel, SparseCoder, SparseNmfModel, Tucker2Model};
pub use sonodict_linear::{FitWeighted, LogisticModel, WarmStart};
pub use tdl::{Tdl, TdlGradient, TdlModel, TdlTrainer, TdlUpdate};
