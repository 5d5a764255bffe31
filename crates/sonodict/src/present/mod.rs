//! Plots, reports and explanations. No other folder imports it.

pub mod explain;
pub mod plot;
pub mod report;
