//! NMF with atoms that span several frames, and dictionaries clustered from many small factorisations.

mod clustered;
mod fit;
mod model;
mod sequences;
mod settings;
mod shift;
#[cfg(test)]
mod tests;
mod train;

pub use clustered::{ClusteredNmf, ClusteredNmfModel};
pub use model::ConvNmfModel;
pub use settings::ConvNmf;
