//! From decision values to probabilities.

use sonodict_core::Real;

/// The inner folds whose held-out margins calibrate the probabilities.
pub(super) const FOLDS: usize = 4;

/// The inner fold of each vector of one class. Vectors of one recording are alike, so they stay together
/// unless the class has no other.
pub(super) fn folds(groups: &[usize]) -> Vec<usize> {
    let mut distinct = groups.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let rank = |index: usize| match distinct.len() {
        1 => index,
        _ => distinct.partition_point(|&group| group < groups[index]),
    };
    (0..groups.len()).map(|index| rank(index) % FOLDS).collect()
}

/// The `slope` for which `sigmoid(slope margin)` is the likeliest chance that a held-out decision is right.
///
/// This is Platt's (1999) sigmoid with no offset, and one slope for all pairs of classes. It cannot
/// reverse a decision, as a sigmoid fitted to a pair with few vectors often does.
pub(super) fn slope(margins: &[f32]) -> f64 {
    if margins.is_empty() {
        return 1.0;
    }
    // As if one decision had been wrong, so that the slope is finite when all are right.
    let doubt = 1.0 / (margins.len() + 2) as f64;
    let descent = |slope: f64| -> f64 {
        let wrong = |margin: f32| 1.0 / (1.0 + exp(slope as f32 * margin));
        margins.iter().map(|&margin| f64::from(margin) * (f64::from(wrong(margin)) - doubt)).sum()
    };
    let (mut low, mut high) = (0.1f64, 1e4f64);
    for _ in 0..12 {
        let middle = (low * high).sqrt();
        *(if descent(middle) > 0.0 { &mut low } else { &mut high }) = middle;
    }
    (low * high).sqrt()
}

pub(super) fn exp<T: Real>(value: T) -> T {
    value.min(T::of(60.0)).exp_fast()
}

/// A class's probability, up to a common factor, from its decision values against each other class, as
/// Price, Knerr, Personnaz and Dreyfus (1995) couple them.
pub(super) fn coupled<T: Real>(decisions: impl Iterator<Item = T>, slope: f64) -> T {
    (T::one() + decisions.map(|decision| exp(T::of(-slope) * decision)).sum()).recip()
}
