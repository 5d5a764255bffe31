//! Chooses the time resolution from the lengths of the events.

use crate::data::events::Recording;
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
}

/// The hop of the front end, and the scales from the finest on. `finest` replaces the choice of its frame.
pub(super) fn choose(
    recordings: &[&Recording],
    classes: &[String],
    finest: Option<f64>,
) -> (f64, Vec<Scale>) {
    let short = |class: &String| {
        let marks = recordings.iter().flat_map(|recording| &recording.marks).filter(|mark| mark.1 == *class);
        let mut lengths: Vec<f64> =
            marks.map(|mark| mark.0.seconds()).filter(|&length| length > 0.0).collect();
        lengths.sort_by(f64::total_cmp);
        lengths.get(lengths.len() / 4).copied().unwrap_or(POINT_SECONDS)
    };
    let shorts: Vec<f64> = classes.iter().map(short).collect();
    let doublings =
        |class: usize| ((shorts[class] / EVENT_FRAMES).min(COARSEST_SECONDS) / FINEST_SECONDS).log2() as u32;
    let mut order: Vec<usize> = (0..classes.len()).collect();
    order.sort_by_key(|&class| doublings(class));

    let least = doublings(order[0]);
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
        });
    }
    (frame / pooled as f64, scales)
}

impl Scale {
    /// The marks of this scale's classes, in its frames. A point becomes a short event of its class.
    pub fn marks(&self, recording: &Recording, classes: &[String], hop: f64) -> Vec<FrameEvent> {
        let time = |seconds: f64| (seconds / hop - PowerPool::centre(self.pooled)) / self.pooled as f64;
        let spans = recording.marks.iter().filter_map(|(span, label)| {
            let class = self.classes.iter().position(|&class| classes[class] == *label)?;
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
