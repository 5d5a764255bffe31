//! Label-consistent dictionaries: the training codes must also reproduce a pattern of their class.

mod blocks;
mod nmf;
#[cfg(test)]
mod tests;
mod tucker;

pub use nmf::SupervisedNmf;
pub use tucker::SupervisedTucker2;
