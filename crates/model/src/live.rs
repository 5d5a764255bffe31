//! Labelling audio as it arrives.

use crate::event::{Detection, Event};
use crate::model::{Model, Prediction};
use crate::{detector::DetectorStream, monitor::Monitor, timeline::Timeline, windows::Average};
use sonodict_core::{Context, Error, Result};
use sonodict_tfr::Stream;

/// Takes samples in pieces of any size, in bounded memory. Its final verdict is, bit for bit, what
/// [`Model::predict`] gives for the same audio. That of a [detector](Model::is_detector), or one that is
/// [`detecting`](Self::detecting), gives [`events`](Self::events) instead.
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
    /// The frames that complete no window yet. It has room for as many as do.
    held: Vec<f32>,
    work: Work,
}

enum Work {
    /// Labelling the whole input: its running mean, and the frames of at least its latest window.
    Verdict(Average, Vec<f32>),
    /// Finding a detector's events, and the least confidence that one needs.
    Detector(DetectorStream, f64, Option<Watch>),
    /// Finding a clip model's events.
    Timeline(Timeline, Watch),
}

/// Warns of a stream's faults while it runs, once for each.
struct Watch {
    monitor: Monitor,
    ctx: Context,
    warned_of_bands: bool,
}

impl Watch {
    fn push(&mut self, model: &Model, frames: &[f32], end: bool) {
        self.monitor.push(&model.spec, frames);
        let is_due = !self.warned_of_bands && (end || self.monitor.is_due());
        let narrow =
            is_due.then(|| self.monitor.missing_bands(&model.spec, model.pipeline.safeguards())).flatten();
        self.warned_of_bands |= narrow.is_some();
        for fault in self.monitor.dead(&model.spec, end).into_iter().chain(narrow) {
            self.ctx.warn(format!("live input: {fault}"));
        }
    }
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
        let work = match self.is_detector() {
            true => Work::Detector(
                DetectorStream::new(&self.scales, &self.spec),
                Detection::default().threshold,
                None,
            ),
            false => Work::Verdict(Average::default(), Vec::new()),
        };
        let (stream, held) = (front_end.plan(rate_hz)?.stream()?, Vec::with_capacity(work.wanted(self)));
        Ok(Predictor { model: self.clone(), stream, held, work })
    }
}

impl Predictor {
    /// Makes a new predictor of any model find [`events`](Self::events), with the settings of [`Model::detect`].
    ///
    /// A clip model classifies each window alone, as soon as it is complete, and judges silence against the
    /// loudest step so far. Its events can therefore differ a little from those of the whole recording.
    ///
    /// `ctx` gets a warning if the stream has no signal for half a minute, or lacks the model's upper bands.
    pub fn detecting(mut self, settings: &Detection, ctx: &Context) -> Result<Self> {
        let watch = Watch { monitor: self.model.monitor(), ctx: ctx.clone(), warned_of_bands: false };
        let work = match self.work {
            Work::Detector(stream, ..) => {
                Work::Detector(stream, DetectorStream::threshold(settings, ctx)?, Some(watch))
            }
            _ => Work::Timeline(Timeline::new(&self.model, settings, true, ctx)?, watch),
        };
        self.held.reserve(work.wanted(&self.model));
        Ok(Self { work, ..self })
    }

    /// Takes the next samples. It allocates only when they complete a window, which it then classifies. For a
    /// detector, that is each step of its network or matcher.
    pub fn push(&mut self, samples: &[f32]) -> Result<()> {
        let Self { model, stream, held, work } = self;
        stream.process(samples, |frame| held.extend_from_slice(frame))?;
        if held.len() < work.wanted(model) {
            return Ok(());
        }
        let outcome = work.push(model, held, false);
        held.clear();
        held.reserve(work.wanted(model));
        outcome
    }

    /// The verdict on the latest window of the training length, or `None` before the first frame. A silent
    /// window gives every class the same probability. Each call classifies that window.
    pub fn latest(&self) -> Result<Option<Prediction>> {
        let (model, bands) = (&self.model, self.model.spec.bands);
        let Work::Verdict(average, recent) = &self.work else { return Err(no_verdict(model)) };
        let recent = [&recent[..], &self.held].concat();
        if recent.is_empty() {
            return Ok(None);
        }
        let window = &recent[recent.len().saturating_sub(model.spec.window_frames * bands)..];
        let classify = |sound: std::ops::Range<usize>| {
            model.classify(&model.spec.clip(&window[sound.start * bands..sound.end * bands])?)
        };
        let column = model.windowing().trimmed(window, average.loudest()).map(classify).transpose()?;
        Ok(Some(model.verdict(column.map(|column| column.data.into()))))
    }

    /// The verdict on everything that was pushed.
    pub fn finish(self) -> Result<Prediction> {
        let Self { model, stream, mut held, work } = self;
        let Work::Verdict(mut average, _) = work else { return Err(no_verdict(&model)) };
        let classify = |window: &_| model.classify(window);
        held.extend(&stream.finish()?);
        average.push(model.windowing(), &held, &classify)?;
        Ok(model.verdict(average.result(model.windowing(), &classify)?.ok()))
    }

    /// The events that have ended since the last call, by onset. With those of
    /// [`finish_events`](Self::finish_events), a detector's are the events of [`Model::detect`].
    pub fn events(&mut self) -> Result<Vec<Event>> {
        self.work.take(&self.model, false)
    }

    /// Ends the input, and gives the events that were not taken yet.
    pub fn finish_events(self) -> Result<Vec<Event>> {
        let Self { model, stream, mut held, mut work } = self;
        held.extend(&stream.finish()?);
        work.push(&model, &held, true)?;
        work.take(&model, true)
    }
}

impl Work {
    /// How many more values, in whole frames, complete the next window.
    fn wanted(&self, model: &Model) -> usize {
        match self {
            Self::Verdict(average, _) => average.wanted(model.windowing()),
            Self::Detector(stream, ..) => stream.wanted_frames(&model.scales) * model.spec.bands,
            Self::Timeline(timeline, _) => timeline.wanted(model.spec.bands),
        }
    }

    fn push(&mut self, model: &Model, frames: &[f32], end: bool) -> Result<()> {
        match self {
            Self::Verdict(average, recent) => {
                let window = model.spec.window_frames * model.spec.bands;
                recent.extend_from_slice(frames);
                if recent.len() >= 2 * window {
                    recent.drain(..recent.len() - window);
                }
                average.push(model.windowing(), frames, &|window| model.classify(window))
            }
            Self::Detector(stream, _, watch) => {
                watch.iter_mut().for_each(|watch| watch.push(model, frames, end));
                stream.push(&model.scales, &model.spec, &model.classes, frames, end)
            }
            Self::Timeline(timeline, watch) => {
                watch.push(model, frames, end);
                timeline.push(model, frames, end)
            }
        }
    }

    fn take(&mut self, model: &Model, end: bool) -> Result<Vec<Event>> {
        match self {
            Self::Verdict(..) => {
                Err(Error::setting("model", "it labels clips, and is no detector", "call `detecting` first"))
            }
            Self::Detector(stream, threshold, _) => Ok(stream.take(*threshold)),
            Self::Timeline(timeline, _) => Ok(timeline.take(model, end)),
        }
    }
}

fn no_verdict(model: &Model) -> Error {
    let detecting = || Error::data("the predictor finds events", "make another for a verdict");
    model.require_clips().err().unwrap_or_else(detecting)
}
