//! Finds events in a stream of spectra. Time is counted in frames, and frame `i` is centred on time `i`.
//!
//! `features` turns powers into the input of the `network`, whose scores `decode` turns into events.
//! `train` fits the network to `crops` of annotated excerpts, and `rules` the decoding to held-out ones.

mod crops;
mod decode;
mod features;
mod network;
mod rules;
mod stream;
#[cfg(test)]
mod tests;
mod train;

use decode::Rule;
use features::Features;
use network::Network;
use sonodict_core::{Result, State};
pub use stream::EventStream;
pub use train::EventTraining;

/// The frames that the network takes as one column.
const STEP: usize = 4;

/// An event, marked or found, on the network's grid of frames.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameEvent {
    /// Its class.
    pub class: usize,
    /// Its onset and offset, which may lie between frames.
    pub frames: std::ops::Range<f64>,
    /// Its class's mean score in it.
    pub confidence: f32,
}

/// A stretch of a recording in which every event is marked.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    /// Powers, a frame after another.
    pub powers: Vec<f32>,
    /// The events in order of onset. They may reach beyond either end.
    pub marks: Vec<FrameEvent>,
    /// Whether the decoding is fitted on it, before the network has seen it.
    pub held_out: bool,
}

/// Scores each class at each frame, and knows by which rule a class's scores are events.
#[derive(Clone, Debug, PartialEq)]
pub struct EventModel {
    features: Features,
    network: Network,
    rules: Vec<Rule>,
}

impl EventModel {
    /// Its kind in a model file.
    pub const KIND: &str = "event-network";

    /// The values in a frame.
    pub fn rows(&self) -> usize {
        self.features.floors.len()
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.rules.len()
    }

    /// What a model file holds.
    pub fn save(&self) -> State {
        let state = State::new(Self::KIND).with("features", &self.features).with("rules", &self.rules);
        state.with("channels", &self.network.channels).with_vector("weights", &self.network.weights)
    }

    /// The inverse of [`save`](Self::save).
    pub fn restore(state: &State) -> Result<Self> {
        let (features, rules): (Features, Vec<Rule>) = (state.get("features")?, state.get("rules")?);
        let (channels, weights) = (state.get("channels")?, state.vector("weights")?);
        state.check_shapes(features.is_sound() && !rules.is_empty() && rules.iter().all(Rule::is_sound))?;
        let network = Network { inputs: features.width(), channels, outputs: outputs(rules.len()), weights };
        state.check_shapes((1..=4096).contains(&channels) && network.weights.len() == network.size())?;
        Ok(Self { features, network, rules })
    }
}

/// A column of output has, for each frame and then each class, an activity and an onset score.
fn outputs(classes: usize) -> usize {
    STEP * classes * 2
}
