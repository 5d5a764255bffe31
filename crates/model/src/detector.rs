//! A trained detector: a network or a matcher for each time scale of its classes, all on one spectrogram.

use crate::event::{Detection, Event};
use crate::input_spec::InputSpec;
use sonodict_core::{Context, Restore, Result, Save, Span, State, check};
use sonodict_supervised::events::{EventModel, EventStream, FrameEvent};
use sonodict_supervised::search::{Matcher, Peak, PeakStream};

pub(crate) const KIND: &str = "detector";
/// Keeps sums of powers finite, whatever a file of floats holds.
const HIGHEST_POWER: f32 = 1e24;

/// The classes whose events are of like length, and what finds them.
#[derive(Clone, Debug)]
pub struct TimeScale {
    /// The frames of the front end that make one of the finder's.
    pub pooled: usize,
    /// For each class of the finder, its place among the model's.
    pub classes: Vec<usize>,
    /// What finds them.
    pub finder: Finder,
}

/// What turns powers into events.
#[derive(Clone, Debug)]
pub enum Finder {
    /// From marked events.
    Network(EventModel),
    /// From a search. It has one class.
    Matcher(Matcher),
}

/// The state of a [`Finder`] along a recording.
enum FinderStream {
    Network(EventStream),
    Matcher(PeakStream),
}

impl Finder {
    fn start(&self) -> FinderStream {
        match self {
            Self::Network(network) => FinderStream::Network(EventStream::new(network)),
            Self::Matcher(_) => FinderStream::Matcher(PeakStream::default()),
        }
    }

    fn push(&self, stream: &mut FinderStream, powers: &[f32], last: bool) -> Result<Vec<FrameEvent>> {
        let mut spans = Vec::new();
        match (self, stream) {
            (Self::Network(network), FinderStream::Network(stream)) => {
                spans = stream.push(network, powers, last)?
            }
            (Self::Matcher(matcher), FinderStream::Matcher(stream)) => {
                stream.push(matcher, powers, last, &mut |peak: Peak| {
                    let frames = peak.frames.start as f64..peak.frames.end as f64;
                    let span = FrameEvent { class: 0, frames, confidence: peak.confidence() };
                    spans.extend(
                        (f64::from(span.confidence) >= Detection::default().threshold).then_some(span),
                    );
                })?;
            }
            _ => unreachable!("a stream comes from its finder's `start`"),
        }
        Ok(spans)
    }

    /// The frames that it takes at a time.
    fn step_frames(&self) -> usize {
        match self {
            Self::Network(network) => network.step_frames(),
            Self::Matcher(matcher) => matcher.step_frames(),
        }
    }

    /// The values in a frame, and the number of classes.
    fn shape(&self) -> (usize, usize) {
        match self {
            Self::Network(network) => (network.rows(), network.classes()),
            Self::Matcher(matcher) => (matcher.rows(), 1),
        }
    }

    fn save(&self) -> Result<State> {
        match self {
            Self::Network(network) => network.save(),
            Self::Matcher(matcher) => matcher.save(),
        }
    }

    fn restore(state: &State) -> Result<Self> {
        match state.kind.as_str() {
            EventModel::KIND => EventModel::restore(state).map(Self::Network),
            Matcher::KIND => Matcher::restore(state).map(Self::Matcher),
            _ => Err(state.damaged("a detector has no such part")),
        }
    }
}

/// Turns a stream of magnitudes into the mean powers of runs of frames.
#[derive(Clone)]
pub struct PowerPool {
    pooled: usize,
    sums: Vec<f32>,
    count: usize,
}

impl PowerPool {
    /// For runs of `pooled` frames.
    pub fn new(bands: usize, pooled: usize) -> Self {
        Self { pooled, sums: vec![0.0; bands], count: 0 }
    }

    /// The runs that `magnitudes` complete. If they are the `last`, so is a shorter one.
    pub fn push(&mut self, magnitudes: &[f32], last: bool) -> Vec<f32> {
        let mut powers = Vec::with_capacity(magnitudes.len() / self.pooled + self.sums.len());
        for frame in magnitudes.chunks_exact(self.sums.len()) {
            self.sums.iter_mut().zip(frame).for_each(|(sum, x)| *sum += (x * x).min(HIGHEST_POWER));
            self.count += 1;
            if self.count == self.pooled {
                self.end_run(&mut powers);
            }
        }
        if last && self.count > 0 {
            self.end_run(&mut powers);
        }
        powers
    }

