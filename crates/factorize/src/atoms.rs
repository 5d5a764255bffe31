//! Atoms of unit length, and the checks of a dictionary.

use sonodict_core::{DMatrix, Error, Real, Result, check};
use sonodict_kernels::{normalize, normalize_columns};

/// The share of an atom's mean that is added to all its entries: a multiplicative update cannot
/// move a zero.
pub(crate) const FILL: f64 = 0.1;

/// The projection step of dictionary learning: sets `atom` to the unit vector nearest to `wanted`, with no negative
/// entry unless `signed`. `wanted` has the same length, and is used up. Returns false, and leaves `atom` as it is,
/// if nothing of `wanted` is left to give a direction.
pub fn project_atom<T: Real>(atom: &mut [T], wanted: &mut [T], signed: bool) -> bool {
    if !signed {
        wanted.iter_mut().for_each(|value| *value = value.max(T::zero()));
    }
    let has_direction = normalize(wanted) > 0.0;
    if has_direction {
        atom.copy_from_slice(wanted);
    }
    has_direction
}

/// Lifts an atom off zero and scales it to unit norm.
pub(crate) fn make_positive<T: Real>(atom: &mut [T]) {
    let silent = normalize(atom) == 0.0;
    let fill =
        if silent { T::one() } else { atom.iter().copied().sum::<T>() * T::of(FILL / atom.len() as f64) };
    atom.iter_mut().for_each(|value| *value += fill);
    normalize(atom);
}

/// The atoms at unit norm, and what turns an activation of each into one of the atom as it was given.
pub(crate) fn unit_atoms<T: Real>(dictionary: &DMatrix<T>) -> (DMatrix<T>, Vec<T>) {
    let mut unit = dictionary.clone();
    let norms = normalize_columns(&mut unit).into_iter();
    (unit, norms.map(|norm| T::of(if norm > 0.0 { norm.recip() } else { 0.0 })).collect())
}

/// Requires finite atoms with at least one row.
pub(crate) fn check_dictionary<T: Real>(dictionary: &DMatrix<T>) -> Result<()> {
    if dictionary.is_empty() {
        return Err(Error::shape("the dictionary is empty", "give rows x atoms, with at least one of each"));
    }
    check::finite(dictionary.as_slice(), dictionary.nrows())
}

/// Requires that too, and no negative entry.
pub(crate) fn check_nonnegative_dictionary<T: Real>(dictionary: &DMatrix<T>) -> Result<()> {
    check_dictionary(dictionary)?;
    check::nonnegative("a nonnegative dictionary", dictionary.as_slice(), dictionary.nrows())
}

/// Requires that `values` be a whole number of columns of a dictionary's `rows`.
pub(crate) fn check_whole_columns(values: usize, rows: usize) -> Result<()> {
    if values.is_multiple_of(rows) {
        return Ok(());
    }
    let problem = format!("{values} values are no whole number of columns of {rows} rows");
    Err(Error::shape(problem, "give column after column, from the same front end as in training"))
}
