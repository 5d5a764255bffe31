//! The sign of a component, which an eigensolver leaves to chance.

use sonodict_core::Real;

/// Whether the largest of `values` by magnitude is negative. Symmetric data gives ties, which rounding
/// would break by the order of the columns, so the first that is largest up to rounding counts.
pub(crate) fn leads_negative<T: Real>(mut values: impl Iterator<Item = T> + Clone) -> bool {
    let largest = values.clone().fold(T::zero(), |largest, value| largest.max(value.abs()));
    let tied = largest * (T::one() - T::epsilon().sqrt());
    values.find(|value| value.abs() >= tied).is_some_and(|value| value < T::zero())
}
