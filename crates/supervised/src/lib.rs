//! Dictionaries and features learned with labels: task-driven dictionary learning of spectra and of
//! patches, label-consistent NMF, supervised Tucker-2, and the first paper's multilayer perceptron.
//!
//! Each is fitted on labelled clips, and needs no label to transform new ones.

mod consistent;
// The hidden modules are for the model and the facade, and outside the compatibility promise.
#[doc(hidden)]
pub mod events;
mod mlp;
mod patches;
#[doc(hidden)]
pub mod search;
mod tdl;

pub use consistent::*;
pub use mlp::*;
pub use patches::*;
pub use tdl::*;
