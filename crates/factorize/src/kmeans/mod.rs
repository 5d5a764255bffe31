//! k-means clustering, as a dictionary on which each column uses one atom.

mod fit;
mod lloyd;
mod model;
mod nearest;
pub(crate) mod settings;
#[cfg(test)]
mod tests;

pub use model::KMeansModel;
pub use settings::KMeans;
