//! The vector that a head sees.

use super::window::Window;
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{Clips, DMatrix, Result, Save, Stage, check};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{normalize, vectorized};

/// Standardises a window's features and scales them to unit length, without which every loud and unusual sound would
/// score high. A last value of 1 stands for the intercept.
#[derive(Clone, Debug, PartialEq)]
pub struct Direction {
    centre: Vec<f32>,
    scales: Vec<f32>,
}

impl Direction {
    /// From some windows of one width.
    pub fn fit(windows: &[&Window]) -> Result<Self> {
        /// The share of the mean deviation that is added to each, so that a feature which hardly varies stays small.
        const FLOOR: f64 = 0.5;
        check::some_clips(windows.len())?;
        let (width, count) = (windows[0].width(), windows.len() as f64);
        check::within("features", width, 1..=usize::MAX)?;
        windows.iter().try_for_each(|window| check::rows(window.width(), width))?;
        let (mut sums, mut squares) = (vec![0.0; width], vec![0.0; width]);
        vectorized!(|| {
            for window in windows {
                for ((sum, square), x) in
                    sums.iter_mut().zip(&mut squares).zip(window.features().map(f64::from))
                {
                    (*sum, *square) = (*sum + x, *square + x * x);
                }
            }
        });
        let deviation =
            |(sum, square): (&f64, &f64)| (square / count - (sum / count).powi(2)).max(0.0).sqrt();
        let deviations = Vec::from_iter(sums.iter().zip(&squares).map(deviation));
        let floor = FLOOR * deviations.iter().sum::<f64>() / width as f64 + 1e-12;
        Ok(Self {
            centre: sums.iter().map(|sum| (sum / count) as f32).collect(),
            scales: deviations.iter().map(|deviation| (deviation + floor).recip() as f32).collect(),
        })
    }

    /// The number of features that it takes.
    pub fn width(&self) -> usize {
        self.centre.len()
    }

    /// A column for each of `windows`.
    pub fn of(&self, windows: &[&Window]) -> DMatrix<f32> {
        let rows = self.width() + 1;
        let mut values = vec![1.0; rows * windows.len()];
        let columns = values.par_chunks_mut(rows).zip(windows).with_min_len(64);
        columns.for_each(|(column, window)| self.write(window.features(), column));
        DMatrix::from_vec(rows, windows.len(), values)
    }

    #[cfg(feature = "serde")]
    pub(super) fn saved_in(&self, state: State) -> State {
        state.with_vector("centre", &self.centre).with_vector("scales", &self.scales)
    }

    #[cfg(feature = "serde")]
    pub(super) fn restore_from(state: &State) -> Result<Self> {
        let (centre, scales) = (state.vector("centre")?, state.vector("scales")?);
        state
            .check_shapes(!centre.is_empty() && centre.len() == scales.len())
            .map(|()| Self { centre, scales })
    }

    fn write(&self, features: impl Iterator<Item = f32>, column: &mut [f32]) {
        let column = &mut column[..self.width()];
        vectorized!(|| {
            for (((out, x), mean), scale) in
                column.iter_mut().zip(features).zip(&self.centre).zip(&self.scales)
            {
                *out = ((x - mean) * scale).clamp(-1e12, 1e12);
            }
        });
        normalize(column);
    }
}

impl Save for Direction {}

/// As a stage it leaves out the 1, so that each row stands for its own feature.
impl Stage<f32> for Direction {
    fn transform(&self, clips: &Clips) -> Result<Clips> {
        check::rows(clips.rows(), self.width())?;
        let mut values = clips.as_slice().to_vec();
        for (column, features) in values.chunks_mut(self.width()).zip(clips.as_slice().chunks(self.width())) {
            self.write(features.iter().copied(), column);
        }
        clips.with_columns(DMatrix::from_vec(self.width(), clips.columns(), values))
    }

    fn locate(&self, _: &Clips, _: &Clips, evidence: &DMatrix<f32>) -> Option<DMatrix<f32>> {
        Some(evidence.clone())
    }
}
