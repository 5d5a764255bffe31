//! Chooses the time resolution from the lengths of the events.

use crate::data::{events::Recording, marks::Presence};
use sonodict_model::detector::PowerPool;
use sonodict_supervised::events::FrameEvent;

const FINEST_SECONDS: f64 = 0.002;
const COARSEST_SECONDS: f64 = 0.512;
/// Longer frames are means of the front end's, whose windows then stay short.
const LONGEST_HOP_SECONDS: f64 = 0.016;
/// A class's short events last from this many frames to twice as many.
const EVENT_FRAMES: f64 = 24.0;
/// Classes share a network unless their frames would differ by more than this many doublings.
const SHARED_DOUBLINGS: u32 = 2;
/// The length of a point event, in a class that has no others.
const POINT_SECONDS: f64 = 0.02;

/// Classes that share a network.
pub(super) struct Scale {
    /// The frames of the front end in one of its own.
    pub pooled: usize,
    pub classes: Vec<usize>,
    /// The lower quartile of each class's lengths.
    short_seconds: Vec<f64>,
    /// The mean and the deviation of the logarithms of each class's lengths.
    pub log_seconds: Vec<(f32, f32)>,
}

/// The hop of the front end, and the scales of the classes with marked events, from the finest on.
/// `finest` replaces the choice of its frame.
pub(super) fn choose(
    recordings: &[&Recording],
    classes: &[String],
    finest: Option<f64>,
) -> (f64, Vec<Scale>) {
    let lengths = |class: &String| {
        let marks =
            recordings.iter().flat_map(|recording| recording.events()).filter(|mark| mark.label == *class);
        let mut lengths = Vec::from_iter(marks.map(|mark| mark.span.seconds()));
        let is_marked = !lengths.is_empty();
        lengths.retain(|&length| length > 0.0);
        lengths.extend((is_marked && lengths.is_empty()).then_some(POINT_SECONDS));
        lengths.sort_by(f64::total_cmp);
        lengths
    };
    let lengths = Vec::from_iter(classes.iter().map(lengths));
    let shorts = Vec::from_iter(lengths.iter().map(|own| own.get(own.len() / 4).copied().unwrap_or(0.0)));
    let log_seconds = |&class: &usize| {
        let (logs, count) = (lengths[class].iter().map(|length| length.ln()), lengths[class].len() as f64);
        let mean = logs.clone().sum::<f64>() / count;
        let variance = (logs.map(|log| (log - mean).powi(2)).sum::<f64>() + 1.0) / count;
        (mean as f32, variance.sqrt().max(0.3) as f32)
    };
    let doublings =
        |class: usize| ((shorts[class] / EVENT_FRAMES).min(COARSEST_SECONDS) / FINEST_SECONDS).log2() as u32;
    let mut order = Vec::from_iter((0..classes.len()).filter(|&class| !lengths[class].is_empty()));
    order.sort_by_key(|&class| doublings(class));

    let least = order.first().map_or(0, |&class| doublings(class));
    let frame = finest.unwrap_or(FINEST_SECONDS * f64::from(1 << least));
    let pooled = (frame / LONGEST_HOP_SECONDS).ceil() as usize;
    let (mut scales, mut rest) = (Vec::new(), &order[..]);
    while let Some(&first) = rest.first() {
        let members;
        (members, rest) = rest
            .split_at(rest.partition_point(|&class| doublings(class) <= doublings(first) + SHARED_DOUBLINGS));
        let short_seconds = members.iter().map(|&class| shorts[class]).collect();
        scales.push(Scale {
            pooled: pooled << (doublings(first) - least),
            classes: members.to_vec(),
            short_seconds,
            log_seconds: members.iter().map(log_seconds).collect(),
        });
    }
    (frame / pooled as f64, scales)
}

impl Scale {
    /// The place among its own classes of the one of `classes` that has this `label`.
    pub fn place_of(&self, label: &str, classes: &[String]) -> Option<usize> {
        self.classes.iter().position(|&class| classes[class] == label)
    }

    /// The time of one of its frames.
    pub fn seconds(&self, frame: f64, hop: f64) -> f64 {
        (frame * self.pooled as f64 + PowerPool::centre(self.pooled)).max(0.0) * hop
    }

    /// The marks of this scale's classes that have this `presence`, in its frames. A point becomes a short event.
    pub fn marks(
        &self,
        recording: &Recording,
        presence: Presence,
        classes: &[String],
        hop: f64,
    ) -> Vec<FrameEvent> {
        let time = |seconds: f64| (seconds / hop - PowerPool::centre(self.pooled)) / self.pooled as f64;
        let spans = recording.marks.iter().filter(|mark| mark.presence == presence).filter_map(|mark| {
            let (span, class) = (mark.span, self.place_of(&mark.label, classes)?);
            let onset = span.onset_seconds;
            let offset =
                if span.seconds() > 0.0 { span.offset_seconds } else { onset + self.short_seconds[class] };
            Some(FrameEvent {
                class,
                frames: time(onset)..time(offset).max(time(onset) + 2.0),
                confidence: 1.0,
            })
        });
        spans.collect()
    }
}
