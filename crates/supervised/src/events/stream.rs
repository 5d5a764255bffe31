//! Runs a model along a recording in bounded memory. How the frames are cut into pieces changes no result.

use super::decode::Decoder;
use super::features::{Features, LOOK_BACK};
use super::network::{Network, Pass, REACH};
use super::{EventModel, STEP, Span};
use rayon::prelude::*;
use sonodict_core::kernels::{Element, vectorized};
use sonodict_core::random::Random;
use std::ops::Range;

/// The steps that one thread scores at once.
const BLOCK: usize = 512;

/// The scores of some `steps` of `powers`: for each frame and then each class, activity and onset.
pub(super) fn scores(
    features: &Features,
    network: &Network,
    powers: &[f32],
    steps: Range<usize>,
) -> Vec<f32> {
    let rows = features.floors.len();
    let mut scores = vec![0.0; steps.len() * network.outputs];
    scores.par_chunks_mut(BLOCK * network.outputs).enumerate().for_each(|(block, scores)| {
        let start = steps.start + block * BLOCK;
        let (first, end) =
            (start.saturating_sub(REACH + LOOK_BACK), start + scores.len() / network.outputs + REACH);
        let mut pass = Pass::default();
        features.compute(&powers[first * STEP * rows..powers.len().min(end * STEP * rows)], &mut pass.input);
        pass.forward(network, 0.0, &mut Random::new(0, 0));
        let logits = &pass.output[(start - first) * network.outputs..];
        vectorized!(move || scores
            .iter_mut()
            .zip(logits)
            .for_each(|(score, &logit)| *score = sigmoid(logit)));
    });
    scores.truncate((powers.len() / rows - steps.start * STEP) * network.outputs / STEP);
    scores
}

#[inline(always)]
pub(super) fn sigmoid(logit: f32) -> f32 {
    // The bound keeps slow denormals out of the gradient.
    1.0 / (1.0 + (-logit).min(20.0).exp_fast())
}

/// Where an [`EventModel`] has got to in a recording.
#[derive(Clone)]
pub struct EventStream {
    /// The frames that are not scored yet, after the `context` steps that their scores depend on.
    powers: Vec<f32>,
    context: usize,
    decoders: Vec<Decoder>,
}

impl EventStream {
    /// The start of a recording.
    pub fn new(model: &EventModel) -> Self {
        let decoders =
            model.rules.iter().enumerate().map(|(class, &rule)| Decoder::new(class, rule)).collect();
        Self { powers: Vec::new(), context: 0, decoders }
    }

    /// Takes the next frames, which may be the `last`, and gives the events that are now complete.
    pub fn push(&mut self, model: &EventModel, powers: &[f32], last: bool) -> Vec<Span> {
        let (step, mut found) = (STEP * model.rows(), Vec::new());
        self.powers.extend_from_slice(powers);
        let ready = match last {
            true => self.powers.len().div_ceil(step),
            false => (self.powers.len() / step).saturating_sub(REACH),
        };
        if ready > self.context {
            let scores = scores(&model.features, &model.network, &self.powers, self.context..ready);
            for frame in scores.as_chunks().0.chunks_exact(self.decoders.len()) {
                self.decoders
                    .iter_mut()
                    .zip(frame)
                    .for_each(|(decoder, &scores)| decoder.push(scores, &mut found));
            }
            self.context = ready.min(REACH + LOOK_BACK);
            self.powers.drain(..(ready - self.context) * step);
        }
        if last {
            self.decoders.iter_mut().for_each(|decoder| decoder.finish(&mut found));
        }
        found
    }
}
