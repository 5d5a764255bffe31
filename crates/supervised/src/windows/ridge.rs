//! Weighted ridge regression on windows, for many sets of targets, with scores that are held out by fold.
//!
//! The cost is linear in the windows. With fewer windows than features, it works in the space that they span.

use super::direction::Direction;
use super::window::Window;
use sonodict_core::{Context, DMatrix, Error, Result};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{Cholesky, product, view};
use sonodict_linear::gram;

/// The most features of a window. A fit holds five square matrices of that size.
pub const MOST_FEATURES: usize = 4096;
pub(super) const FOLDS: usize = 4;
/// The windows that are in `f32` at one time.
const CHUNK: usize = 2048;

pub(super) fn check_width(direction: &Direction) -> Result<()> {
    let problem = format!("its steps give {} features for a window", direction.width());
    let fault = || Error::setting("recipe", problem, format!("keep to {MOST_FEATURES}, as `windows` does"));
    (direction.width() <= MOST_FEATURES).then_some(()).ok_or_else(fault)
}

pub(super) fn not_finite() -> Error {
    Error::data("the features of the windows are not finite", "check the recordings")
}

/// The sum of `weight x x'` over the columns `x` that `vectors` gives for each chunk of `members`.
pub(super) fn scatter(
    members: &[usize],
    weights: &[f32],
    rows: usize,
    vectors: impl Fn(&[usize]) -> DMatrix<f32>,
    ctx: &Context,
) -> Result<DMatrix<f32>> {
    let mut sum = DMatrix::zeros(rows, rows);
    for chunk in members.chunks(CHUNK) {
        let mut own = vectors(chunk);
        own.column_iter_mut().zip(chunk).for_each(|(mut vector, &at)| vector *= weights[at].sqrt());
        sum += gram::<f32, f32>(&own.transpose(), ctx)?;
    }
    Ok(sum)
}

pub(super) struct FoldedRidge<'a> {
    windows: &'a [&'a Window],
    direction: &'a Direction,
    weights: &'a [f32],
    /// The windows of each fold.
    members: [Vec<usize>; FOLDS],
    /// The factor of the windows' inner products. Its rows have the same, so they can stand for the windows.
    span: Option<Cholesky>,
    /// Those of the normal equations without each fold, and then with all.
    factors: Vec<Cholesky>,
}

impl<'a> FoldedRidge<'a> {
    pub fn new(
        windows: &'a [&'a Window],
        direction: &'a Direction,
        weights: &'a [f32],
        folds: &[usize],
        ridge: f64,
        ctx: &Context,
    ) -> Result<Self> {
        /// Keeps identical windows apart.
        const JITTER: f64 = 1e-3;
        check_width(direction)?;
        let span = (windows.len() <= direction.width()).then(|| {
            let products: DMatrix<f64> = gram(&direction.of(windows), ctx)?;
            Cholesky::new(products + JITTER * DMatrix::identity(windows.len(), windows.len()))
                .ok_or_else(not_finite)
        });
        let members = std::array::from_fn(|fold| (0..folds.len()).filter(|&at| folds[at] == fold).collect());
        let mut this =
            Self { windows, direction, weights, members, span: span.transpose()?, factors: Vec::new() };
        let of_fold =
            |members: &Vec<usize>| scatter(members, weights, this.rows(), |at| this.vectors(at), ctx);
        let scatters = this.members.iter().map(of_fold).collect::<Result<Vec<_>>>()?;
        let factor = |left_out: usize| {
            let mut sum = DMatrix::from_diagonal_element(this.rows(), this.rows(), ridge);
            for (_, own) in scatters.iter().enumerate().filter(|(fold, _)| *fold != left_out) {
                sum.as_mut_slice()
                    .iter_mut()
                    .zip(own.as_slice())
                    .for_each(|(sum, &own)| *sum += f64::from(own));
            }
            ctx.check_cancelled().and_then(|()| Cholesky::new(sum).ok_or_else(not_finite))
        };
        this.factors = (0..FOLDS + 1).into_par_iter().map(factor).collect::<Result<_>>()?;
        Ok(this)
    }

    fn rows(&self) -> usize {
        if self.span.is_some() { self.windows.len() } else { self.direction.width() + 1 }
    }

    fn vectors(&self, chunk: &[usize]) -> DMatrix<f32> {
        match &self.span {
            Some(span) => {
                DMatrix::from_fn(self.rows(), chunk.len(), |row, at| span.factor()[(chunk[at], row)] as f32)
            }
            None => self.direction.of(&Vec::from_iter(chunk.iter().map(|&at| self.windows[at]))),
        }
    }

    /// For `targets` of classes x windows: the weights from all windows, and the scores that each window gets from
    /// the other folds.
    pub fn solve(&self, targets: &DMatrix<f32>) -> (DMatrix<f32>, DMatrix<f32>) {
        let (classes, zeros) = (targets.nrows(), || DMatrix::<f64>::zeros(self.rows(), targets.nrows()));
        let side = |members: &Vec<usize>| {
            members.chunks(CHUNK).fold(zeros(), |sum, chunk| {
                let weighted = |at: usize, class| self.weights[chunk[at]] * targets[(class, chunk[at])];
                let weighted = DMatrix::from_fn(chunk.len(), classes, weighted);
                sum + product(view(&self.vectors(chunk)), view(&weighted)).cast::<f64>()
            })
        };
        let sides = Vec::from_iter(self.members.iter().map(side));
        let all = sides.iter().fold(zeros(), |sum, side| sum + side);
        let solve =
            |fold: usize| self.factors[fold].solve(sides.get(fold).map_or(all.clone(), |own| &all - own));
        let solutions: Vec<DMatrix<f64>> = (0..FOLDS + 1).into_par_iter().map(solve).collect();
        let mut held_out = DMatrix::zeros(classes, self.windows.len());
        for (members, solution) in self.members.iter().zip(&solutions) {
            let weights = solution.map(|weight| weight as f32);
            for chunk in members.chunks(CHUNK) {
                let scores = product(view(&weights).transpose(), view(&self.vectors(chunk)));
                chunk.iter().zip(scores.column_iter()).for_each(|(&at, own)| held_out.set_column(at, &own));
            }
        }
        let weights = match &self.span {
            None => solutions[FOLDS].map(|weight| weight as f32),
            Some(span) => {
                let duals = span.solve_upper(solutions[FOLDS].clone()).map(|dual| dual as f32);
                product(view(&self.direction.of(self.windows)), view(&duals))
            }
        };
        (weights, held_out)
    }
}
