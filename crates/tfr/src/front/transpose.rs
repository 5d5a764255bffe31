//! Lays stretches of a signal side by side, so that a vector holds the same sample of each.

use sonodict_core::Real;

/// Columns are moved this many at a time, so rows need room for a whole number of them.
pub(super) const GROUP: usize = 8;

/// Writes the `rows` samples from `start(column)` on down each of `columns` columns of `out`, whose
/// rows are `pitch` apart.
#[inline(always)]
pub(super) fn transpose<T: Real>(
    signal: &[T],
    start: impl Fn(usize) -> usize,
    (rows, columns): (usize, usize),
    out: &mut [T],
    pitch: usize,
) {
    for first in (0..columns).step_by(GROUP) {
        let stretches: [&[T]; GROUP] =
            std::array::from_fn(|column| &signal[start((first + column).min(columns - 1))..][..rows]);
        for row in 0..rows {
            out[row * pitch + first..][..GROUP].copy_from_slice(&stretches.map(|stretch| stretch[row]));
        }
    }
}
