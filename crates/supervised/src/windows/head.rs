//! A fitted head.

use super::calibration::{Calibration, sigmoid};
use super::direction::Direction;
use super::window::Window;
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{Classifier, DMatrix, DMatrixView, Restore, Result, Save, check};
use sonodict_kernels::{gemm, view, view_mut};

/// How a window's score takes in those around it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Smoothing {
    /// The windows on each side.
    pub reach: usize,
    /// The share of the score that is their mean, with the window itself.
    pub share: f32,
}

impl Smoothing {
    /// The score of window `at` among so many `windows`, whose own are given by `score`.
    pub fn at(self, at: usize, windows: usize, score: impl Fn(usize) -> f32) -> f32 {
        let near = at.saturating_sub(self.reach)..windows.min(at + self.reach + 1);
        let mean = near.clone().map(&score).sum::<f32>() / near.len() as f32;
        (1.0 - self.share) * score(at) + self.share * mean
    }
}

/// Scores each class in a window: about 1 where it is present, and 0 where it is absent.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    /// What the weights apply to.
    pub direction: Direction,
    /// A column for each class.
    pub weights: DMatrix<f32>,
    /// What is done to the scores before their calibration.
    pub smoothing: Smoothing,
    /// That of each class.
    pub calibrations: Vec<Calibration>,
}

impl Head {
    /// The score of each class, before smoothing. It is 0 in digital silence.
    pub fn scores(&self, window: &Window) -> Result<Vec<f32>> {
        check::rows(window.width() + 1, self.weights.nrows())?;
        let mut scores = DMatrix::zeros(self.weights.ncols(), 1);
        if !window.is_silent() {
            gemm(view_mut(&mut scores), view(&self.weights).transpose(), view(&self.direction.of(&[window])));
        }
        Ok(scores.data.into())
    }

    /// One class against its absence, on the output of the direction as a stage. It is for explanations.
    pub fn classifier(&self, class: usize) -> impl Classifier<f32> + use<> {
        OneClass {
            weights: self.weights.column(class).as_slice().to_vec(),
            calibration: self.calibrations[class],
        }
    }
}

struct OneClass {
    weights: Vec<f32>,
    calibration: Calibration,
}

impl OneClass {
    fn scores(&self, vectors: DMatrixView<'_, f32>) -> Result<Vec<f32>> {
        check::rows(vectors.nrows() + 1, self.weights.len())?;
        let score = |at| vectors.column(at).iter().chain(&[1.0]).zip(&self.weights).map(|(x, w)| x * w).sum();
        Ok((0..vectors.ncols()).map(score).collect())
    }
}

impl Save for OneClass {}

impl Classifier<f32> for OneClass {
    fn probabilities(&self, vectors: DMatrixView<'_, f32>) -> Result<DMatrix<f32>> {
        let log_odds = self.scores(vectors)?.into_iter().map(|score| self.calibration.log_odds(score));
        Ok(DMatrix::from_iterator(2, vectors.ncols(), log_odds.flat_map(|own| [own, -own].map(sigmoid))))
    }

    fn gradient(&self, vectors: DMatrixView<'_, f32>, contrast: &[f32]) -> Result<Option<DMatrix<f32>>> {
        let scores = self.scores(vectors)?;
        let slope = |at: usize| contrast[0] * self.calibration.derivative(scores[at]);
        Ok(Some(DMatrix::from_fn(vectors.nrows(), scores.len(), |row, at| slope(at) * self.weights[row])))
    }
}

impl Save for Head {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND).with("smoothing", &self.smoothing);
        let state = state.with("calibrations", &self.calibrations).with_matrix("weights", &self.weights);
        Ok(self.direction.saved_in(state))
    }
}

impl Restore for Head {
    const KIND: &str = "window-head";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let (direction, weights) = (Direction::restore_from(state)?, state.matrix("weights")?);
        let (smoothing, calibrations): (Smoothing, Vec<_>) =
            (state.get("smoothing")?, state.get("calibrations")?);
        state.check_shapes(weights.shape() == (direction.width() + 1, calibrations.len()))?;
        state.check_shapes(smoothing.reach <= 64 && (0.0..=1.0).contains(&smoothing.share))?;
        Ok(Self { direction, weights, smoothing, calibrations })
    }
}

sonodict_core::serialized_as_state!(Head);
