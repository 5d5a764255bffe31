//! Training, evaluation and comparison. It imports `data`.

pub(crate) mod anomalies;
pub(crate) mod comparison;
pub(crate) mod detector;
pub(crate) mod evaluation;
mod outcome;
pub(crate) mod scan;
pub(crate) mod search;
pub(crate) mod stress;
pub(crate) mod system;
