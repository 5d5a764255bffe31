//! The label pattern.

/// The rows of the label pattern that each class owns: near-equal shares of `atoms`, and at least one.
pub(super) fn block_sizes(atoms: usize, classes: usize) -> Vec<usize> {
    (0..classes).map(|class| ((class + 1) * atoms / classes - class * atoms / classes).max(1)).collect()
}
