//! What a model takes.

use crate::front_end::FrontEnd;
use serde::{Deserialize, Serialize};
use sonodict_core::{Axes, Clips, DMatrix, Result, check, limits};
use sonodict_pipeline::MOST_TRAINING_FRAMES;
use sonodict_pipeline::safeguards::{bandwidth_hz, quantile};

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
    /// The bandwidth of the narrowest training clip, if it is known. Input that is much narrower gets a warning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub narrowest_hz: Option<f64>,
}

impl InputSpec {
    /// For training clips like `clips`, which hold the longest of them.
    pub fn of(clips: &Clips) -> Self {
        Self::new(clips.rows(), clips.axes().clone(), clips.lengths().max().unwrap_or(1))
    }

    /// For training clips of which the longest has `bands` x `frames`.
    pub fn new(bands: usize, axes: Axes, frames: usize) -> Self {
        let window_frames = frames.min(MOST_TRAINING_FRAMES);
        Self {
            front_end: None,
            bands,
            axes,
            window_frames,
            channel: None,
            rates_hz: Vec::new(),
            narrowest_hz: None,
        }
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

    /// The bandwidth of each training clip, of which it keeps the narrowest.
    #[must_use]
    pub fn bandwidths_hz(self, bandwidths_hz: impl IntoIterator<Item = f64>) -> Self {
        Self { narrowest_hz: bandwidths_hz.into_iter().filter(|&hz| hz > 0.0).reduce(f64::min), ..self }
    }

    /// The bandwidth of a training clip whose frames have these `powers`, or zero if the bands have no frequencies.
    pub fn bandwidth_of(&self, powers: &[f32]) -> f64 {
        let Some(bands_hz) = &self.axes.frequencies_hz else { return 0.0 };
        let mut sums = vec![0.0; bands_hz.len()];
        for frame in powers.chunks_exact(sums.len().max(1)) {
            sums.iter_mut().zip(frame).for_each(|(sum, &power)| *sum += f64::from(power));
        }
        audible_bandwidth_hz(&sums, bands_hz)
    }

    pub(crate) fn check(&self) -> Result<()> {
        check::within("bands", self.bands, 1..=limits::BANDS)?;
        check::within("window-frames", self.window_frames, 1..=u32::MAX as usize)?;
        check::positive("hop-seconds", self.axes.hop_seconds)?;
        self.axes.frequencies_hz.iter().try_for_each(|bands_hz| check::rows(bands_hz.len(), self.bands))?;
        let Some(front_end) = &self.front_end else { return Ok(()) };
        check::rows(self.bands, front_end.axes()?.frequencies_hz.map_or(0, |bands| bands.len()))
    }

    /// One clip of these frames.
    pub(crate) fn clip(&self, frames: &[f32]) -> Result<Clips> {
        let matrix = DMatrix::from_column_slice(self.bands, frames.len() / self.bands, frames);
        Clips::single(matrix, self.axes.clone())
    }
}

/// The frequency from which bands with these mean `powers` have nothing, not even noise, or else that of the top
/// band.
///
/// The skirt of a loud tone falls as steeply as the edge of a filter. But only a filter also takes away the noise,
/// and so leaves 15 dB less than the quietest quarter of the bands below it have.
pub(crate) fn audible_bandwidth_hz(powers: &[f64], bands_hz: &[f64]) -> f64 {
    const UNDER_NOISE: f64 = 0.03;
    let edge_hz = bandwidth_hz(powers, bands_hz);
    let from = |hz: f64| bands_hz.partition_point(|&band| band < hz);
    let noise = quantile(powers.get(from(edge_hz / 16.0)..from(edge_hz)).unwrap_or_default().to_vec(), 0.25);
    let is_edge = powers[from(1.25 * edge_hz)..].iter().all(|&power| power <= UNDER_NOISE * noise);
    let first_empty = powers.iter().rposition(|&power| power > 0.0).map_or(powers.len(), |band| band + 1);
    if is_edge { edge_hz } else { bands_hz.get(first_empty).or(bands_hz.last()).copied().unwrap_or(0.0) }
}
