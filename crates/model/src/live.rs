//! Labelling audio as it arrives.

use crate::model::{Model, Prediction};
use crate::windows::Average;
use sonodict_core::{Error, Result};
use sonodict_tfr::Stream;

/// Takes samples in pieces of any size, in bounded memory. Its final verdict is, bit for bit, what
/// [`Model::predict`] gives for the same audio.
///
/// ```
/// # let bytes = std::fs::read("../sonodict/tests/fixtures/format-1.sonodict").unwrap();
/// # let (model, microphone) = (sonodict_model::Model::from_bytes(&bytes)?, [[0.1, -0.2].repeat(9000)]);
/// let mut predictor = model.predictor(48_000)?;
/// for samples in microphone {
///     predictor.push(&samples)?;
///     if let Some(now) = predictor.latest()? {
///         println!("{}", now.label);
///     }
/// }
/// println!("overall: {}", predictor.finish()?.label);
/// # Ok::<(), sonodict_model::Error>(())
/// ```
pub struct Predictor {
    model: Model,
    stream: Stream,
    average: Average,
    /// At least the latest window.
    recent: Vec<f32>,
}

impl Model {
    /// A predictor for live mono audio at `rate_hz`.
    pub fn predictor(&self, rate_hz: u32) -> Result<Predictor> {
        let front_end = self
            .front_end()
            .ok_or_else(|| Error::data("the model was trained on arrays", "train on audio to label audio"))?;
        if front_end.rescales() {
            let problem = "it needs a clip's peak, which live input does not have";
            return Err(Error::setting("rescale", problem, "train with rescale=false"));
        }
        Ok(Predictor {
            model: self.clone(),
            stream: front_end.plan(rate_hz)?.stream()?,
            average: Average::default(),
            recent: Vec::new(),
        })
    }
}

impl Predictor {
    /// Takes the next samples.
    pub fn push(&mut self, samples: &[f32]) -> Result<()> {
        let (frames, footprint) = (self.stream.push(samples)?, &self.model.footprint);
        let window = footprint.window_frames * footprint.bands;
        self.recent.extend_from_slice(frames.as_slice());
        if self.recent.len() >= 2 * window {
            self.recent.drain(..self.recent.len() - window);
        }
        self.average.push(&self.model, frames.as_slice(), &|window| self.model.classify(window))
    }

    /// The verdict on the latest window of the training length, or `None` before the first frame. A silent
    /// window gives every class the same probability.
    pub fn latest(&self) -> Result<Option<Prediction>> {
        let Self { model, recent, .. } = self;
        if recent.is_empty() {
            return Ok(None);
        }
        let window =
            &recent[recent.len().saturating_sub(model.footprint.window_frames * model.footprint.bands)..];
        let column =
            model.trimmed(window, self.average.loudest()).map(|sound| model.classify(&model.clip(sound)?));
        Ok(Some(model.verdict(column.transpose()?.map(|column| column.data.into()))))
    }

    /// The verdict on everything that was pushed.
    pub fn finish(self) -> Result<Prediction> {
        let Self { model, stream, mut average, .. } = self;
        let classify = |window: &_| model.classify(window);
        average.push(&model, stream.finish()?.as_slice(), &classify)?;
        Ok(model.verdict(average.result(&model, &classify)?.ok()))
    }
}
