//! A uniform sample of the columns of a source, in one pass and bounded memory.

use sonodict_core::{Context, DMatrix, Real, Result, Source, check};

/// Up to `capacity` columns in random order, so that the first few are a uniform sample too; and the
/// number of columns that there are.
pub(super) fn sample<T: Real>(
    data: &dyn Source<T>,
    capacity: usize,
    ctx: &Context,
) -> Result<(DMatrix<T>, usize)> {
    check::some_clips(data.len())?;
    let (mut values, mut rows, mut seen) = (Vec::new(), None, 0);
    let mut random = ctx.random(0);
    data.for_each_batch(|indices, clips| {
        let rows = *rows.get_or_insert(clips.rows());
        check::rows(clips.rows(), rows)?;
        check::size(rows, capacity.min(seen + clips.columns()))?;
        // The inside-out shuffle, of which only the first `capacity` places are kept.
        for column in clips.as_slice().chunks_exact(rows) {
            let place = random.below(seen + 1) * rows;
            if seen < capacity {
                values.extend_from_slice(column);
                values.copy_within(place..place + rows, seen * rows);
            }
            if let Some(out) = values.get_mut(place..place + rows) {
                out.copy_from_slice(column);
            }
            seen += 1;
        }
        ctx.progress("sampling", indices[0] + indices.len(), data.len())
    })?;
    Ok((DMatrix::from_vec(rows.unwrap_or(0), seen.min(capacity), values), seen))
}
