//! Labelling audio as it arrives.

use crate::detect::Event;
use crate::detector::Progress;
use crate::model::{Model, Prediction};
use crate::windows::Average;
use sonodict_core::{Error, Result};
use sonodict_tfr::Stream;

/// Takes samples in pieces of any size, in bounded memory. Its final verdict is, bit for bit, what
/// [`Model::predict`] gives for the same audio. A [detector](Model::is_detector) gives
/// [`events`](Self::events) instead.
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
    detector: Progress,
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
            detector: Progress::new(self),
            stream: front_end.plan(rate_hz)?.stream()?,
            average: Average::default(),
            recent: Vec::new(),
        })
    }
}

impl Predictor {
    /// Takes the next samples.
    pub fn push(&mut self, samples: &[f32]) -> Result<()> {
        if self.model.is_detector() {
            return self.detector.push(&self.model, self.stream.push(samples)?.as_slice(), false);
        }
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
        self.model.require_clips()?;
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
        self.model.require_clips()?;
        let Self { model, stream, mut average, .. } = self;
        let classify = |window: &_| model.classify(window);
        average.push(&model, stream.finish()?.as_slice(), &classify)?;
        Ok(model.verdict(average.result(&model, &classify)?.ok()))
    }

    /// The events that a detector has completed since the last call, by onset. With those of
    /// [`finish_events`](Self::finish_events), they are the events of [`Model::detect`] with its defaults.
    pub fn events(&mut self) -> Result<Vec<Event>> {
        self.model.require_detector().map(|()| self.detector.take())
    }

    /// Ends a detector's input, and gives the events that were not taken yet.
    pub fn finish_events(self) -> Result<Vec<Event>> {
        let Self { model, stream, mut detector, .. } = self;
        model.require_detector()?;
        detector.push(&model, stream.finish()?.as_slice(), true)?;
        Ok(detector.take())
    }
}
