//! A trained event network.

use super::decode::Rule;
use super::features::{Features, STEP};
use super::network::Network;
use sonodict_core::{Restore, Save};
#[cfg(feature = "serde")]
use sonodict_core::{Result, State};

/// Scores each class at each frame, and knows by which rule a class's scores are events.
#[derive(Clone, Debug, PartialEq)]
pub struct EventModel {
    pub(super) features: Features,
    pub(super) network: Network,
    pub(super) rules: Vec<Rule>,
}

impl EventModel {
    /// The frames that its stream takes at a time. Fewer change nothing.
    pub fn step_frames(&self) -> usize {
        STEP
    }

    /// The values in a frame.
    pub fn rows(&self) -> usize {
        self.features.floors.len()
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.rules.len()
    }
}

impl Save for EventModel {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND).with("features", &self.features).with("rules", &self.rules);
        Ok(state.with("channels", &self.network.channels).with_vector("weights", &self.network.weights))
    }
}

impl Restore for EventModel {
    const KIND: &str = "event-network";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let (features, rules): (Features, Vec<Rule>) = (state.get("features")?, state.get("rules")?);
        let (channels, weights) = (state.get("channels")?, state.vector("weights")?);
        state.check_shapes(features.is_valid() && !rules.is_empty() && rules.iter().all(Rule::is_valid))?;
        let network = Network { inputs: features.width(), channels, outputs: outputs(rules.len()), weights };
        state.check_shapes((1..=4096).contains(&channels) && network.weights.len() == network.size())?;
        Ok(Self { features, network, rules })
    }
}

/// A column of output has, for each frame and then each class, an activity and an onset score.
pub(super) fn outputs(classes: usize) -> usize {
    STEP * classes * 2
}

sonodict_core::serialized_as_state!(EventModel);
