//! An L1 penalty that follows the scale of the data.

use sonodict_core::{Context, Real, Result, Source, Subset};
use sonodict_kernels::length;

/// The penalty, as a share of a typical entry.
const SHARE: f64 = 0.1;
/// The most clips that are read.
const CLIPS: usize = 128;

/// The `sparsity` that the sparse learners take when it is unset, for a squared error and atoms of unit length: a
/// tenth of the root mean square of the median column that is not silent. It reads a sample of the clips.
///
/// The median ignores a few loud clips, which would set a penalty that silences the rest.
pub fn default_sparsity<T: Real>(data: &dyn Source<T>, ctx: &Context) -> Result<f64> {
    sparsity_for_divergence(2.0, data, ctx)
}

/// The same penalty against a divergence, whose gradient grows as the power `beta - 1` of the data.
pub(super) fn sparsity_for_divergence<T: Real>(
    beta: f64,
    data: &dyn Source<T>,
    ctx: &Context,
) -> Result<f64> {
    let (sample, mut levels) = (Subset::new(data, ctx.random(2).sample(data.len(), CLIPS))?, Vec::new());
    (&sample as &dyn Source<T>).for_each_batch(|_, clips| {
        let level = |column| length(column) / (clips.rows() as f64).sqrt();
        levels.extend(clips.as_slice().chunks_exact(clips.rows()).map(level).filter(|&level| level > 0.0));
        ctx.check_cancelled()
    })?;
    if levels.is_empty() {
        return Ok(0.0);
    }
    let middle = (levels.len() - 1) / 2;
    Ok((SHARE * levels.select_nth_unstable_by(middle, f64::total_cmp).1.powf(beta - 1.0)).min(f64::MAX))
}
