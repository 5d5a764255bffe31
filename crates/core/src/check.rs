//! Checks of settings and values, so that every crate words one fault in one way.

use crate::error::{Error, Result};
use crate::limits;
use sonodict_kernels::parallel::*;
use sonodict_kernels::{Real, vectorized};
use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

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
    if count > 0 {
        Ok(())
    } else {
        Err(Error::shape("there are no clips to learn from", "give at least one"))
    }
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
    let problem = match (rows as u64).saturating_mul(columns as u64) {
        values if values > limits::ARRAY_VALUES => {
            format!("is over the limit of {} values", limits::ARRAY_VALUES)
        }
        values if !is_granted(values * size_of::<f32>() as u64) => "does not fit in the memory left".into(),
        _ => return Ok(()),
    };
    Err(Error::data(
        format!("a matrix of {rows} x {columns} {problem}"),
        "use fewer atoms or bands, a longer hop or shorter clips",
    ))
}

/// Requires that settings, of which `key` is the one to blame, imply an array within the limit. Unlike
/// [`memory`], this does not depend on the machine, so a saved model passes it anywhere.
pub fn product(key: &str, factors: &[usize]) -> Result<()> {
    let values = saturating_product(factors);
    if values <= limits::ARRAY_VALUES {
        return Ok(());
    }
    let problem = format!(
        "with the other settings it needs {values} values, over the limit of {}",
        limits::ARRAY_VALUES
    );
    Err(Error::setting(key, problem, "lower it"))
}

/// Requires memory for all the `arrays` of `V` that a fit holds at once, each given by its dimensions.
pub fn memory<V>(key: &str, arrays: &[&[usize]]) -> Result<()> {
    let values = arrays.iter().map(|factors| saturating_product(factors)).fold(0, u64::saturating_add);
    let bytes = values.saturating_mul(size_of::<V>() as u64);
    if is_granted(bytes) {
        return Ok(());
    }
    let problem = format!("the fit needs {:.1} GB, more than the system grants", bytes as f64 / 1e9);
    Err(Error::setting(key, problem, "lower it, or use fewer or shorter clips"))
}

/// Refuses a size that is above both [`limits::SIZE_ON_ANY_DATA`] and four times the `available` `what`.
/// It would cost minutes and gigabytes, and learn nothing that a smaller one does not.
pub fn supported(key: &str, value: usize, available: usize, what: &str) -> Result<()> {
    let most = available.saturating_mul(4).max(limits::SIZE_ON_ANY_DATA);
    if value <= most {
        return Ok(());
    }
    let problem = format!("{value} is far more than the data's {available} {what}");
    Err(Error::setting(key, problem, format!("choose at most {most}")))
}

fn saturating_product(factors: &[usize]) -> u64 {
    factors.iter().fold(1, |product: u64, &factor| product.saturating_mul(factor as u64))
}

/// Asks the system's allocator, which knows the limits of the process and of the machine. A program's own may
/// grant anything. No page is touched.
#[allow(unsafe_code)]
fn is_granted(bytes: u64) -> bool {
    const NOT_WORTH_ASKING: u64 = 64 << 20;
    if bytes < NOT_WORTH_ASKING {
        return true;
    }
    let layout = usize::try_from(bytes).ok().and_then(|bytes| Layout::array::<u8>(bytes).ok());
    // SAFETY: the size is not zero, and what was granted is given back with its layout.
    layout.is_some_and(|layout| unsafe {
        // The optimiser may drop an unused allocation, and take it to have succeeded.
        let trial = std::hint::black_box(System.alloc(layout));
        if !trial.is_null() {
            System.dealloc(trial, layout);
        }
        !trial.is_null()
    })
}

/// The first value that `bad` holds for, with its place in a column-major matrix of `rows` rows.
fn first<T: Real>(values: &[T], rows: usize, bad: impl Fn(T) -> bool + Sync) -> Option<String> {
    /// More values are shared among threads.
    const SHARED: usize = 1 << 20;
    // The fold has no early exit, so the common, clean case runs as vector code.
    let any = |values: &[T]| vectorized!(|| values.iter().fold(false, |any, &value| any | bad(value)));
    if !if values.len() > SHARED { values.par_chunks(SHARED / 4).any(any) } else { any(values) } {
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
    Err(Error::shape(
        format!("the input has {found} rows where {expected} are expected"),
        "give bands x frames, from the same front end as in training",
    ))
}

/// Requires `count` of `what`, such as labels, to be one for each of the `clips`.
pub fn one_for_each_clip(what: &str, count: usize, clips: usize) -> Result<()> {
    if count == clips {
        return Ok(());
    }
    Err(Error::shape(format!("there are {count} {what} for {clips} clips"), "give one for each clip"))
}

/// Requires `indices` to lie among the `clips`.
pub fn indices(indices: &[usize], clips: usize) -> Result<()> {
    indices.iter().find(|&&index| index >= clips).map_or(Ok(()), |index| {
        Err(Error::shape(format!("there is no clip {index} among {clips}"), "count clips from 0"))
    })
}

/// Requires each of `windows` to hold at least one of the `columns`, and none past them.
pub fn windows(windows: &[Range<usize>], columns: usize) -> Result<()> {
    windows.iter().find(|window| window.is_empty() || window.end > columns).map_or(Ok(()), |window| {
        Err(Error::shape(
            format!("the window {window:?} is empty or ends past column {columns}"),
            "keep it within the clip",
        ))
    })
}
