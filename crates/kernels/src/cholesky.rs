//! Solving with a positive definite matrix.

use crate::operand::{view, view_mut};
use faer::Par;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use nalgebra::DMatrix;

/// The lower triangle `L` with `L L' = A`, for a positive definite `A`.
#[derive(Clone, Debug)]
pub struct Cholesky(DMatrix<f64>);

impl Cholesky {
    /// Factorises `matrix` in place, or gives `None` if it is not positive definite. Only the lower triangle is read.
    pub fn new(mut matrix: DMatrix<f64>) -> Option<Self> {
        let scratch = cholesky_in_place_scratch::<f64>(matrix.nrows(), Par::Seq, Default::default());
        let mut scratch = MemBuffer::new(scratch);
        let stack = MemStack::new(&mut scratch);
        cholesky_in_place(view_mut(&mut matrix), Default::default(), Par::Seq, stack, Default::default())
            .ok()?;
        matrix.fill_upper_triangle(0.0, 1);
        Some(Self(matrix))
    }

    /// From `L`, as [`factor`](Self::factor) gave it.
    pub fn from_factor(lower: DMatrix<f64>) -> Self {
        Self(lower)
    }

    /// `L`.
    pub fn factor(&self) -> &DMatrix<f64> {
        &self.0
    }

    /// The `X` with `A X = sides`.
    pub fn solve(&self, sides: DMatrix<f64>) -> DMatrix<f64> {
        self.solve_upper(self.solve_lower(sides))
    }

    /// The `X` with `L X = sides`.
    pub fn solve_lower(&self, mut sides: DMatrix<f64>) -> DMatrix<f64> {
        solve_lower_triangular_in_place(view(&self.0), view_mut(&mut sides), Par::Seq);
        sides
    }

    /// The `X` with `L' X = sides`.
    pub fn solve_upper(&self, mut sides: DMatrix<f64>) -> DMatrix<f64> {
        solve_upper_triangular_in_place(view(&self.0).transpose(), view_mut(&mut sides), Par::Seq);
        sides
    }
}

/// The lower triangular `P` with `P matrix P' = I`, or `None` if `matrix` is not positive definite. It is for a
/// model that stores the map; to solve a system, use [`Cholesky`].
pub fn whitener(matrix: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let mut inverse = DMatrix::zeros(matrix.nrows(), matrix.nrows());
    invert_lower_triangular(view_mut(&mut inverse), view(Cholesky::new(matrix.clone())?.factor()), Par::Seq);
    Some(inverse)
}
