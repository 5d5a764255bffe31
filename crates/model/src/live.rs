//! Labelling audio as it arrives.

use crate::detection::only_threshold;
use crate::detector::{Boundaries, BoundaryStream};
use crate::event::{Detection, Event};
use crate::model::{Model, Prediction};
use crate::{monitor::Monitor, scorer::stream::ScoreStream, timeline::Timeline, windows::Average};
use sonodict_core::{Context, Error, Result};
use sonodict_tfr::Stream;
use std::sync::Arc;

/// Takes samples in pieces of any size, in bounded memory. Its final verdict is, bit for bit, what
/// [`Model::predict`] gives for the same audio. That of a [detector](Model::is_detector), or one that is
/// [`detecting`](Self::detecting), gives [`events`](Self::events).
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
    /// The networks of a scorer, with the stream and the held frames of their own front end.
    networks: Option<(BoundaryStream, Stream, Vec<f32>)>,
    watch: Option<Watch>,
    /// The events that are complete, and the least confidence that one needs.
    found: Vec<Event>,
    threshold: f64,
}

enum Work {
    /// Labelling the whole input: its running mean, and the frames of at least its latest window.
    Verdict(Average, Vec<f32>),
    Scores(ScoreStream),
    StoredDetector(Arc<Boundaries>, BoundaryStream),
    /// Finding a clip model's events.
    Timeline(Timeline),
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
        let threshold = Detection::default().threshold;
        let work = match (self.scorer(), &self.stored_detector) {
            (Some(scorer), _) => Work::Scores(ScoreStream::new(scorer, threshold)),
            (None, Some(own)) => Work::StoredDetector(own.clone(), BoundaryStream::new(own)),
            (None, None) => Work::Verdict(Average::default(), Vec::new()),
        };
        let networks = self.scorer().and_then(|scorer| scorer.boundaries.as_ref()).map(|(own, _)| {
            let finders = BoundaryStream::new(own);
            let held = Vec::with_capacity(finders.wanted(own));
            Ok::<_, Error>((finders, own.front_end.plan(rate_hz)?.stream()?, held))
        });
        let (stream, held) = (front_end.plan(rate_hz)?.stream()?, Vec::with_capacity(work.wanted(self)));
        let (model, networks) = (self.clone(), networks.transpose()?);
        Ok(Predictor { model, stream, held, work, networks, watch: None, found: Vec::new(), threshold })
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
        let watch = Some(Watch { monitor: self.model.monitor(), ctx: ctx.clone(), warned_of_bands: false });
        let work = match (self.work, self.model.scorer()) {
            (_, Some(scorer)) => Work::Scores(ScoreStream::new(scorer, only_threshold(settings, ctx)?)),
            (work @ Work::StoredDetector(..), _) => only_threshold(settings, ctx).map(|_| work)?,
            _ => Work::Timeline(Timeline::new(&self.model, settings, true, ctx)?),
        };
        self.held.reserve(work.wanted(&self.model));
        Ok(Self { work, watch, threshold: settings.threshold, ..self })
    }

    /// Takes the next samples. It allocates only when they complete a window, which it then classifies. For a
    /// detector, that is each block of its windows and each step of its networks.
    pub fn push(&mut self, samples: &[f32]) -> Result<()> {
        if let Some((_, stream, held)) = &mut self.networks {
            stream.process(samples, |frame| held.extend_from_slice(frame))?;
        }
        self.stream.process(samples, |frame| self.held.extend_from_slice(frame))?;
        self.advance(false)
    }

    /// Works on the held frames, if they are enough or the last.
    fn advance(&mut self, end: bool) -> Result<()> {
        let Self { model, held, work, networks, watch, found, .. } = self;
        let boundaries = model.scorer().and_then(|scorer| scorer.boundaries.as_ref());
        if let (Some((finders, _, held)), Some((own, _)), Work::Scores(scores)) =
            (networks, boundaries, &mut *work)
            && (end || held.len() >= finders.wanted(own))
        {
            scores.decoder.propose(finders.push(own, held, end)?);
            held.clear();
            held.reserve(finders.wanted(own));
        }
        if held.len() < work.wanted(model) && !end {
            return Ok(());
        }
        watch.iter_mut().for_each(|watch| watch.push(model, held, end));
        let outcome = work.push(model, held, end);
        held.clear();
        held.reserve(work.wanted(model));
        // A predictor that is only asked for a verdict must not gather events without end.
        let is_wanted = model.is_detector() || watch.is_some();
        outcome.map(|events| {
            found.extend(
                events.into_iter().filter(|it| is_wanted && f64::from(it.confidence) >= self.threshold),
            )
        })
    }

    /// The verdict on the latest window of the training length, or `None` before the first frame. A silent
    /// window gives every class the same probability. Each call classifies that window.
    pub fn latest(&self) -> Result<Option<Prediction>> {
        let (model, bands) = (&self.model, self.model.spec.bands);
        if let (Work::Scores(ScoreStream { decoder, .. }), Some(scorer)) = (&self.work, model.scorer()) {
            return Ok(decoder
                .latest()
                .map(|latest| model.verdict_of_scores(scorer, latest, decoder.novelty())));
        }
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
        let Self { model, stream, mut held, work, .. } = self;
        held.extend(&stream.finish()?);
        match (work, model.scorer()) {
            (Work::Scores(scores), Some(scorer)) => {
                let decoder = scores.finish(scorer, &held)?;
                Ok(model.verdict_of_scores(scorer, decoder.highest(), decoder.novelty()))
            }
            (Work::Verdict(mut average, _), _) => {
                let classify = |window: &_| model.classify(window);
                average.push(model.windowing(), &held, &classify)?;
                Ok(model.verdict(average.result(model.windowing(), &classify)?.ok()))
            }
            _ => Err(no_verdict(&model)),
        }
    }

    /// The events that have ended since the last call, by onset. With those of
    /// [`finish_events`](Self::finish_events), a detector's are the events of [`Model::detect`].
    pub fn events(&mut self) -> Result<Vec<Event>> {
        if !self.model.is_detector() && self.watch.is_none() {
            return Err(Error::setting(
                "model",
                "it labels clips, and is no detector",
                "call `detecting` first",
            ));
        }
        self.model.keep_confident(&mut self.found, self.threshold);
        Ok(std::mem::take(&mut self.found))
    }

    /// Ends the input, and gives the events that were not taken yet.
    pub fn finish_events(mut self) -> Result<Vec<Event>> {
        if let Some((_, stream, held)) = &mut self.networks {
            held.extend(&stream.clone().finish()?);
        }
        self.held.extend(&self.stream.clone().finish()?);
        self.advance(true)?;
        self.events()
    }
}

