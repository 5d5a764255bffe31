//! Training, evaluation and comparison. It imports `data`.

pub(crate) mod comparison;
pub(crate) mod evaluation;
pub(crate) mod system;
