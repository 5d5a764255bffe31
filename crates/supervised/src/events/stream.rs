//! Runs a model along a recording in bounded memory. How the frames are cut into pieces changes no result.

use super::decode::Decoder;
use super::excerpt::FrameEvent;
use super::features::{Features, LOOK_BACK, STEP};
use super::model::EventModel;
use super::network::{Cascade, Network};
use crate::frames::whole_frames;
use sonodict_core::Result;
use sonodict_kernels::{Element, vectorized};

/// The scores of a whole recording: for each frame and then each class, activity and onset.
pub(super) fn scores(features: &Features, network: &Network, powers: &[f32]) -> Vec<f32> {
    let mut input = Vec::new();
    features.compute(powers, &mut input);
    let mut scores = sigmoids(Cascade::default().push(network, &input, true));
    scores.truncate(powers.len() / features.floors.len() * network.outputs / STEP);
    scores
}

fn sigmoids(mut logits: Vec<f32>) -> Vec<f32> {
    vectorized!(|| logits.iter_mut().for_each(|logit| *logit = sigmoid(*logit)));
    logits
}

#[inline(always)]
pub(super) fn sigmoid(logit: f32) -> f32 {
    // The bound keeps slow denormals out of the gradient.
    1.0 / (1.0 + (-logit).min(20.0).exp_fast())
}

/// Where an [`EventModel`] has got to in a recording.
#[derive(Clone)]
pub struct EventStream {
    /// The frames that the network has not seen, after the `context` steps that their features depend on.
    powers: Vec<f32>,
    context: usize,
    cascade: Cascade,
    /// The frames that have no score yet.
    unscored: usize,
    decoders: Vec<Decoder>,
}

impl EventStream {
    /// The start of a recording.
    pub fn new(model: &EventModel) -> Self {
        let decoders =
            model.rules.iter().enumerate().map(|(class, &rule)| Decoder::new(class, rule)).collect();
        Self { powers: Vec::new(), context: 0, cascade: Cascade::default(), unscored: 0, decoders }
    }

    /// Takes the next whole frames, which may be the `last`, and gives the events that are now complete. `model` must be
    /// the one that the stream began with.
    pub fn push(&mut self, model: &EventModel, powers: &[f32], last: bool) -> Result<Vec<FrameEvent>> {
        whole_frames(powers, model.rows())?;
        let (step, mut found) = (STEP * model.rows(), Vec::new());
        self.powers.extend_from_slice(powers);
        self.unscored += powers.len() / model.rows();
        let ready = if last { self.powers.len().div_ceil(step) } else { self.powers.len() / step };
        if ready > self.context || last {
            let mut input = Vec::new();
            model.features.compute(&self.powers[..self.powers.len().min(ready * step)], &mut input);
            let scores = sigmoids(self.cascade.push(
                &model.network,
                &input[self.context * model.features.width()..],
                last,
            ));
            for frame in scores.as_chunks().0.chunks_exact(self.decoders.len()).take(self.unscored) {
                self.decoders
                    .iter_mut()
                    .zip(frame)
                    .for_each(|(decoder, &scores)| decoder.push(scores, &mut found));
                self.unscored -= 1;
            }
            self.context = ready.min(LOOK_BACK);
            self.powers.drain(..(ready - self.context) * step);
        }
        if last {
            self.decoders.iter_mut().for_each(|decoder| decoder.finish(&mut found));
        }
        Ok(found)
    }
}
