//! A trained detector: a network or a matcher for each time scale of its classes, all on one spectrogram.

use crate::detect::{Detection, Event};
use crate::input::Input;
use crate::model::{Footprint, Model};
use sonodict_core::{Context, Error, Registry, Restore, Result, Save, Span, State, check};
use sonodict_pipeline::{FittedPipeline, StepTrace};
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

/// Where a [`Finder`] has got to.
enum Position {
    Network(EventStream),
    Matcher(PeakStream),
}

impl Finder {
    fn start(&self) -> Position {
        match self {
            Self::Network(network) => Position::Network(EventStream::new(network)),
            Self::Matcher(_) => Position::Matcher(PeakStream::default()),
        }
    }

    fn push(&self, position: &mut Position, powers: &[f32], last: bool) -> Result<Vec<FrameEvent>> {
        let mut spans = Vec::new();
        match (self, position) {
            (Self::Network(network), Position::Network(stream)) => {
                spans = stream.push(network, powers, last)?
            }
            (Self::Matcher(matcher), Position::Matcher(stream)) => {
                stream.push(matcher, powers, last, &mut |peak: Peak| {
                    let frames = peak.frames.start as f64..peak.frames.end as f64;
                    let span = FrameEvent { class: 0, frames, confidence: peak.confidence() };
                    spans.extend(
                        (f64::from(span.confidence) >= Detection::default().threshold).then_some(span),
                    );
                })?;
            }
            _ => unreachable!("a position comes from its finder's `start`"),
        }
        Ok(spans)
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

/// Where a detector has got to in a recording.
pub(crate) struct Progress {
    scales: Vec<(PowerPool, Position)>,
    frames: u64,
    /// The events that are complete, and not yet taken.
    found: Vec<Event>,
}

impl Progress {
    pub fn new(model: &Model) -> Self {
        let start =
            |scale: &TimeScale| (PowerPool::new(model.footprint.bands, scale.pooled), scale.finder.start());
        Self { scales: model.scales.iter().map(start).collect(), frames: 0, found: Vec::new() }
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

    pub fn push(&mut self, model: &Model, magnitudes: &[f32], last: bool) -> Result<()> {
        self.frames += (magnitudes.len() / model.footprint.bands) as u64;
        let (hop, end) = (model.footprint.axes.hop_seconds, self.frames.saturating_sub(1) as f64);
        for (scale, (pool, position)) in model.scales.iter().zip(&mut self.scales) {
            let seconds = |time: f64| {
                (time * scale.pooled as f64 + PowerPool::centre(scale.pooled)).clamp(0.0, end) * hop
            };
            let spans = scale.finder.push(position, &pool.push(magnitudes, last), last)?;
            let events = spans.into_iter().map(|span| {
                let label = model.classes[scale.classes[span.class]].clone();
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

impl Model {
    /// Whether it comes from marked events or a search. It then finds events, and does not label whole recordings.
    pub fn is_detector(&self) -> bool {
        !self.scales.is_empty()
    }

    #[doc(hidden)]
    pub fn of_scales(
        scales: Vec<TimeScale>,
        footprint: Footprint,
        classes: Vec<String>,
        recipe: Option<String>,
    ) -> Result<Self> {
        let no_steps = State::new("pipeline").with("traces", &Vec::<StepTrace>::new());
        let model = Self::of_parts(
            FittedPipeline::restore(&no_steps, &Registry::empty())?,
            footprint,
            classes,
            recipe,
        )?;
        Ok(Self { scales: scales.into(), ..model })
    }

    /// Fails for a detector.
    #[doc(hidden)]
    pub fn require_clips(&self) -> Result<()> {
        let remedy = "use `detect`, or train on labelled clips";
        let fault =
            || Error::setting("model", "it finds events, and does not label whole recordings", remedy);
        if self.is_detector() { Err(fault()) } else { Ok(()) }
    }

    pub(crate) fn detect_events(
        &self,
        input: &Input,
        settings: &Detection,
        ctx: &Context,
    ) -> Result<Vec<Event>> {
        let threshold = Progress::threshold(settings, ctx)?;
        if input.is_array()? {
            return Err(
                input.blame(Error::data("it is an array, and a detector takes audio", "give the recording"))
            );
        }
        let (mut progress, mut highest_band) = (Progress::new(self), None);
        self.reader.for_each_block(input, ctx, &mut |block| {
            let has_sound = |&band: &usize| block.row(band).iter().any(|&magnitude| magnitude > 0.0);
            highest_band = highest_band.max((0..block.nrows()).rfind(has_sound));
            progress.push(self, block.as_slice(), false)?;
            ctx.check_cancelled()
        })?;
        progress.push(self, &[], true)?;
        if let (Some(band), Some(bands_hz)) = (highest_band, &self.footprint.axes.frequencies_hz)
            && let [highest_hz, _, .., top_hz] = bands_hz[band..]
        {
            let problem = format!(
                "it has no sound above {highest_hz:.0} Hz, and the detector listens up to {top_hz:.0} Hz"
            );
            let remedy = format!(
                "events may be missed or mistaken, so train or search with an fmax of {highest_hz:.0}"
            );
            ctx.warn(input.blame(Error::data(problem, remedy)).to_string());
        }
        Ok(progress.take(threshold))
    }

    pub(crate) fn save_scales(&self) -> Result<State> {
        self.scales.iter().try_fold(State::new(KIND), |state, TimeScale { pooled, classes, finder }| {
            Ok(state.with_part(finder.save()?.with("pooled", pooled).with("classes", classes)))
        })
    }
}

/// The inverse of [`Model::save_scales`].
pub(crate) fn restore_scales(state: &State, footprint: &Footprint, classes: usize) -> Result<Vec<TimeScale>> {
    let front_end = footprint.front_end.as_ref().ok_or_else(|| state.damaged("it has no front end"))?;
    state.check_shapes(!state.parts.is_empty() && front_end.axes()? == footprint.axes)?;
    let restore = |part: &State| {
        let scale = TimeScale {
            pooled: part.get("pooled")?,
            classes: part.get("classes")?,
            finder: Finder::restore(part)?,
        };
        part.check_shapes(
            (1..=1 << 20).contains(&scale.pooled)
                && scale.finder.shape() == (footprint.bands, scale.classes.len())
                && scale.classes.iter().all(|&class| class < classes),
        )?;
        Ok(scale)
    };
    state.parts.iter().map(restore).collect()
}
