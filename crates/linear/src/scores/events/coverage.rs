//! How much of a recording the marked and the detected events cover alike. One sweep over their ends does it,
//! so the cost does not depend on the recording's length.

use super::timelines::ClassEvent;
use sonodict_core::Span;

/// How long some class is active on both sides, and on just one.
#[derive(Clone, Copy, Default)]
pub(super) struct Agreement {
    pub(super) both: f64,
    pub(super) one: f64,
}

/// The agreement in whole segments: an event covers each that it reaches into.
pub(super) fn segments(truth: &[ClassEvent], detected: &[ClassEvent], segment_seconds: f64) -> Agreement {
    sweep([truth, detected], &|span| {
        [(span.onset_seconds / segment_seconds).floor(), (span.offset_seconds / segment_seconds).ceil()]
    })
}

/// The time in a recording of `seconds` at which any class is active on just one side.
pub(super) fn wrong_seconds(truth: &[ClassEvent], detected: &[ClassEvent], seconds: f64) -> f64 {
    sweep([truth, detected], &|span| [span.onset_seconds.min(seconds), span.offset_seconds.min(seconds)]).one
}

fn sweep(sides: [&[ClassEvent]; 2], ends: &dyn Fn(Span) -> [f64; 2]) -> Agreement {
    let mut changes = Vec::new();
    for (side, events) in sides.into_iter().enumerate() {
        for event in events {
            changes.extend(
                ends(event.span).into_iter().zip([1, -1]).map(|(time, step)| (time, event.class, side, step)),
            );
        }
    }
    changes.sort_by(|one, other| one.0.total_cmp(&other.0));
    let classes = changes.iter().map(|change| change.1 + 1).max().unwrap_or(0);
    // For each class, its open events on each side; and the number of classes that are active on 0, 1 and 2 sides.
    let (mut open, mut classes_by_sides) = (vec![[0i64; 2]; classes], [classes, 0, 0]);
    let active_sides = |open: [i64; 2]| open.iter().filter(|&&events| events > 0).count();
    let (mut agreement, mut before) = (Agreement::default(), 0.0);
    for (time, class, side, step) in changes {
        agreement.one += if classes_by_sides[1] > 0 { time - before } else { 0.0 };
        agreement.both += if classes_by_sides[2] > 0 { time - before } else { 0.0 };
        classes_by_sides[active_sides(open[class])] -= 1;
        open[class][side] += step;
        classes_by_sides[active_sides(open[class])] += 1;
        before = time;
    }
    agreement
}
