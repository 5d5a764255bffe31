//! Block conjugate gradients. Every class moves along the directions of all classes, so they share the
//! work of finding the scatter's large eigenvalues as well as each pass over the vectors.

use super::{Discriminant, Scatter};
use crate::axes::leading_axes;
use sonodict_core::{Context, DMatrix, Error, Real, Result, Trace};
use sonodict_kernels::{gemm_add, product, symmetric_eigen, view, view_mut};

/// Solves `(S + shrinkage I) weights = means`.
pub(super) fn solve<T: Real>(
    scatter: &Scatter<T>,
    settings: &Discriminant,
    ctx: &Context,
) -> Result<(DMatrix<f64>, Trace)> {
    let means = &scatter.means;
    let (mut weights, mut residual) = match scatter.solve_directly(settings.shrinkage, ctx)? {
        Some(start) => {
            let residual = means - scatter.apply(&start) - settings.shrinkage * &start;
            (start, residual)
        }
        None => (DMatrix::zeros(means.nrows(), means.ncols()), means.clone()),
    };
    let mut wanted = residual.clone();
    let share = settings.classifier_tolerance.max(T::epsilon().as_f64()).powi(2);
    let goals: Vec<f64> = means.column_iter().map(|first| share * first.norm_squared()).collect();
    let mut objective = Vec::new();
    loop {
        let solved = residual.column_iter().zip(&goals).all(|(left, &goal)| left.norm_squared() <= goal);
        if solved || objective.len() == settings.classifier_iterations {
            return Ok((weights, Trace::new(objective, solved)));
        }
        // The wanted directions are dependent from the start, since the means are centred.
        let (_, directions) = leading_axes(&wanted, &inner(&wanted, &wanted), 1e-13)?;
        let mut image = scatter.apply(&directions);
        image.zip_apply(&directions, |image, direction| *image += settings.shrinkage * direction);
        let inverse = inverse(&inner(&directions, &image), settings.shrinkage)?;

        let steps = &inverse * inner(&directions, &residual);
        gemm_add(view_mut(&mut weights), 1.0, view(&directions), view(&steps));
        gemm_add(view_mut(&mut residual), -1.0, view(&image), view(&steps));
        let overlaps = &inverse * inner(&image, &residual);
        wanted.copy_from(&residual);
        gemm_add(view_mut(&mut wanted), -1.0, view(&directions), view(&overlaps));

        objective.push(-0.5 * (weights.dot(means) + weights.dot(&residual)));
        ctx.progress("discriminant", objective.len(), settings.classifier_iterations)?;
    }
}

/// `left' right`.
fn inner(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    product(view(left).transpose(), view(right))
}

/// The inverse of a matrix that, but for rounding, is symmetric with no eigenvalue under `least`.
fn inverse(matrix: &DMatrix<f64>, least: f64) -> Result<DMatrix<f64>> {
    if matrix.is_empty() {
        return Ok(matrix.clone());
    }
    let (values, axes) = symmetric_eigen(&((matrix + matrix.transpose()) / 2.0)).map_err(Error::numerical)?;
    let scaled =
        DMatrix::from_fn(values.len(), values.len(), |row, axis| axes[(row, axis)] / values[axis].max(least));
    Ok(scaled * axes.transpose())
}
