//! A window's features: the root of the mean, deviation and maximum of each activation over its time.
//!
//! The activations are computed once, and summarised for each step. Windows that overlap share those summaries.

use super::views::{PATCH_REACH, REACH, View};
use sonodict_core::{Axes, Clips, DMatrix, Error, Result, Stage};
use sonodict_core::{Restore, Save, State, limits};
use sonodict_factorize::PatchDictionaryModel;
use sonodict_kernels::vectorized;
use std::ops::Range;

/// Every view has a whole number of columns in this many frames.
const UNIT: usize = 4;
/// The most steps in a window, and the most frames.
const WINDOW_STEPS: usize = 8;
const WINDOW_FRAMES: usize = 96;

/// The length of the windows that a matcher scores, and the step from one to the next.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct WindowGrid {
    /// The values in a frame.
    pub(super) rows: usize,
    /// The frames from one window to the next.
    pub(super) step: usize,
    /// The steps in a window.
    pub(super) window: usize,
    /// A peak has no higher window within this many steps.
    pub(super) separation: usize,
}

impl WindowGrid {
    /// The steps on each side that a step's activations depend on.
    pub(super) fn context(&self) -> usize {
        REACH.div_ceil(self.step)
    }

    /// The length of a window with its context.
    pub fn piece_frames(&self) -> usize {
        (self.window + 2 * self.context()) * self.step
    }

    fn is_valid(&self) -> bool {
        (1..=limits::BANDS).contains(&self.rows)
            && (1..=WINDOW_STEPS).contains(&self.window)
            && (1..=WINDOW_FRAMES).contains(&self.step)
            && self.step.is_multiple_of(UNIT)
    }
}

/// For each activation in one step: its mean, its mean square and its maximum.
#[derive(Clone, Default)]
pub(super) struct Summary([Vec<f32>; 3]);

impl Summary {
    /// Adds the activations of one more view.
    fn extend(&mut self, columns: &[f32], rows: usize) {
        let (known, share) = (self.0[0].len(), rows as f32 / columns.len() as f32);
        let [means, squares, maxima] = self.0.each_mut().map(|values| {
            values.resize(known + rows, 0.0);
            &mut values[known..]
        });
        vectorized!(move || {
            for column in columns.chunks_exact(rows) {
                let totals = means.iter_mut().zip(&mut *squares).zip(&mut *maxima);
                for (((mean, square), maximum), &x) in totals.zip(column) {
                    (*mean, *square, *maximum) = (*mean + share * x, *square + share * x * x, maximum.max(x));
                }
            }
        });
    }
}

/// The features of the window that consists of `steps`.
pub(super) fn pool(steps: &[Summary]) -> Vec<f32> {
    let (count, share) = (steps[0].0[0].len(), 1.0 / steps.len() as f32);
    let mut features = vec![0.0f32; 3 * count];
    vectorized!(|| {
        let (moments, maxima) = features.split_at_mut(2 * count);
        let (means, squares) = moments.split_at_mut(count);
        for Summary(step) in steps {
            means.iter_mut().zip(&step[0]).for_each(|(mean, x)| *mean += share * x);
            squares.iter_mut().zip(&step[1]).for_each(|(square, x)| *square += share * x);
            maxima.iter_mut().zip(&step[2]).for_each(|(maximum, &x)| *maximum = maximum.max(x));
        }
        squares
            .iter_mut()
            .zip(means)
            .for_each(|(square, mean)| *square = (*square - *mean * *mean).max(0.0).sqrt());
        features.iter_mut().for_each(|feature| *feature = feature.sqrt());
    });
    features
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct WindowEncoder {
    pub grid: WindowGrid,
    views: Vec<(View, PatchDictionaryModel)>,
}

fn matrix(values: &[f32], rows: usize) -> DMatrix<f32> {
    DMatrix::from_column_slice(rows, values.len() / rows, values)
}

impl WindowEncoder {
    /// The summaries of some `steps` of `powers`, which are whole steps.
    pub fn summaries(&self, powers: &[f32], steps: Range<usize>) -> Result<Vec<Summary>> {
        let WindowGrid { rows, step, .. } = self.grid;
        let around = |reach: usize| {
            steps.start.saturating_sub(reach)..(steps.end + reach).min(powers.len() / (step * rows))
        };
        let (wide, near) = (around(self.grid.context()), around(PATCH_REACH.div_ceil(step)));
        let mut summaries = vec![Summary::default(); steps.len()];
        for (view, dictionary) in &self.views {
            let seen = view.of(&powers[wide.start * step * rows..wide.end * step * rows], rows);
            let values = seen.len() / wide.len();
            let seen = matrix(&seen[(near.start - wide.start) * values..][..near.len() * values], rows);
            let activations = dictionary.transform(&Clips::single(seen, Axes::default())?)?;
            if !activations.columns().is_multiple_of(near.len()) {
                return Err(Error::data("the patches do not fit the steps", "search again"));
            }
            let by_step = activations.as_slice().chunks_exact(activations.as_slice().len() / near.len());
            for (summary, columns) in summaries.iter_mut().zip(by_step.skip(steps.start - near.start)) {
                summary.extend(columns, activations.rows());
            }
        }
        Ok(summaries)
    }

    /// The features of the window in the middle of a piece.
    pub fn middle(&self, piece: &[f32]) -> Result<Vec<f32>> {
        let first = self.grid.context();
        Ok(pool(&self.summaries(piece, first..first + self.grid.window)?))
    }

    pub fn save(&self, mut state: State) -> Result<State> {
        for (view, dictionary) in &self.views {
            state = state.with_part(dictionary.save()?.with("view", view));
        }
        Ok(state.with("grid", &self.grid))
    }

    pub fn restore(state: &State) -> Result<Self> {
        let grid: WindowGrid = state.get("grid")?;
        let restore = |part: &State| Ok((part.get("view")?, PatchDictionaryModel::restore(part)?));
        let views: Vec<(View, _)> = state.parts.iter().map(restore).collect::<Result<_>>()?;
        let is_valid = |view: &View| UNIT.is_multiple_of(view.merged) && view.is_valid();
        state.check_shapes(
            grid.is_valid() && !views.is_empty() && views.iter().all(|(view, _)| is_valid(view)),
        )?;
        Ok(Self { grid, views })
    }
}
