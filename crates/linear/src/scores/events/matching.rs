//! Pairs the detected with the marked events of one class in one recording.

use super::timelines::{ClassEvent, Tolerances};
use std::collections::{HashMap, VecDeque};

/// The confidence of each detected event, and whether it is paired.
///
/// Detected events enter from the most confident, each by an augmenting path. One that is paired stays so,
/// and the matching is therefore the largest possible at every threshold.
pub(super) fn hits(
    mut truth: Vec<ClassEvent>,
    mut detected: Vec<ClassEvent>,
    tolerances: &Tolerances,
) -> Vec<(f32, bool)> {
    truth.sort_by(|one, other| one.span.onset_seconds.total_cmp(&other.span.onset_seconds));
    detected.sort_by(|one, other| other.confidence.total_cmp(&one.confidence));
    let candidates: Vec<_> =
        detected.iter().map(|found| within_tolerances(&truth, found, tolerances)).collect();
    let mut partners = vec![None; truth.len()];
    let enter =
        |(index, found): (usize, &ClassEvent)| (found.confidence, augment(index, &candidates, &mut partners));
    detected.iter().enumerate().map(enter).collect()
}

/// The indices into `truth`, which is sorted by onset, that `found` may be paired with.
fn within_tolerances(truth: &[ClassEvent], found: &ClassEvent, tolerances: &Tolerances) -> Vec<usize> {
    let collar = tolerances.collar_seconds;
    let first = truth.partition_point(|marked| found.span.onset_seconds - marked.span.onset_seconds > collar);
    let end = truth.partition_point(|marked| marked.span.onset_seconds - found.span.onset_seconds <= collar);
    let ends_alike = |marked: &ClassEvent| {
        let allowed = |share: f64| collar.max(share * marked.span.seconds());
        tolerances.offset_share.is_none_or(|share| {
            (marked.span.offset_seconds - found.span.offset_seconds).abs() <= allowed(share)
        })
    };
    (first..end).filter(|&index| ends_alike(&truth[index])).collect()
}

/// Searches breadth first for a free marked event, and moves the partners along the way to it.
fn augment(new: usize, candidates: &[Vec<usize>], partners: &mut [Option<usize>]) -> bool {
    // For each marked event reached: the detected one that wants it, and the marked one which that would give up.
    let mut reached = HashMap::new();
    let mut queue = VecDeque::from([(new, None)]);
    while let Some((suitor, held)) = queue.pop_front() {
        for &marked in &candidates[suitor] {
            if reached.contains_key(&marked) {
                continue;
            }
            reached.insert(marked, (suitor, held));
            if let Some(partner) = partners[marked] {
                queue.push_back((partner, Some(marked)));
                continue;
            }
            let mut free = Some(marked);
            while let Some(marked) = free {
                let (suitor, held) = reached[&marked];
                (partners[marked], free) = (Some(suitor), held);
            }
            return true;
        }
    }
    false
}
