//! Minimises the cross-entropy of every score with Adam.

use super::crops::{Crop, Crops};
use super::decode::Decoder;
use super::excerpt::{Excerpt, FrameEvent};
use super::features::{Features, STEP};
use super::model::{EventModel, outputs};
use super::network::{Network, Pass, add};
use super::rules;
use super::stream::{scores, sigmoid};
use crate::adam;
use sonodict_core::{Context, Error, Random, Result, check, limits};
use sonodict_kernels::parallel::*;
use sonodict_kernels::vectorized;

/// The crops in an update.
const BATCH: usize = 4;
const LEARNING_RATE: f64 = 0.004;
const WEIGHT_DECAY: f64 = 0.1;
const DROPOUT: f64 = 0.25;
/// Where only some events are marked, this share of them is taken to be.
pub(super) const MARKED_SHARE: f32 = 0.1;

/// The size of the network, and of its training.
#[derive(Clone, Copy, Debug)]
pub struct EventTraining {
    /// The values that the network keeps for each step of time.
    pub channels: usize,
    /// The updates of the weights.
    pub updates: usize,
    /// Whether unmarked time may hold more events.
    pub partial: bool,
}

struct Descent {
    network: Network,
    /// A running mean of the weights, which is steadier than they are.
    average: Network,
    moments: [Vec<f32>; 2],
    batch: Vec<(Crop, Pass)>,
}

impl EventModel {
    /// Trains without the held-out excerpts, fits the decoding to them, and then goes on training with all.
    /// A frame has `rows` powers. Some excerpt that is not held out must have a mark.
    ///
    /// It also gives the events that it found in each held-out excerpt before it had trained on them.
    pub fn fit(
        excerpts: &[Excerpt],
        rows: usize,
        classes: usize,
        training: EventTraining,
        ctx: &Context,
    ) -> Result<(Self, Vec<Vec<FrameEvent>>)> {
        check::within("rows", rows, 1..=limits::BANDS)?;
        check::within("classes", classes, 1..=limits::CLASSES)?;
        check::within("channels", training.channels, 1..=4096)?;
        excerpts.iter().try_for_each(|excerpt| excerpt.check(rows, classes))?;
        if excerpts.iter().all(|excerpt| excerpt.held_out || excerpt.marks.is_empty()) {
            return Err(Error::data("no event is marked in the excerpts to train on", "mark some"));
        }
        let (features, mut random) = (Features::fit(excerpts, rows), ctx.random(0));
        let network = Network::new(features.width(), training.channels, outputs(classes), &mut random);
        let moments = [(); 2].map(|()| vec![0.0; network.size()]);
        let batch = (0..BATCH).map(|_| Default::default()).collect();
        let mut descent = Descent { average: network.clone(), network, moments, batch };
        let mut descend = |excerpts: Vec<&Excerpt>, updates: std::ops::Range<usize>| -> Result<Network> {
            let crops = Crops::new(excerpts, rows, classes);
            for update in updates {
                descent.update(&features, &crops, update, training, random.bits());
                ctx.progress("detector", update + 1, training.updates)?;
            }
            Ok(descent.average.clone())
        };

        let (held_out, others): (Vec<&Excerpt>, _) = excerpts.iter().partition(|excerpt| excerpt.held_out);
        let middle = training.updates / 2;
        let early = descend(others, 0..middle)?;
        let score = |excerpt: &&Excerpt| scores(&features, &early, &excerpt.powers);
        let scored: Vec<_> = held_out.iter().map(|excerpt| (&excerpt.marks[..], score(excerpt))).collect();
        let rules = rules::fit(excerpts, &scored, classes);
        let decode = |(_, scores): &(_, Vec<f32>)| {
            let mut found = Vec::new();
            for (class, &rule) in rules.iter().enumerate() {
                let (mut decoder, frames) =
                    (Decoder::new(class, rule), scores.as_chunks().0.chunks_exact(classes));
                frames.for_each(|frame| decoder.push(frame[class], &mut found));
                decoder.finish(&mut found);
            }
            found
        };
        let found = scored.iter().map(decode).collect();
        let network = descend(excerpts.iter().collect(), middle..training.updates)?;
        Ok((Self { features, network, rules }, found))
    }
}

impl Descent {
    fn update(
        &mut self,
        features: &Features,
        crops: &Crops,
        update: usize,
        training: EventTraining,
        seed: u64,
    ) {
        let (network, EventTraining { updates, partial, .. }) = (&self.network, training);
        self.batch.par_iter_mut().enumerate().for_each(|(index, (crop, pass))| {
            let mut random = Random::new(seed, index as u64);
            crops.draw(crop, &mut random);
            features.compute(&crop.powers, &mut pass.input);
            pass.forward(network, DROPOUT, &mut random);
            into_gradient(&mut pass.output, crop, partial);
            let width = network.outputs / STEP;
            crop.unknown.iter().for_each(|frame| pass.output[frame * width..][..width].fill(0.0));
            pass.backward(network, DROPOUT);
        });
        let mut gradient = std::mem::take(&mut self.batch[0].1.gradient);
        vectorized!(|| self.batch[1..].iter().for_each(|(_, pass)| add(&mut gradient, &pass.gradient)));

        // The step size rises at first, and then falls to nothing.
        let done = (update + 1) as f64 / updates as f64;
        let size = LEARNING_RATE * (done / 0.05).min(1.0) * (1.0 - done).max(0.02);
        let [means, squares] = &mut self.moments;
        let rate = (size * adam::bias_correction((update + 1) as f64)) as f32;
        adam::update(&mut self.network.weights, means, squares, &gradient, rate);
        let (kept, share) = ((1.0 - size * WEIGHT_DECAY) as f32, (30.0 / updates as f32).min(1.0));
        let pairs = self.network.weights.iter_mut().zip(&mut self.average.weights);
        vectorized!(move || {
            for (weight, average) in pairs {
                *weight *= kept;
                *average += share * (*weight - *average);
            }
        });
        self.batch[0].1.gradient = gradient;
    }
}

/// Replaces logits by the derivative of their cross-entropy. Those past the last target count for nothing.
///
/// If the marks are `partial`, an event of probability `p` is marked with probability `c p` (Elkan and Noto,
/// 2008). The loss away from the marks is then `-ln(1 - c p)`, which lets a sure detection stand.
pub(super) fn into_gradient(logits: &mut [f32], crop: &Crop, partial: bool) {
    let (logits, spare) = logits.split_at_mut(crop.targets.len());
    spare.fill(0.0);
    vectorized!(|| logits
        .iter_mut()
        .zip(&crop.targets)
        .for_each(|(logit, target)| *logit = sigmoid(*logit) - target));
    if partial {
        let unheard = logits.chunks_exact_mut(2).zip(&crop.heard).filter(|(_, heard)| !**heard);
        for p in unheard.flat_map(|(pair, _)| pair) {
            *p *= MARKED_SHARE * (1.0 - *p) / (1.0 - MARKED_SHARE * *p);
        }
    }
}
