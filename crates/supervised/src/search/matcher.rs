//! The score of a window.

use super::describe::WindowEncoder;
use super::direction::Direction;
use sonodict_core::{Restore, Save};
#[cfg(feature = "serde")]
use sonodict_core::{Result, State};

/// Gives each window of a recording the log odds that it holds the sound.
#[derive(Clone, Debug, PartialEq)]
pub struct Matcher {
    pub(super) encoder: WindowEncoder,
    pub(super) direction: Direction,
    pub(super) weights: Vec<f32>,
    pub(super) bias: f32,
}

impl Matcher {
    /// The frames that its stream takes at a time. Fewer change nothing.
    pub fn step_frames(&self) -> usize {
        self.encoder.grid.step
    }

    /// The values in a frame.
    pub fn rows(&self) -> usize {
        self.encoder.grid.rows
    }

    pub(super) fn score(&self, features: &[f32]) -> f32 {
        self.bias + self.direction.dot(features, &self.weights)
    }
}

impl Save for Matcher {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND).with("bias", &self.bias).with_vector("weights", &self.weights);
        let Direction { centre, scales } = &self.direction;
        self.encoder.save(state.with_vector("centre", centre).with_vector("scales", scales))
    }
}

impl Restore for Matcher {
    const KIND: &str = "matcher";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let (encoder, weights) = (WindowEncoder::restore(state)?, state.vector("weights")?);
        let blank = encoder.middle(&vec![0.0; encoder.grid.piece_frames() * encoder.grid.rows]);
        let (centre, scales) = (state.vector("centre")?, state.vector("scales")?);
        let lengths = [weights.len(), centre.len(), scales.len()];
        state.check_shapes(blank.is_ok_and(|features| lengths == [features.len(); 3]))?;
        Ok(Self { encoder, direction: Direction { centre, scales }, weights, bias: state.get("bias")? })
    }
}

sonodict_core::serialized_as_state!(Matcher);