impl Work {
    /// How many more values, in whole frames, complete the next window.
    fn wanted(&self, model: &Model) -> usize {
        match self {
            Self::Verdict(average, _) => average.wanted(model.windowing()),
            Self::Scores(scores) => model.scorer().map_or(0, |scorer| scores.windows.wanted(&scorer.encoder)),
            Self::StoredDetector(boundaries, stream) => stream.wanted(boundaries),
            Self::Timeline(timeline) => timeline.wanted(model.spec.bands),
        }
    }

    /// Gives the events that `frames` complete.
    fn push(&mut self, model: &Model, frames: &[f32], end: bool) -> Result<Vec<Event>> {
        match self {
            Self::Verdict(average, recent) => {
                let window = model.spec.window_frames * model.spec.bands;
                recent.extend_from_slice(frames);
                if recent.len() >= 2 * window {
                    recent.drain(..recent.len() - window);
                }
                average.push(model.windowing(), frames, &|window| model.classify(window)).map(|()| Vec::new())
            }
            Self::Scores(scores) => {
                let found = model.scorer().map(|scorer| scores.push(scorer, frames, end)).transpose()?;
                Ok(found.into_iter().flatten().map(|found| model.event(found)).collect())
            }
            Self::StoredDetector(boundaries, stream) => {
                let found = stream.push(boundaries, frames, end)?;
                Ok(found.iter().map(|candidate| model.event_of_candidate(boundaries, candidate)).collect())
            }
            Self::Timeline(timeline) => timeline.push(model, frames, end).map(|()| timeline.take(model, end)),
        }
    }
}

fn no_verdict(model: &Model) -> Error {
    let detecting = || Error::data("the predictor finds events", "make another for a verdict");
    model.require_clips().err().unwrap_or_else(detecting)
}
