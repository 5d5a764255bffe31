//! The clips that the report of an evaluation shows.

use sonodict_core::Clips;
use sonodict_model::Input;
use std::ops::Range;

/// A clip, and what a model that was not trained on it said.
#[derive(Clone, Copy, Debug)]
pub struct TestClip<'a> {
    /// Its sound or spectrogram.
    pub input: &'a Input,
    /// What the page calls it.
    pub name: &'a str,
    /// Its true label.
    pub label: &'a str,
    /// The most probable label.
    pub predicted: &'a str,
    /// The probability of that label.
    pub confidence: f64,
    /// The name of the split that tested it.
    pub fold: &'a str,
}

impl TestClip<'_> {
    pub(super) fn is_right(&self) -> bool {
        self.label == self.predicted
    }
}

/// The run of `count` frames that has the most power, or all frames if there are fewer.
pub(super) fn loudest(spectrogram: &Clips, count: usize) -> Range<usize> {
    let mut sums = vec![0.0];
    for frame in spectrogram.as_slice().chunks_exact(spectrogram.rows()) {
        sums.push(sums[sums.len() - 1] + frame.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>());
    }
    let count = count.clamp(1, spectrogram.columns());
    let power = |&first: &usize| sums[first + count] - sums[first];
    let first = (0..sums.len() - count).rev().max_by(|a, b| power(a).total_cmp(&power(b))).unwrap_or(0);
    first..first + count
}
