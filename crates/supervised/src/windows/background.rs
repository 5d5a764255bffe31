//! Ridge regression of a few examples against a whole archive.
//!
//! The archive's part of the normal equations is factorised once. Each class then needs only a system of the size
//! of its own examples (the Woodbury identity), which also tells how each would score if it were left out.

use super::direction::Direction;
use super::ridge::{check_width, not_finite, scatter};
use super::window::Window;
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{Context, DMatrix, Restore, Result, Save, check};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{Cholesky, product, view};
use sonodict_linear::gram;
use std::collections::BTreeMap;

/// A window that is known to hold a class, or known not to.
#[derive(Clone, Debug)]
pub struct Example {
    /// The window.
    pub window: Window,
    /// Whether it holds the class.
    pub is_right: bool,
    /// Its weight, where a window of the archive has 1.
    pub weight: f32,
    /// Examples of one group are held out together.
    pub group: usize,
}

/// Windows that are taken to hold none of the classes. It does not depend on any example.
#[derive(Clone, Debug)]
pub struct Background {
    direction: Direction,
    /// The factor of the normal equations, or with fewer windows than features that of their inner products.
    factor: Cholesky,
    /// In that case the windows, each over the root of the ridge; and the ridge.
    span: Option<(DMatrix<f32>, f32)>,
}

impl Background {
    /// From a sample of an `archive`, and `decoys`: other sounds, which the archive may lack.
    pub fn fit(archive: &[&Window], decoys: &[&Window], ridge: f64, ctx: &Context) -> Result<Self> {
        /// Decoys make up this many windows to standardise by.
        const ENOUGH: usize = 500;
        check::positive("ridge", ridge)?;
        let windows = [archive, decoys].concat();
        let direction = Direction::fit(&windows[..archive.len().max(ENOUGH).min(windows.len())])?;
        check_width(&direction)?;
        windows.iter().try_for_each(|window| check::rows(window.width(), direction.width()))?;
        let rows = direction.width() + 1;
        let (mut matrix, added, span) = if 2 * windows.len() < rows {
            let vectors = direction.of(&windows) / (ridge as f32).sqrt();
            (gram(&vectors, ctx)?, 1.0, Some((vectors, ridge as f32)))
        } else {
            let vectors =
                |chunk: &[usize]| direction.of(&Vec::from_iter(chunk.iter().map(|&at| windows[at])));
            (
                scatter(&Vec::from_iter(0..windows.len()), &vec![1.0; windows.len()], rows, vectors, ctx)?
                    .cast(),
                ridge,
                None,
            )
        };
        (0..matrix.nrows()).for_each(|at| matrix[(at, at)] += added);
        Ok(Self { direction, factor: Cholesky::new(matrix).ok_or_else(not_finite)?, span })
    }

    /// What the weights apply to.
    pub fn direction(&self) -> &Direction {
        &self.direction
    }

    /// The inverse of the normal equations times each column.
    fn solve(&self, vectors: &DMatrix<f32>) -> DMatrix<f32> {
        let solve = |sides: &DMatrix<f32>| {
            let part = |own: &[f32]| {
                let own = DMatrix::from_iterator(
                    sides.nrows(),
                    own.len() / sides.nrows(),
                    own.iter().map(|&x| x.into()),
                );
                Vec::from_iter(self.factor.solve(own).iter().map(|&x| x as f32))
            };
            let parts: Vec<_> = sides.as_slice().par_chunks(64 * sides.nrows()).map(part).collect();
            DMatrix::from_vec(sides.nrows(), sides.ncols(), parts.concat())
        };
        let Some((windows, ridge)) = &self.span else { return solve(vectors) };
        let shares = solve(&product(view(windows).transpose(), view(vectors)));
        (vectors - product(view(windows), view(&shares))) / *ridge
    }

    /// The weights that tell the right `examples` from the wrong ones and the background, and the score that each
    /// example gets from a fit without its group.
    pub fn fit_class(&self, examples: &[Example]) -> Result<(Vec<f32>, Vec<f32>)> {
        check::some_clips(examples.len())?;
        for example in examples {
            check::rows(example.window.width(), self.direction.width())?;
            check::positive("weight", example.weight.into())?;
        }
        let (count, vectors) =
            (examples.len(), self.direction.of(&Vec::from_iter(examples.iter().map(|it| &it.window))));
        let solved = self.solve(&vectors);
        let mut kernel = product(view(&vectors).transpose(), view(&solved)).cast::<f64>();
        (0..count).for_each(|at| kernel[(at, at)] += f64::from(examples[at].weight).recip());
        let inverse = Cholesky::new(kernel).ok_or_else(not_finite)?.solve(DMatrix::identity(count, count));
        let targets = DMatrix::from_fn(count, 1, |at, _| f64::from(examples[at].is_right));
        let duals = product(view(&inverse), view(&targets));

        let (mut groups, mut held_out) = (BTreeMap::<_, Vec<usize>>::new(), vec![0.0; count]);
        examples
            .iter()
            .enumerate()
            .for_each(|(at, example)| groups.entry(example.group).or_default().push(at));
        for members in groups.values() {
            let own =
                Cholesky::new(inverse.select_rows(members).select_columns(members)).ok_or_else(not_finite)?;
            let errors = own.solve(duals.select_rows(members));
            members.iter().zip(&errors).for_each(|(&at, error)| held_out[at] = (targets[at] - error) as f32);
        }
        Ok((product(view(&solved), view(&duals.map(|dual| dual as f32))).data.into(), held_out))
    }
}

impl Save for Background {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let factor = self.factor.factor();
        let lower = (0..factor.ncols())
            .flat_map(|at| &factor.as_slice()[at * (factor.nrows() + 1)..][..factor.nrows() - at]);
        let state = State::new(Self::KIND).with_vector("factor", &Vec::from_iter(lower.copied()));
        Ok(self.direction.saved_in(match &self.span {
            Some((windows, ridge)) => state.with("ridge", ridge).with_matrix("windows", windows),
            None => state,
        }))
    }
}

impl Restore for Background {
    const KIND: &str = "background";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let (direction, lower) = (Direction::restore_from(state)?, state.vector::<f64>("factor")?);
        let span =
            state.get::<Option<f32>>("ridge")?.map(|ridge| state.matrix("windows").map(|it| (it, ridge)));
        let span: Option<(DMatrix<f32>, f32)> = span.transpose()?;
        let size = span.as_ref().map_or(direction.width() + 1, |(windows, _)| windows.ncols());
        state.check_shapes(span.iter().all(|(windows, _)| windows.nrows() == direction.width() + 1))?;
        state.check_shapes(lower.len() == size * (size + 1) / 2)?;
        let (mut factor, mut rest) = (DMatrix::zeros(size, size), &lower[..]);
        for at in 0..size {
            let column;
            (column, rest) = rest.split_at(size - at);
            factor.as_mut_slice()[at * (size + 1)..][..column.len()].copy_from_slice(column);
        }
        Ok(Self { direction, factor: Cholesky::from_factor(factor), span })
    }
}
