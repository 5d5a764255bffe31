//! The inner products of vectors with one another.

use sonodict_core::{Context, DMatrix, Real, Result};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{gemm, view, view_mut};

/// The Gram matrix `X'X` of the columns of `vectors`, multiplied in their precision and returned in the precision `U`.
/// It costs half of a plain product, since only the lower triangle is multiplied out.
pub fn gram<T: Real, U: Real>(vectors: &DMatrix<T>, ctx: &Context) -> Result<DMatrix<U>> {
    let (count, vectors) = (vectors.ncols(), view(vectors));
    // Each panel copies all later vectors, and computes its own square twice over.
    let width = 96 * (count / 768).clamp(1, 4);
    sonodict_core::check::size(count, count)?;
    let mut gram = DMatrix::zeros(count, count);
    gram.as_mut_slice().par_chunks_mut(count.max(1) * width).enumerate().try_for_each(|(panel, out)| {
        let start = panel * width;
        let mut below = DMatrix::zeros(count - start, out.len() / count);
        let own = vectors.subcols(start, below.ncols());
        gemm(view_mut(&mut below), vectors.subcols(start, count - start).transpose(), own);
        for (out, below) in out.chunks_exact_mut(count).zip(below.as_slice().chunks_exact(count - start)) {
            out[start..].iter_mut().zip(below).for_each(|(out, value)| *out = U::of(value.as_f64()));
        }
        ctx.check_cancelled()
    })?;
    gram.fill_upper_triangle_with_lower_triangle();
    Ok(gram)
}