    fn end_run(&mut self, powers: &mut Vec<f32>) {
        let share = 1.0 / std::mem::take(&mut self.count) as f32;
        powers.extend(self.sums.iter().map(|sum| sum * share));
        self.sums.fill(0.0);
    }

    /// The front end's frame on which the first run is centred.
    pub fn centre(pooled: usize) -> f64 {
        (pooled - 1) as f64 / 2.0
    }
}

/// The state of a detector along a recording.
pub(crate) struct DetectorStream {
    scales: Vec<(PowerPool, FinderStream)>,
    frames: u64,
    /// The events that are complete, and not yet taken.
    found: Vec<Event>,
}

impl DetectorStream {
    pub fn new(scales: &[TimeScale], spec: &InputSpec) -> Self {
        let start = |scale: &TimeScale| (PowerPool::new(spec.bands, scale.pooled), scale.finder.start());
        Self { scales: scales.iter().map(start).collect(), frames: 0, found: Vec::new() }
    }

    /// How many more frames complete a step of one of the `scales`.
    pub fn wanted_frames(&self, scales: &[TimeScale]) -> usize {
        let steps = scales.iter().map(|scale| (scale.pooled * scale.finder.step_frames()) as u64);
        steps.map(|step| step - self.frames % step).min().unwrap_or(1) as usize
    }

    /// The one setting that a detector takes. It warns of the others.
    pub fn threshold(settings: &Detection, ctx: &Context) -> Result<f64> {
        check::within("threshold", settings.threshold, 0.0..=1.0)?;
        if *settings != Detection::default().threshold(settings.threshold) {
            ctx.warn(
                "a detector has fitted its own time scale and levels, and takes no setting but `threshold`",
            );
        }
        Ok(settings.threshold)
    }

    pub fn push(
        &mut self,
        scales: &[TimeScale],
        spec: &InputSpec,
        classes: &[String],
        magnitudes: &[f32],
        last: bool,
    ) -> Result<()> {
        self.frames += (magnitudes.len() / spec.bands) as u64;
        let (hop, end) = (spec.axes.hop_seconds, self.frames.saturating_sub(1) as f64);
        for (scale, (pool, stream)) in scales.iter().zip(&mut self.scales) {
            let seconds = |time: f64| {
                (time * scale.pooled as f64 + PowerPool::centre(scale.pooled)).clamp(0.0, end) * hop
            };
            let spans = scale.finder.push(stream, &pool.push(magnitudes, last), last)?;
            let events = spans.into_iter().map(|span| {
                let label = classes[scale.classes[span.class]].clone();
                Event::new(
                    Span::new(seconds(span.frames.start), seconds(span.frames.end)),
                    label,
                    span.confidence,
                )
            });
            self.found.extend(events.filter(|event| event.onset_seconds < event.offset_seconds));
        }
        Ok(())
    }

    /// The events that were completed since the last call, by onset and then by label.
    pub fn take(&mut self, threshold: f64) -> Vec<Event> {
        self.found.retain(|event| f64::from(event.confidence) >= threshold);
        self.found
            .sort_by(|a, b| a.onset_seconds.total_cmp(&b.onset_seconds).then_with(|| a.label.cmp(&b.label)));
        std::mem::take(&mut self.found)
    }
}

pub(crate) fn save(scales: &[TimeScale]) -> Result<State> {
    scales.iter().try_fold(State::new(KIND), |state, TimeScale { pooled, classes, finder }| {
        Ok(state.with_part(finder.save()?.with("pooled", pooled).with("classes", classes)))
    })
}

pub(crate) fn restore(state: &State) -> Result<Vec<TimeScale>> {
    let restore = |part: &State| {
        let (pooled, classes) = (part.get("pooled")?, part.get("classes")?);
        Ok(TimeScale { pooled, classes, finder: Finder::restore(part)? })
    };
    state.parts.iter().map(restore).collect()
}

/// Fails unless `scales` can find some of so many `classes` in input of this `spec`.
pub(crate) fn check(scales: &[TimeScale], spec: &InputSpec, classes: usize) -> Result<()> {
    let fits = |scale: &TimeScale| {
        (1..=1 << 20).contains(&scale.pooled)
            && scale.finder.shape() == (spec.bands, scale.classes.len())
            && scale.classes.iter().all(|&class| class < classes)
    };
    let axes = spec.front_end.as_ref().map(|front_end| front_end.axes()).transpose()?;
    if scales.is_empty() || axes.as_ref() != Some(&spec.axes) || !scales.iter().all(fits) {
        let problem = "the detector's time scales do not fit its front end or its classes";
        return Err(sonodict_core::Error::data(problem, "give those that they were trained with"));
    }
    Ok(())
}
