//! Steps that keep a classifier from a confident wrong answer on input unlike its training clips.
//! `docs/methods/safeguards.md` has the method.

pub(crate) mod head;
pub(crate) mod novelty;
pub(crate) mod survey;
#[cfg(test)]
mod tests;

pub use novelty::{HIGHEST_NOVELTY, VectorNovelty};
pub use survey::{SilenceLevels, bandwidth_hz, frame_levels, quantile, window_bandwidth_hz};

use crate::chain::{Chain, Node};
use head::{Classification, Head, Rows, vectors};
use novelty::Novelty;
use serde::{Deserialize, Serialize};
use sonodict_core::{Clips, Piece, Real, Registry, Result, Save, State, check};
use std::ops::Range;
use survey::TrainingSummary;

/// A step that follows a pipeline's classifier. It works with any steps before it, a user's own included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Safeguard {
    /// Learns the level of the quiet training clips, by which a model tells silence from sound.
    Silence,
    /// Fits the last step again for each of up to six narrower bandwidths, on the features that survive there.
    Bandwidth,
    /// Tells how unlike the training clips a clip is, and moves a novel clip's probabilities towards chance.
    Novelty,
}

impl Safeguard {
    /// Every safeguard.
    pub const ALL: &[Self] = &[Self::Silence, Self::Bandwidth, Self::Novelty];

    /// What a recipe calls it.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Silence => "silence",
            Self::Bandwidth => "bandwidth",
            Self::Novelty => "novelty",
        }
    }

    /// The safeguard that a recipe calls `kind`.
    pub fn of_kind(kind: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|safeguard| safeguard.kind() == kind)
    }
}

/// The fitted safeguards of a pipeline, whose last step is its *head* and whose other steps give its features.
pub struct Safeguards<T = f32> {
    pub(crate) steps: Vec<Safeguard>,
    pub(crate) summary: TrainingSummary,
    pub(crate) features: Chain<T>,
    pub(crate) full: Head<T>,
    /// Heads for narrower input, each with the frequency up to which it needs bands.
    pub(crate) narrow: Vec<(f64, Head<T>)>,
}

impl<T> std::fmt::Debug for Safeguards<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.steps.fmt(f)
    }
}

/// Whether a recording lacks bands that training had. A little off the top changes too few features to matter.
pub fn is_narrow(bandwidth_hz: f64, training_hz: f64) -> bool {
    bandwidth_hz < 0.8 * training_hz
}

/// The frequencies that narrow heads reach, highest first. They are half an octave apart, and lie just under
/// the Nyquist frequencies of the common sample rates.
pub(crate) fn cutoffs_hz(training_hz: f64) -> impl Iterator<Item = f64> {
    let grid = (-16..=16).rev().map(|step| (3600.0 * (f64::from(step) / 2.0).exp2()).round());
    grid.filter(move |&cutoff| is_narrow(cutoff, training_hz)).take(6)
}

/// The cutoff whose head suits a recording, if it is narrow.
pub(crate) fn cutoff_for(bandwidth_hz: f64, training_hz: f64) -> Option<f64> {
    let widest = cutoffs_hz(training_hz).find(|&cutoff| cutoff <= bandwidth_hz);
    widest.or(cutoffs_hz(training_hz).last()).filter(|_| is_narrow(bandwidth_hz, training_hz))
}

impl<T: Real> Safeguards<T> {
    /// The [`State::kind`] of the part that they add to a saved pipeline.
    pub const KIND: &'static str = "safeguards";

    /// Which safeguards were fitted.
    pub fn steps(&self) -> &[Safeguard] {
        &self.steps
    }

    /// What [`Safeguard::Silence`] learned, if it is among the steps.
    pub fn silence(&self) -> Option<SilenceLevels> {
        self.steps.contains(&Safeguard::Silence).then_some(self.summary.silence)
    }

    /// The bandwidth that three quarters of the training clips reach, or zero if the bands have no frequencies.
    pub fn training_bandwidth_hz(&self) -> f64 {
        self.summary.bandwidth_hz
    }

    /// The frequencies up to which the narrow heads need bands, highest first.
    pub fn cutoffs_hz(&self) -> Vec<f64> {
        self.narrow.iter().map(|head| head.0).collect()
    }

    /// Whether there is a head made for a narrow recording of this bandwidth.
    pub fn adapts_to(&self, bandwidth_hz: f64) -> bool {
        self.narrow_head(bandwidth_hz).is_some()
    }

    /// Whether clips get a novelty. That takes [`Safeguard::Novelty`], and three training clips.
    pub fn has_novelty(&self) -> bool {
        self.full.novelty.is_some()
    }

    /// The training clips that novelty compares a clip with. An altered copy stands for its original.
    pub fn exemplars(&self) -> &[usize] {
        self.full.novelty.as_ref().map_or(&[], |novelty| &novelty.clips)
    }

