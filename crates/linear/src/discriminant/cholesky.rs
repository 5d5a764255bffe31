//! The Cholesky factor of a Gram matrix with a ridge, in panels of columns so that the work is products.

use sonodict_core::{Context, DMatrix, Real, Result};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{MatRef, gemm, gemm_add, product, view, view_mut, whitener};

/// The columns in a panel.
const WIDTH: usize = 96;

/// The lower triangle `L` with `L L' = X'X + ridge I`.
pub struct Cholesky(Vec<Panel>);

/// Consecutive columns of `L`.
struct Panel {
    /// The inverse of their block on the diagonal.
    inverse: DMatrix<f64>,
    /// Their rows under that block.
    below: DMatrix<f64>,
}

impl Cholesky {
    /// The factor for the columns `vectors`, or none if rounding outweighs the ridge.
    pub fn of_gram<T: Real>(vectors: MatRef<'_, T>, ridge: f64, ctx: &Context) -> Result<Option<Self>> {
        let count = vectors.ncols();
        let from_diagonal_down = |panel: usize| {
            ctx.check_cancelled()?;
            let (first, height) = (panel * WIDTH, count - panel * WIDTH);
            let mut gram = DMatrix::zeros(WIDTH.min(height), height);
            let own = vectors.subcols(first, gram.nrows());
            gemm(view_mut(&mut gram), own.transpose(), vectors.subcols(first, height));
            let mut gram = gram.transpose().map(T::as_f64);
            (0..gram.ncols()).for_each(|at| gram[(at, at)] += ridge);
            Ok(gram)
        };
        let panels = (0..count.div_ceil(WIDTH)).into_par_iter().map(from_diagonal_down);
        Ok(Self::factor(panels.collect::<Result<_>>()?))
    }

    /// `pending` holds the matrix's panels, each from the diagonal down.
    fn factor(mut pending: Vec<DMatrix<f64>>) -> Option<Self> {
        let mut panels = Vec::new();
        while !pending.is_empty() {
            let columns = pending.remove(0);
            let (height, width) = columns.shape();
            let inverse = whitener(&columns.rows(0, width).into_owned())?;
            let below = product(view(&columns).subrows(width, height - width), view(&inverse).transpose());
            pending.par_iter_mut().for_each(|later| {
                let (height, width) = later.shape();
                let rows = view(&below).subrows(below.nrows() - height, height);
                gemm_add(view_mut(later), -1.0, rows, rows.subrows(0, width).transpose());
            });
            panels.push(Panel { inverse, below });
        }
        Some(Self(panels))
    }

    /// `(L L')^-1 sides`.
    pub fn solve(&self, mut sides: DMatrix<f64>) -> DMatrix<f64> {
        for (index, Panel { inverse, below }) in self.0.iter().enumerate() {
            let (first, width) = (index * WIDTH, inverse.nrows());
            let solved = product(view(inverse), view(&sides).subrows(first, width));
            sides.rows_mut(first, width).copy_from(&solved);
            let later = view_mut(&mut sides).subrows_mut(first + width, below.nrows());
            gemm_add(later, -1.0, view(below), view(&solved));
        }
        for (index, Panel { inverse, below }) in self.0.iter().enumerate().rev() {
            let (first, width) = (index * WIDTH, inverse.nrows());
            let (mut own, later) =
                (sides.rows(first, width).into_owned(), view(&sides).subrows(first + width, below.nrows()));
            gemm_add(view_mut(&mut own), -1.0, view(below).transpose(), later);
            sides.rows_mut(first, width).copy_from(&product(view(inverse).transpose(), view(&own)));
        }
        sides
    }
}
