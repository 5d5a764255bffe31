//! Checks of settings and values, so that every crate words one fault in one way.

use crate::{Error, Real, Result, limits};
use std::fmt::Display;
use std::ops::RangeInclusive;

/// Requires a setting to lie in `range`, which NaN never does.
pub fn within<V: PartialOrd + Display>(key: &str, value: V, range: RangeInclusive<V>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let remedy = format!("choose a value from {} to {}", range.start(), range.end());
    Err(Error::setting(key, format!("{value} is out of range"), remedy))
}

/// Requires a finite setting of zero or more.
pub fn not_negative(key: &str, value: f64) -> Result<()> {
    if value >= 0.0 && value.is_finite() {
        return Ok(());
    }
    Err(Error::setting(key, format!("{value} is out of range"), "choose a finite value of 0 or more"))
}

/// Requires a finite setting above zero.
pub fn positive(key: &str, value: f64) -> Result<()> {
    if value > 0.0 && value.is_finite() {
        return Ok(());
    }
    Err(Error::setting(key, format!("{value} is out of range"), "choose a finite value above 0"))
}

/// Requires at least one of the `count` clips that a learner was given.
pub fn some_clips(count: usize) -> Result<()> {
    if count > 0 { Ok(()) } else { Err(Error::data("there are no clips to learn from", "give at least one")) }
}

/// Requires an entry in a setting that is a list. `remedy` says what one looks like.
pub fn listed<V>(key: &str, list: &[V], remedy: &str) -> Result<()> {
    if list.is_empty() { Err(Error::setting(key, "the list is empty", remedy)) } else { Ok(()) }
}

/// Requires a count of atoms from 1 to the limit.
pub fn atoms(key: &str, value: usize) -> Result<()> {
    within(key, value, 1..=limits::ATOMS)
}

/// Requires that a `rows` x `columns` matrix be small enough to allocate.
pub fn size(rows: usize, columns: usize) -> Result<()> {
    if (rows as u64).checked_mul(columns as u64).is_some_and(|values| values <= limits::ARRAY_VALUES) {
        return Ok(());
    }
    Err(Error::data(
        format!("a matrix of {rows} x {columns} is over the limit of {} values", limits::ARRAY_VALUES),
        "use fewer atoms or bands, a longer hop or shorter clips",
    ))
}

/// The first value that `bad` holds for, with its place in a column-major matrix of `rows` rows.
fn first<T: Real>(values: &[T], rows: usize, bad: impl Fn(T) -> bool) -> Option<String> {
    // The fold has no early exit, so the common, clean case runs as vector code.
    if !values.iter().fold(false, |any, &value| any | bad(value)) {
        return None;
    }
    let at = values.iter().position(|&value| bad(value))?;
    Some(format!("row {}, column {} is {}", at % rows.max(1), at / rows.max(1), values[at]))
}

/// Requires finite values in a column-major matrix of `rows` rows.
pub fn finite<T: Real>(values: &[T], rows: usize) -> Result<()> {
    first(values, rows, |value| !value.is_finite())
        .map_or(Ok(()), |place| Err(Error::data(place, "remove or replace values that are NaN or infinite")))
}

/// Requires values of zero or more, as `method` needs, in a column-major matrix of `rows` rows.
pub fn nonnegative<T: Real>(method: &str, values: &[T], rows: usize) -> Result<()> {
    first(values, rows, |value| value < T::zero()).map_or(Ok(()), |place| {
        Err(Error::data(
            format!("{place}, but {method} cannot take negative values"),
            "give magnitudes (decibels and logarithms are not), or use a method of the PCA family",
        ))
    })
}

/// Requires input with as many rows as a model was fitted on.
pub fn rows(found: usize, expected: usize) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::data(
        format!("the input has {found} rows where {expected} are expected"),
        "give bands x frames, from the same front end as in training",
    ))
}
