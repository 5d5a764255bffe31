//! Block conjugate gradients. Every class moves along the directions of all classes, so they share the
//! work of finding the scatter's large eigenvalues as well as each pass over the vectors.

use super::scatter::{MANY_CLASSES, Scatter};
use crate::axes::leading_axes;
use sonodict_core::{Context, DMatrix, Error, Random, Real, Result, Trace};
use sonodict_kernels::{gemm_add, product, symmetric_eigen, view, view_mut};

/// Solves `(S + shrinkage I) weights = means`.
pub(super) fn solve<T: Real>(
    scatter: &Scatter<T>,
    shrinkage: f64,
    iterations: usize,
    tolerance: f64,
    ctx: &Context,
) -> Result<(DMatrix<f64>, Trace)> {
    let means = &scatter.means;
    let share = tolerance.max(T::epsilon().as_f64()).powi(2);
    let (mut weights, mut residual) = match scatter.solve_directly(shrinkage, ctx)? {
        Some(start) => {
            if means.ncols() > MANY_CLASSES && solves_a_mix(scatter, &start, shrinkage, share) {
                return Ok((start, Trace::new(Vec::new(), true)));
            }
            let residual = means - scatter.apply(&start) - shrinkage * &start;
            (start, residual)
        }
        None => (DMatrix::zeros(means.nrows(), means.ncols()), means.clone()),
    };
    let mut wanted = residual.clone();
    let goals: Vec<f64> = means.column_iter().map(|first| share * first.norm_squared()).collect();
    let mut objective = Vec::new();
    loop {
        let solved = residual.column_iter().zip(&goals).all(|(left, &goal)| left.norm_squared() <= goal);
        if solved || objective.len() == iterations {
            return Ok((weights, Trace::new(objective, solved)));
        }
        // The wanted directions are dependent from the start, since the means are centred.
        let (_, directions) = leading_axes(&wanted, &inner(&wanted, &wanted), 1e-13)?;
        let mut image = scatter.apply(&directions);
        image.zip_apply(&directions, |image, direction| *image += shrinkage * direction);
        let solve = solver(&inner(&directions, &image), shrinkage)?;

        let steps = solve(inner(&directions, &residual));
        gemm_add(view_mut(&mut weights), 1.0, view(&directions), view(&steps));
        gemm_add(view_mut(&mut residual), -1.0, view(&image), view(&steps));
        let overlaps = solve(inner(&image, &residual));
        wanted.copy_from(&residual);
        gemm_add(view_mut(&mut wanted), -1.0, view(&directions), view(&overlaps));

        objective.push(-0.5 * (weights.dot(means) + weights.dot(&residual)));
        ctx.progress("discriminant", objective.len(), iterations)?;
    }
}

/// Whether `weights` leave at most this `share` of the smallest class's square in a random mix of the classes. The
/// mix has about the sum of their squared residuals, and costs as much as one.
fn solves_a_mix<T: Real>(scatter: &Scatter<T>, weights: &DMatrix<f64>, shrinkage: f64, share: f64) -> bool {
    let mut random = Random::new(0, 0);
    let signs = DMatrix::from_fn(weights.ncols(), 1, |_, _| if random.bits() & 1 == 0 { 1.0 } else { -1.0 });
    let [mixed, wanted] = [weights, &scatter.means].map(|columns| product(view(columns), view(&signs)));
    let squares = scatter.means.column_iter().map(|mean| mean.norm_squared()).filter(|&square| square > 0.0);
    (wanted - scatter.apply(&mixed) - shrinkage * mixed).norm_squared()
        <= share * squares.fold(f64::MAX, f64::min)
}

/// `left' right`.
fn inner(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    product(view(left).transpose(), view(right))
}

/// Solves systems in a `matrix` that is symmetric with no eigenvalue under `least`, but for the rounding of a scatter
/// in single precision. That can make it indefinite, so its eigenvalues are floored, which a Cholesky factor cannot do.
fn solver(matrix: &DMatrix<f64>, least: f64) -> Result<impl Fn(DMatrix<f64>) -> DMatrix<f64> + use<>> {
    let (values, axes) = match matrix.is_empty() {
        true => (Default::default(), matrix.clone()),
        false => symmetric_eigen(&((matrix + matrix.transpose()) / 2.0)).map_err(Error::numerical)?,
    };
    Ok(move |sides: DMatrix<f64>| {
        let mut along = inner(&axes, &sides);
        along.row_iter_mut().zip(values.iter()).for_each(|(mut row, value)| row /= value.max(least));
        product(view(&axes), view(&along))
    })
}
