//! Nonnegative Tucker-2: one dictionary over frequency, one over time, and a sparse core for each clip.

mod balance;
mod batch;
mod coder;
mod dictionaries;
mod fit;
mod model;
mod online;
mod settings;
mod stack;
mod start;
#[cfg(test)]
mod tests;

pub use batch::CoupledMatrices;
pub use model::Tucker2Model;
pub use online::Tucker2Trainer;
pub use settings::Tucker2;
