//! Finds one sound from a few examples. Time is counted in frames of powers, as in [`events`](crate::events).
//!
//! `describe` turns a window into the pooled activations of a patch dictionary for each of the `views`. `fit`
//! weighs their `direction` by `ridge` regression, from examples that `mix` has put into backgrounds, and `stream` picks the score's peaks.

mod describe;
mod direction;
mod fit;
mod mix;
mod ridge;
mod stream;
#[cfg(test)]
mod tests;
mod views;

use describe::Describer;
pub use describe::WindowGrid;
use direction::Direction;
pub use fit::{Candidate, MatcherTrainer};
pub use mix::Example;
use sonodict_core::{Result, State};
pub use stream::{Peak, PeakStream};

/// Gives each window of a recording the log odds that it holds the sound.
#[derive(Clone, Debug, PartialEq)]
pub struct Matcher {
    describer: Describer,
    direction: Direction,
    weights: Vec<f32>,
    bias: f32,
}

impl Matcher {
    /// Its kind in a model file.
    pub const KIND: &str = "matcher";

    /// The values in a frame.
    pub fn rows(&self) -> usize {
        self.describer.grid.rows
    }

    fn score(&self, features: &[f32]) -> f32 {
        self.bias
            + self.direction.of(features).iter().zip(&self.weights).map(|(x, weight)| x * weight).sum::<f32>()
    }

    /// What a model file holds.
    pub fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND).with("bias", &self.bias).with_vector("weights", &self.weights);
        let Direction { centre, scales } = &self.direction;
        self.describer.save(state.with_vector("centre", centre).with_vector("scales", scales))
    }

    /// The inverse of [`save`](Self::save).
    pub fn restore(state: &State) -> Result<Self> {
        let (describer, weights) = (Describer::restore(state)?, state.vector("weights")?);
        let blank = describer.middle(&vec![0.0; describer.grid.piece_frames() * describer.grid.rows]);
        let (centre, scales) = (state.vector("centre")?, state.vector("scales")?);
        let lengths = [weights.len(), centre.len(), scales.len()];
        state.check_shapes(blank.is_ok_and(|features| lengths == [features.len(); 3]))?;
        Ok(Self { describer, direction: Direction { centre, scales }, weights, bias: state.get("bias")? })
    }
}
