//! Label-consistent dictionaries: the training codes must also reproduce a pattern of their class.

mod nmf;
#[cfg(test)]
mod tests;
mod tucker;

pub use nmf::SupervisedNmf;
pub use tucker::SupervisedTucker2;

/// The rows of the label pattern that each class owns: near-equal shares of `atoms`, and at least one.
fn block_sizes(atoms: usize, classes: usize) -> Vec<usize> {
    (0..classes).map(|class| ((class + 1) * atoms / classes - class * atoms / classes).max(1)).collect()
}
