//! How well detected events agree with marked ones.

mod coverage;
mod matching;
#[cfg(test)]
mod tests;
mod timelines;

pub use timelines::{ClassEvent, Timelines, Tolerances};

use sonodict_core::{Result, check};

/// The scores of one class, or of all together. A ratio with nothing to count is 0.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct DetectionScores {
    /// The number of marked events.
    pub events: usize,
    /// The number of detected events.
    pub detected: usize,
    /// The most pairs of a marked and a detected event that are within the [`Tolerances`].
    pub hits: usize,
    /// The share of the detected events that are hits.
    pub precision: f64,
    /// The share of the marked events that are hit.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub event_f1: f64,
    /// The F1 of the segments in which a class is active at all.
    pub segment_f1: f64,
    /// The share of the time at which the active classes are not exactly the marked ones.
    pub frame_error: f64,
    /// The precision at each confidence, weighted by the recall gained there. For all classes together, the mean
    /// over those that are marked.
    pub average_precision: f64,
    /// The detected events that are no hits, in an hour of recording.
    pub false_alarms_per_hour: f64,
    /// Recall and precision as the confidence falls, at about 200 points at most.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub curve: Vec<(f64, f64)>,
}

/// The scores of detected events. The event and segment scores are those of sed_eval.
///
/// ```
/// # use sonodict_linear::{ClassEvent, EventScores, Span, Timelines, Tolerances};
/// let event = |onset, offset| ClassEvent { span: Span::new(onset, offset), class: 0, confidence: 1.0 };
/// let hour = Timelines { seconds: 3600.0, truth: vec![event(1.0, 2.0)], detected: vec![event(1.1, 2.0), event(7.0, 8.0)] };
/// let scores = EventScores::new(&[hour], 1, &Tolerances::default())?.overall;
/// assert_eq!((scores.recall, scores.precision, scores.false_alarms_per_hour), (1.0, 0.5, 1.0));
/// assert_eq!(scores.curve, [(1.0, 0.5)]);
/// # Ok::<(), sonodict_linear::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct EventScores {
    /// From the counts of all classes together.
    pub overall: DetectionScores,
    /// The mean event F1 of the classes that are marked or detected.
    pub macro_event_f1: f64,
    /// The mean segment F1 of the same classes.
    pub macro_segment_f1: f64,
    /// The scores of each class.
    pub per_class: Vec<DetectionScores>,
}

/// The sums over recordings that the scores come from.
#[derive(Clone, Default)]
struct Counts {
    events: usize,
    /// The confidence of each detected event, and whether it is a hit.
    ranked: Vec<(f32, bool)>,
    segments: coverage::Agreement,
    wrong_seconds: f64,
}

impl EventScores {
    /// Scores all `recordings` together. Their events have classes below `classes`.
    pub fn new(recordings: &[Timelines], classes: usize, tolerances: &Tolerances) -> Result<Self> {
        check::within("collar-seconds", tolerances.collar_seconds, 0.0..=f64::MAX)?;
        check::within("offset-share", tolerances.offset_share.unwrap_or(0.0), 0.0..=f64::MAX)?;
        check::within("segment-seconds", tolerances.segment_seconds, 1e-6..=f64::MAX)?;
        let (mut counts, mut all) = (vec![Counts::default(); classes], Counts::default());
        for recording in recordings {
            recording.check(classes)?;
            let Timelines { seconds, truth, detected } = recording;
            all.wrong_seconds += coverage::wrong_seconds(truth, detected, *seconds);
            for (class, counts) in counts.iter_mut().enumerate() {
                let [truth, detected] = [truth, detected].map(|events| {
                    events.iter().filter(|event| event.class == class).copied().collect::<Vec<_>>()
                });
                let segments = coverage::segments(&truth, &detected, tolerances.segment_seconds);
                counts.wrong_seconds += coverage::wrong_seconds(&truth, &detected, *seconds);
                let (events, ranked) = (truth.len(), matching::hits(truth, detected, tolerances));
                for counts in [counts, &mut all] {
                    counts.events += events;
                    counts.ranked.extend(&ranked);
                    counts.segments.both += segments.both;
                    counts.segments.one += segments.one;
                }
            }
        }
        let seconds = recordings.iter().map(|recording| recording.seconds).sum();
        let per_class: Vec<_> = counts.into_iter().map(|counts| counts.scores(seconds)).collect();
        let mean = |counts: fn(&DetectionScores) -> usize, score: fn(&DetectionScores) -> f64| {
            let present = per_class.iter().filter(|class| counts(class) > 0);
            ratio(present.clone().map(score).sum(), present.count() as f64)
        };
        let average_precision = mean(|class| class.events, |class| class.average_precision);
        Ok(Self {
            overall: DetectionScores { average_precision, ..all.scores(seconds) },
            macro_event_f1: mean(|class| class.events + class.detected, |class| class.event_f1),
            macro_segment_f1: mean(|class| class.events + class.detected, |class| class.segment_f1),
            per_class,
        })
    }
}

impl Counts {
    fn scores(mut self, seconds: f64) -> DetectionScores {
        self.ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        let (mut detected, mut hits, mut precisions) = (0, 0, 0.0);
        let (mut curve, spacing) = (Vec::new(), self.ranked.len().div_ceil(200));
        // No threshold parts events of equal confidence, so they enter together.
        for tied in self.ranked.chunk_by(|one, other| one.0 == other.0) {
            let gained = tied.iter().filter(|(_, is_hit)| *is_hit).count();
            (detected, hits) = (detected + tied.len(), hits + gained);
            precisions += gained as f64 * hits as f64 / detected as f64;
            if detected > curve.len() * spacing || detected == self.ranked.len() {
                curve.push((ratio(hits as f64, self.events as f64), hits as f64 / detected as f64));
            }
        }
        let coverage::Agreement { both, one } = self.segments;
        DetectionScores {
            events: self.events,
            detected,
            hits,
            precision: ratio(hits as f64, detected as f64),
            recall: ratio(hits as f64, self.events as f64),
            event_f1: ratio(2.0 * hits as f64, (detected + self.events) as f64),
            segment_f1: ratio(2.0 * both, 2.0 * both + one),
            frame_error: ratio(self.wrong_seconds, seconds),
            average_precision: ratio(precisions, self.events as f64),
            false_alarms_per_hour: ratio((detected - hits) as f64 * 3600.0, seconds),
            curve,
        }
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
