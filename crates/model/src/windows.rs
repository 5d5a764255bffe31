//! Cuts a stream of frames into windows of the training length, and averages a result over them.

use crate::model::Model;
use sonodict_core::{Clips, DMatrix, Error, Result, check};

type OfWindow<'a> = &'a dyn Fn(&Clips) -> Result<DMatrix<f32>>;

/// The mean of a vector over windows, weighted by their lengths. The last window takes the
/// remainder, so none is shorter than a training clip unless the whole recording is.
#[derive(Clone, Default)]
pub(crate) struct Average {
    waiting: Vec<f32>,
    sum: Vec<f64>,
    weight: usize,
}

impl Average {
    pub(crate) fn push(&mut self, model: &Model, frames: &[f32], of: OfWindow) -> Result<()> {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.extend_from_slice(frames);
        let window = model.footprint.window_frames * model.footprint.bands;
        let ready = (waiting.len() / window).saturating_sub(1) * window;
        // One window at a time: results must not depend on how the stream was cut.
        waiting[..ready].chunks(window).try_for_each(|window| self.add(model, window, of))?;
        waiting.drain(..ready);
        self.waiting = waiting;
        Ok(())
    }

    fn add(&mut self, model: &Model, window: &[f32], of: OfWindow) -> Result<()> {
        let vector = of(&model.clip(window)?)?;
        if self.weight == 0 {
            self.sum = vec![0.0; vector.len()];
        }
        check::rows(vector.len(), self.sum.len())?;
        let frames = window.len() / model.footprint.bands;
        self.sum.iter_mut().zip(&vector).for_each(|(sum, &value)| *sum += frames as f64 * f64::from(value));
        self.weight += frames;
        Ok(())
    }

    /// The frames that no window has taken yet: the latest one to two windows' worth.
    pub(crate) fn waiting(&self) -> &[f32] {
        &self.waiting
    }

    pub(crate) fn result(mut self, model: &Model, of: OfWindow) -> Result<Vec<f32>> {
        let last = std::mem::take(&mut self.waiting);
        if last.is_empty() {
            return Err(Error::data("there are no samples", "give at least one"));
        }
        self.add(model, &last, of)?;
        Ok(self.sum.iter().map(|sum| (sum / self.weight as f64) as f32).collect())
    }
}
