//! The splits that a data set states.

use super::row::Listing;
use sonodict_core::labels::numbered;
use sonodict_core::{Error, Result, Split};
use std::path::Path;

/// Every fold lists every clip, so their product is what takes memory.
const MOST_INDICES: usize = 1 << 27;

/// Each fold of the manifest against the rest, or one split if the folds are `train` and `test`.
pub(crate) fn from_folds(
    path: &Path,
    listings: &[Listing],
    warnings: &mut Vec<String>,
) -> Result<Vec<Split>> {
    let names: Vec<String> = listings.iter().map(|listing| listing.fold.to_lowercase()).collect();
    let (mut folds, _) = numbered(names.iter().map(String::as_str));
    if let [only] = folds.as_slice() {
        if !only.is_empty() {
            warnings
                .push(format!("{}: every clip is in fold {only}, so its folds are not used", path.display()));
        }
        return Ok(Vec::new());
    }
    if let Some(Listing { line, name, .. }) = listings.iter().find(|listing| listing.fold.is_empty()) {
        return Err(Error::file(
            path,
            format!("line {line}: `{name}` has no fold"),
            "give every clip a fold, or none",
        ));
    }
    // Among numbered folds, `NaN` or `n/a` is a missing value, not one more fold.
    let is_number = |listing: &&Listing| listing.fold.parse::<i64>().is_ok();
    if listings.iter().any(|listing| is_number(&listing))
        && let Some(Listing { line, fold, .. }) = listings.iter().find(|listing| !is_number(listing))
    {
        let problem = format!("line {line}: the fold `{fold}` is not a whole number, as the others are");
        return Err(Error::file(path, problem, "number every fold, or name every fold"));
    }
    if folds.len().saturating_mul(listings.len()) > MOST_INDICES {
        let problem = format!(
            "{} folds of {} clips are over the limit of {MOST_INDICES} pairs",
            folds.len(),
            listings.len()
        );
        return Err(Error::file(path, problem, "check that the column names folds, not clips"));
    }
    if folds == ["test", "train"] {
        folds.pop();
    }
    let split = |fold: &String| {
        let (test, train): (Vec<usize>, _) = (0..names.len()).partition(|&clip| names[clip] == *fold);
        Split::new(listings[test[0]].fold.clone(), train, test)
    };
    Ok(folds.iter().map(split).collect())
}
