//! What a model takes.

use crate::front_end::FrontEnd;
use serde::{Deserialize, Serialize};
use sonodict_core::{Axes, Clips, DMatrix, Result, check, limits};
use sonodict_pipeline::MOST_TRAINING_FRAMES;

/// The spectrograms that a model was trained on, and so those that it can take.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct InputSpec {
    /// What made them from audio. Without it, the model takes only arrays.
    pub front_end: Option<FrontEnd>,
    /// Their number of rows.
    pub bands: usize,
    /// Their hop and band frequencies.
    pub axes: Axes,
    /// The length of the windows that a long recording is cut into.
    pub window_frames: usize,
    /// The channel that training took, if it took one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub channel: Option<usize>,
    /// The sample rates of the training clips, lowest first.
    pub rates_hz: Vec<u32>,
}

impl InputSpec {
    /// For training clips like `clips`, which hold the longest of them.
    pub fn of(clips: &Clips) -> Self {
        Self::new(clips.rows(), clips.axes().clone(), clips.lengths().max().unwrap_or(1))
    }

    /// For training clips of which the longest has `bands` x `frames`.
    pub fn new(bands: usize, axes: Axes, frames: usize) -> Self {
        let window_frames = frames.min(MOST_TRAINING_FRAMES);
        Self { front_end: None, bands, axes, window_frames, channel: None, rates_hz: Vec::new() }
    }

    /// What made the clips from audio.
    #[must_use]
    pub fn front_end(self, front_end: impl Into<Option<FrontEnd>>) -> Self {
        Self { front_end: front_end.into(), ..self }
    }

    /// The channel that training took.
    #[must_use]
    pub fn channel(self, channel: Option<usize>) -> Self {
        Self { channel, ..self }
    }

    /// The sample rates of the training clips, lowest first.
    #[must_use]
    pub fn rates_hz(self, rates_hz: Vec<u32>) -> Self {
        Self { rates_hz, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check::within("bands", self.bands, 1..=limits::BANDS)?;
        check::within("window-frames", self.window_frames, 1..=u32::MAX as usize)?;
        check::positive("hop-seconds", self.axes.hop_seconds)?;
        let Some(front_end) = &self.front_end else { return Ok(()) };
        check::rows(self.bands, front_end.axes()?.frequencies_hz.map_or(0, |bands| bands.len()))
    }

    /// One clip of these frames.
    pub(crate) fn clip(&self, frames: &[f32]) -> Result<Clips> {
        let matrix = DMatrix::from_column_slice(self.bands, frames.len() / self.bands, frames);
        Clips::single(matrix, self.axes.clone())
    }
}
