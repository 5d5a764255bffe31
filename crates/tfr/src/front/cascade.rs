//! The filters of a front end, at the full sample rate and at each halving of it.

use super::bank::Bank;
use super::decimate::Decimator;

/// What a plan and its streams share.
pub(super) struct Cascade<T> {
    pub bands: usize,
    /// The hop in samples.
    pub hop: f64,
    pub decimator: Decimator<T>,
    /// What is computed at the full rate, at half of it, and so on.
    pub banks: Vec<Option<Box<dyn Bank<T>>>>,
}