    pub(crate) fn feature_steps(&self) -> usize {
        self.features.0.len()
    }

    /// The bandwidth of each window, or nothing if no head depends on it.
    pub(crate) fn bandwidths_hz(&self, clips: &Clips<T>, windows: &[Range<usize>]) -> Vec<f64> {
        let windows = if self.narrow.is_empty() { &[] } else { windows };
        windows.iter().map(|window| window_bandwidth_hz(clips, window.clone())).collect()
    }

    /// The steps that classify one clip, with the head for its bandwidth.
    pub(crate) fn chain_for(&self, clip: &Clips<T>) -> Chain<T> {
        let head = self.head_for(clip);
        let rows = head.rows.clone().map(|rows| Node::Piece(Piece::stage(rows)));
        Chain(self.features.0.iter().cloned().chain(rows).chain(head.chain.0.clone()).collect())
    }

    /// The exemplars, from the nearest to one clip with these `features`.
    pub(crate) fn nearest(&self, clip: &Clips<T>, features: &Clips<T>) -> Result<Vec<usize>> {
        let head = self.head_for(clip);
        let Some(novelty) = &head.novelty else { return Ok(Vec::new()) };
        Ok(novelty.nearest(&vectors(&*head.select(features)?)?))
    }

    fn head_for(&self, clip: &Clips<T>) -> &Head<T> {
        self.narrow_head(window_bandwidth_hz(clip, clip.span(0))).unwrap_or(&self.full)
    }

    fn narrow_head(&self, bandwidth_hz: f64) -> Option<&Head<T>> {
        let cutoff = cutoff_for(bandwidth_hz, self.summary.bandwidth_hz)?;
        self.narrow.iter().find(|head| head.0 == cutoff).map(|head| &head.1)
    }

    /// Classifies the `features` of each clip with the head for its bandwidth.
    pub(crate) fn classify(&self, features: &Clips<T>, bandwidths_hz: &[f64]) -> Result<Classification<T>> {
        let mut all = self.full.classify(features)?;
        for (cutoff, head) in &self.narrow {
            let suits =
                |&clip: &usize| cutoff_for(bandwidths_hz[clip], self.summary.bandwidth_hz) == Some(*cutoff);
            let clips = Vec::from_iter((0..bandwidths_hz.len()).filter(suits));
            if clips.is_empty() {
                continue;
            }
            let own = head.classify(&features.select(&clips)?)?;
            check::rows(own.probabilities.nrows(), all.probabilities.nrows())?;
            for (place, &clip) in clips.iter().enumerate() {
                all.probabilities.set_column(clip, &own.probabilities.column(place));
                all.novelty.iter_mut().zip(&own.novelty).for_each(|(all, own)| all[clip] = own[place]);
            }
        }
        Ok(all)
    }

    /// The state, which leaves out the steps that the pipeline's own has.
    pub(crate) fn save(&self) -> Result<State> {
        let head = |cutoff_hz: Option<f64>, head: &Head<T>| {
            let mut state = State::new("head").with("cutoff-hz", &cutoff_hz);
            if let Some(rows) = &head.rows {
                state = state.with_indices("rows", &rows.0).with_part(head.chain.save()?);
            }
            state.parts.extend(head.novelty.as_ref().map(Novelty::save));
            Ok(state)
        };
        let mut state = State::new(Self::KIND).with("steps", &self.steps).with("usual", &self.summary);
        let narrow = self.narrow.iter().map(|(cutoff, own)| head(Some(*cutoff), own));
        state.parts = std::iter::once(head(None, &self.full)).chain(narrow).collect::<Result<_>>()?;
        Ok(state.with("feature-steps", &self.feature_steps()))
    }

    /// The safeguards of the steps `chain`, from their state.
    pub(crate) fn restore(state: &State, chain: &Chain<T>, registry: &Registry<T>) -> Result<Self> {
        let split: usize = state.get("feature-steps")?;
        state.check_shapes(split < chain.0.len() && chain.gives_probabilities())?;
        let [features, last] = [&chain.0[..split], &chain.0[split..]].map(|nodes| Chain(nodes.to_vec()));
        let novelty = |head: &State, part: usize| head.parts.get(part).map(Novelty::restore).transpose();
        let narrow = |head: &State| {
            let (rows, chain) =
                (Rows(head.indices("rows")?), Chain::restore(&head.part(0)?.parts, registry)?);
            head.check_shapes(chain.gives_probabilities())?;
            Ok((head.get("cutoff-hz")?, Head { rows: Some(rows), chain, novelty: novelty(head, 1)? }))
        };
        let full = Head { rows: None, chain: last, novelty: novelty(state.part(0)?, 0)? };
        let narrow = state.parts[1..].iter().map(narrow).collect::<Result<_>>()?;
        Ok(Self { steps: state.get("steps")?, summary: state.get("usual")?, features, full, narrow })
    }
}
