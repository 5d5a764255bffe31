//! A scorer along the frames of a recording.

use super::decoder::{Decoder, Found};
use super::encoder::WindowStream;
use super::parts::Scorer;
use sonodict_core::{Error, Result};

pub(crate) struct ScoreStream {
    pub windows: WindowStream,
    pub decoder: Decoder,
}

impl ScoreStream {
    pub fn new(scorer: &Scorer, threshold: f64) -> Self {
        Self { windows: WindowStream::default(), decoder: Decoder::new(scorer, threshold) }
    }

    pub fn push(&mut self, scorer: &Scorer, frames: &[f32], last: bool) -> Result<Vec<Found>> {
        let windows = self.windows.push(&scorer.encoder, frames, last)?;
        let seconds = self.windows.frames(&scorer.encoder) as f64 * scorer.encoder.axes.hop_seconds;
        self.decoder.push(scorer, &windows, last.then_some(seconds))
    }

    /// Takes the last frames of a recording that is to get a verdict.
    pub fn finish(mut self, scorer: &Scorer, frames: &[f32]) -> Result<Decoder> {
        self.push(scorer, frames, true)?;
        let empty = || Error::data("there are no samples", "give at least one");
        self.decoder.latest().is_some().then_some(self.decoder).ok_or_else(empty)
    }
}
