//! What a scorer consists of.

use super::encoder::Encoder;
use crate::detector::Boundaries;
use serde::{Deserialize, Serialize};
use sonodict_pipeline::safeguards::VectorNovelty;
use sonodict_supervised::windows::{Head, Profile, Window};
use std::sync::Arc;

/// How a class's scores become events.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decoding {
    /// Each run of probable windows is one. It is for a class whose times were never marked.
    Runs,
    /// Each window that scores higher than all others near it holds one of so many seconds.
    Peaks(f64),
    /// The networks find them, and the scores name them. It has the mean and deviation of their log seconds.
    Network(f32, f32),
}

/// What a [`Scorer`] knows of one class, beside its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct SoundClass {
    /// How its scores become events.
    pub decoding: Decoding,
    /// The score that most of its occurrences reach, or 0 if that is not known.
    pub usual_score: f32,
    /// The bands in which it stands out, as a unit vector.
    pub profile: Profile,
    /// Its lowest and highest frequency.
    pub band_hz: Option<(f64, f64)>,
}

/// Scores each class in each window of a recording, and knows how those scores become events.
#[derive(Clone)]
pub struct Scorer {
    /// From frames to windows.
    pub encoder: Encoder,
    /// From windows to scores.
    pub head: Head,
    /// One for each class of the head.
    pub classes: Vec<SoundClass>,
    /// How unlike those of training a window is.
    pub novelty: Option<Arc<VectorNovelty>>,
    /// The networks, if any class has them, and the weight of each of a [`Naming`](super::Naming)'s inputs.
    pub boundaries: Option<(Boundaries, [f32; 6])>,
    /// Whether a recording has exactly one of the classes.
    pub is_exclusive: bool,
}

impl Scorer {
    /// The log odds of `class` at a smoothed `score`.
    pub fn log_odds(&self, class: usize, score: f32) -> f32 {
        self.head.calibrations[class].log_odds(score).min(self.ceiling(class, score))
    }

    /// The highest log odds that `score` can earn. Training may have had no sound that scores between the background
    /// and the class, and a calibration would then be sure of any that does.
    pub(super) fn ceiling(&self, class: usize, score: f32) -> f32 {
        /// The share of the usual score at which the odds can be even.
        const EVEN: f32 = 0.68;
        match self.classes[class].usual_score {
            usual @ 0.02.. => 8.0 * (score / usual - EVEN),
            _ => f32::MAX,
        }
    }

    /// The novelty of `window`, or 0 if the scorer cannot tell.
    pub fn novelty_of(&self, window: &Window) -> f32 {
        self.novelty.as_ref().map_or(0.0, |novelty| novelty.of(self.head.direction.of(&[window]).as_slice()))
    }
}

/// The highest log odds in a window of this novelty: those of 0.95 at 2, and even odds from 4 on.
pub(super) fn ceiling_of_novelty(novelty: f32) -> f32 {
    if novelty <= 1.0 { f32::MAX } else { (3.0 * (2.0 - novelty.log2())).max(0.0) }
}
