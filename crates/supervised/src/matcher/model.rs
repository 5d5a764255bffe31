//! The score of a window.

use super::describe::WindowEncoder;
use sonodict_core::{Restore, Save};
use sonodict_core::{Result, State};

/// Gives each window of a recording the log odds that it holds the sound.
#[derive(Clone, Debug, PartialEq)]
pub struct Matcher {
    pub(super) encoder: WindowEncoder,
    centre: Vec<f32>,
    scales: Vec<f32>,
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
        let standardized =
            features.iter().zip(&self.centre).zip(&self.scales).map(|((x, mean), by)| (x - mean) * by);
        let add =
            |(along, squares): (f32, f32), (x, weight): (f32, &f32)| (along + x * weight, squares + x * x);
        let (along, squares) = standardized.zip(&self.weights).fold((0.0, 0.0), add);
        self.bias + if squares > 0.0 { along / squares.sqrt() } else { 0.0 }
    }
}

impl Save for Matcher {
    fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND).with("bias", &self.bias).with_vector("weights", &self.weights);
        let Self { centre, scales, .. } = self;
        self.encoder.save(state.with_vector("centre", centre).with_vector("scales", scales))
    }
}

impl Restore for Matcher {
    const KIND: &str = "matcher";

    fn restore(state: &State) -> Result<Self> {
        let (encoder, weights) = (WindowEncoder::restore(state)?, state.vector("weights")?);
        let blank = encoder.middle(&vec![0.0; encoder.grid.piece_frames() * encoder.grid.rows]);
        let (centre, scales) = (state.vector("centre")?, state.vector("scales")?);
        let lengths = [weights.len(), centre.len(), scales.len()];
        state.check_shapes(blank.is_ok_and(|features| lengths == [features.len(); 3]))?;
        Ok(Self { encoder, centre, scales, weights, bias: state.get("bias")? })
    }
}

sonodict_core::serialized_as_state!(Matcher);
