//! Finding when events start and end: a network for each time scale of the classes, all on one spectrogram.
//!
//! A [`Scorer`](crate::scorer::Scorer) names what they find. The detectors and searches of model format 2 have none.

use crate::front_end::FrontEnd;
use sonodict_core::{Error, Restore, Result, Save, Span, State};
use sonodict_supervised::events::{EventModel, EventStream, FrameEvent, Leveller};
use sonodict_supervised::matcher::{Matcher, Peak, PeakStream};

pub(crate) const KIND: &str = "detector";
/// Keeps sums of powers finite, whatever a file of floats holds.
const HIGHEST_POWER: f32 = 1e24;

/// The classes whose events are of like length, and what finds them.
#[derive(Clone, Debug)]
pub struct TimeScale {
    /// The frames of the front end that make one of the finder's.
    pub pooled: usize,
    /// The places of its classes among the model's. The finder has an output for each, or one for them all.
    pub classes: Vec<usize>,
    /// Whether the finder takes powers relative to their background.
    pub is_levelled: bool,
    /// What finds them.
    pub finder: Finder,
}

/// What turns powers into events.
#[derive(Clone, Debug)]
pub enum Finder {
    /// From marked events.
    Network(EventModel),
    /// From a search of model format 2. It has one class.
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
                    spans.push(FrameEvent { class: 0, frames, confidence: peak.confidence() });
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

/// Turns a stream of magnitudes into what a finder takes: the mean powers of runs of frames.
#[derive(Clone)]
pub struct PowerPool {
    pooled: usize,
    sums: Vec<f32>,
    count: usize,
    leveller: Option<Leveller>,
}

impl PowerPool {
    /// For runs of `pooled` frames, relative to their background. The frames are `hop_seconds` apart.
    pub fn new(bands: usize, pooled: usize, hop_seconds: f64) -> Self {
        /// The first estimate of the background is from this much of a recording, and from as many runs.
        const OPENING: (f64, usize) = (2.0, 128);
        let opening = ((OPENING.0 / hop_seconds / pooled as f64) as usize).max(OPENING.1);
        let leveller = Some(Leveller::new(bands, opening));
        Self { pooled, sums: vec![0.0; bands], count: 0, leveller }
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
        match &mut self.leveller {
            Some(leveller) => leveller.push(&powers, last),
            None => powers,
        }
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

/// An event as a finder gives it.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// When it is.
    pub span: Span,
    /// The finder's score for it.
    pub score: f32,
    /// The place of its time scale.
    pub scale: usize,
    /// The finder's output that found it.
    pub output: usize,
}

/// The time scales of a detector, and the spectrogram that they share.
#[derive(Clone, Debug)]
pub struct Boundaries {
    pub(crate) front_end: FrontEnd,
    pub(crate) bands: usize,
    hop_seconds: f64,
    scales: Vec<TimeScale>,
}

impl Boundaries {
    /// Fails unless `scales` can find some of so many `classes` in the frames of `front_end`.
    pub fn new(front_end: FrontEnd, scales: Vec<TimeScale>, classes: usize) -> Result<Self> {
        let axes = front_end.axes()?;
        let bands = axes.frequencies_hz.map_or(0, |bands| bands.len());
        let fits = |scale: &TimeScale| {
            (1..=1 << 20).contains(&scale.pooled)
                && [(bands, 1), (bands, scale.classes.len())].contains(&scale.finder.shape())
                && scale.classes.iter().max().is_some_and(|&class| class < classes)
        };
        if scales.is_empty() || !scales.iter().all(fits) {
            let problem = "the detector's time scales do not fit its front end or its classes";
            return Err(Error::data(problem, "give those that they were trained with"));
        }
        Ok(Self { front_end, bands, hop_seconds: axes.hop_seconds, scales })
    }

    /// The classes that `candidate` may be of.
    pub fn classes_of(&self, candidate: &Candidate) -> &[usize] {
        let TimeScale { classes, finder, .. } = &self.scales[candidate.scale];
        if finder.shape().1 == 1 { classes } else { &classes[candidate.output..=candidate.output] }
    }

    pub(crate) fn save(&self) -> Result<State> {
        self.scales.iter().try_fold(
            State::new(KIND),
            |state, TimeScale { pooled, classes, is_levelled, finder }| {
                let part = finder.save()?.with("pooled", pooled).with("classes", classes);
                Ok(state.with_part(part.with("levelled", is_levelled)))
            },
        )
    }

    pub(crate) fn restore(state: &State, front_end: Option<FrontEnd>, classes: usize) -> Result<Self> {
        let restore = |part: &State| {
            let (pooled, classes, is_levelled) =
                (part.get("pooled")?, part.get("classes")?, part.get("levelled")?);
            Ok(TimeScale { pooled, classes, is_levelled, finder: Finder::restore(part)? })
        };
        let front_end = front_end.ok_or_else(|| state.damaged("it has no front end"))?;
        Self::new(front_end, state.parts.iter().map(restore).collect::<Result<_>>()?, classes)
            .map_err(|why| state.damaged(why))
    }
}

/// The state of [`Boundaries`] along a recording.
pub(crate) struct BoundaryStream {
    scales: Vec<(PowerPool, FinderStream)>,
    frames: u64,
}

impl BoundaryStream {
    pub fn new(boundaries: &Boundaries) -> Self {
        let start = |scale: &TimeScale| {
            let mut pool = PowerPool::new(boundaries.bands, scale.pooled, boundaries.hop_seconds);
            pool.leveller.take_if(|_| !scale.is_levelled);
            (pool, scale.finder.start())
        };
        Self { scales: boundaries.scales.iter().map(start).collect(), frames: 0 }
    }

    /// How many more values, in whole frames, complete a step of one of the scales.
    pub fn wanted(&self, boundaries: &Boundaries) -> usize {
        let steps = boundaries.scales.iter().map(|scale| (scale.pooled * scale.finder.step_frames()) as u64);
        steps.map(|step| step - self.frames % step).min().unwrap_or(1) as usize * boundaries.bands
    }

    /// The events that `magnitudes` complete.
    pub fn push(
        &mut self,
        boundaries: &Boundaries,
        magnitudes: &[f32],
        last: bool,
    ) -> Result<Vec<Candidate>> {
        self.frames += (magnitudes.len() / boundaries.bands) as u64;
        let (end, mut found) = (self.frames.saturating_sub(1) as f64, Vec::new());
        for (at, (scale, (pool, stream))) in boundaries.scales.iter().zip(&mut self.scales).enumerate() {
            let seconds = |time: f64| {
                (time * scale.pooled as f64 + PowerPool::centre(scale.pooled)).clamp(0.0, end)
                    * boundaries.hop_seconds
            };
            for event in scale.finder.push(stream, &pool.push(magnitudes, last), last)? {
                let span = Span::new(seconds(event.frames.start), seconds(event.frames.end));
                let candidate = Candidate { span, score: event.confidence, scale: at, output: event.class };
                found.extend((span.seconds() > 0.0).then_some(candidate));
            }
        }
        Ok(found)
    }
}
