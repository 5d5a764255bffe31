//! Factorisations in the feature space of a Gaussian kernel, through landmarks.

mod atoms;
mod gaussian;
mod nmf;
mod pca;
mod sample;
#[cfg(test)]
mod tests;

pub use nmf::{KernelNmf, KernelNmfModel};
pub use pca::{KernelPca, KernelPcaModel};
