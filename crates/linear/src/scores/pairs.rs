//! The one check that all scores of paired lists share.

use sonodict_core::{Error, Result};

pub(super) fn check_pairs(first: usize, second: usize) -> Result<()> {
    if first == second && first > 0 {
        return Ok(());
    }
    let problem = format!("{first} values cannot be scored against {second}");
    Err(Error::shape(problem, "give two lists of the same length, not empty"))
}
