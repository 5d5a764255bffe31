//! A scorer's verdict on a whole recording, and its evidence.

use crate::model::{Model, Prediction};
use crate::scorer::{Scorer, WindowStream};
use sonodict_core::{Result, most_probable};
use sonodict_supervised::windows::sigmoid;
use std::ops::Range;

/// What joins the tags of one recording.
pub const TAG_SEPARATOR: &str = ";";

impl Model {
    /// From the highest log odds of each class.
    pub(crate) fn verdict_of_scores(&self, scorer: &Scorer, log_odds: &[f32], novelty: f32) -> Prediction {
        let mut probabilities = Vec::from_iter(log_odds.iter().copied().map(sigmoid));
        let (label, confidence) = if scorer.is_exclusive {
            // What no class claims is shared evenly, so a recording with none of the sounds gets no confidence.
            let total: f32 = probabilities.iter().sum();
            let spare = (1.0 - total).max(0.0) / probabilities.len() as f32;
            probabilities.iter_mut().for_each(|own| *own = *own / total.max(1.0) + spare);
            let best = most_probable(&probabilities);
            (self.classes[best].clone(), probabilities[best])
        } else {
            let is_given =
                |class: &usize| probabilities[*class] >= self.thresholds.get(*class).map_or(0.5, |own| *own);
            let tags =
                Vec::from_iter((0..probabilities.len()).filter(is_given).map(|class| &*self.classes[class]));
            let right = |(class, own): (usize, &f32)| if is_given(&class) { *own } else { 1.0 - own };
            (tags.join(TAG_SEPARATOR), probabilities.iter().enumerate().map(right).product())
        };
        let novelty = scorer.novelty.is_some().then_some(novelty);
        Prediction { label, confidence, probabilities, novelty, warnings: Vec::new() }
    }
}

/// The frames of the windows that score highest for `class` and do not overlap.
pub(crate) fn best_windows(scorer: &Scorer, frames: &[f32], class: usize) -> Result<Vec<Range<usize>>> {
    const MOST: usize = 32;
    let (step, length) = (scorer.encoder.step_frames, frames.len() / scorer.encoder.bands);
    let mut ranked = Vec::new();
    let windows = WindowStream::default().push(&scorer.encoder, frames, true)?;
    for (index, window) in windows.iter().enumerate().filter(|it| !it.1.is_silent()) {
        ranked.push((scorer.head.scores(window)?[class], index));
    }
    ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut chosen: Vec<usize> = Vec::new();
    for (_, index) in ranked {
        if chosen.len() < MOST && chosen.iter().all(|other| other.abs_diff(index) > 1) {
            chosen.push(index);
        }
    }
    Ok(chosen.into_iter().map(|index| index * step..length.min((index + 2) * step)).collect())
}
