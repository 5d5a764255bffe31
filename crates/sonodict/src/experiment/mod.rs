//! Training, evaluation and comparison. It imports `data`.

pub(crate) mod anomalies;
pub(crate) mod comparison;
pub(crate) mod evaluation;
pub(crate) mod outcome;
pub(crate) mod scan;
pub(crate) mod stress;
pub(crate) mod system;
