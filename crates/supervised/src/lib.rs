//! Dictionaries and features learned with labels: task-driven dictionary learning of spectra and of
//! patches, label-consistent NMF, supervised Tucker-2, and the first paper's multilayer perceptron.
//!
//! Each is fitted on labelled clips, and needs no label to transform new ones.

mod consistent;
mod mlp;
mod patches;
mod tdl;

pub use consistent::*;
pub use mlp::*;
pub use patches::*;
pub use tdl::*;
