//! Spectra that come as bare slices.

use sonodict_core::{Error, Result};

/// Requires that `powers` are frames of `rows` values each, one after another.
pub(crate) fn whole_frames(powers: &[f32], rows: usize) -> Result<()> {
    if powers.len().is_multiple_of(rows) {
        return Ok(());
    }
    Err(Error::shape(format!("{} powers are not frames of {rows}", powers.len()), "give whole frames"))
}
