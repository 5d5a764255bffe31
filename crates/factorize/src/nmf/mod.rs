//! Nonnegative matrix factorisation under any beta divergence.

mod column;
mod data;
pub(crate) mod encode;
mod fit;
mod given;
pub(crate) mod model;
mod objective;
mod rank;
mod sample;
mod schemes;
pub(crate) mod settings;
mod smoothness;
pub(crate) mod start;
#[cfg(test)]
mod tests;
mod train;

pub use given::Given;
pub use model::NmfModel;
pub use rank::AtomChoice;
pub use settings::Nmf;
pub use start::NmfStart;
