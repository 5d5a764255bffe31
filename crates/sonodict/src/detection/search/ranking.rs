//! The result of a search, in which judged hits keep their times and verdicts.

use super::examples::{Examples, Known};
use super::scan::Tally;
use serde::Serialize;
use sonodict_core::{Context, Error, Span};
use sonodict_io::Verdict;
use sonodict_model::scorer::Found;
use sonodict_model::{Detection, Event, Input, Model};
use sonodict_supervised::windows::sigmoid;

/// One occurrence that a [`Search`](crate::Search) found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// The place of its recording in the archive.
    pub recording: usize,
    /// When it is, and how sure the search is.
    pub event: Event,
    /// What was said of it in an earlier round.
    pub verdict: Option<Verdict>,
}

/// The result of a [`Search`](crate::Search).
#[derive(Debug)]
#[non_exhaustive]
pub struct Ranking {
    /// Those of one sound after another, each best first. Every right one in the archive is among them.
    pub hits: Vec<Hit>,
    /// The other judged hits, with a confidence of 0: wrong or unsure ones, and those outside this archive or search.
    pub set_aside: Vec<(Input, Event, Verdict)>,
    /// What was learned, as a detector. It has the [warnings](Model::warnings) of the search.
    pub model: Model,
    /// What is wrong with each recording that could not be read.
    pub faults: Vec<Error>,
}

impl Ranking {
    /// `confirmed` has the score of each right hit that was learned from.
    pub(super) fn new(
        model: Model,
        tallies: &[Tally],
        (examples, confirmed): (&Examples, &[(&Known, f32)]),
        archive: &[Input],
        top: usize,
        ctx: &Context,
    ) -> Self {
        let judged = examples.has_verdicts();
        let places =
            Vec::from_iter(archive.iter().map(|input| judged.then(|| examples.position(input)).flatten()));
        let (mut by_class, mut set_aside) = (vec![Vec::new(); tallies.len()], Vec::new());
        for (place, known @ Known { mark, verdict }) in examples.known() {
            let (Some(verdict), event) = (verdict.clone(), Event::new(mark.span, mark.label.clone(), 0.0))
            else {
                continue;
            };
            let recording = places.iter().position(|&own| own == Some(place));
            let class = model.classes().iter().position(|label| *label == mark.label);
            let event = event.with_band_hz(class.and_then(|class| model.band_hz(class)));
            match (recording, class, model.scorer()) {
                (Some(recording), Some(class), Some(scorer)) if known.is_confirmed() => {
                    let score =
                        confirmed.iter().find(|own| std::ptr::eq(own.0, known)).map_or(1.0, |own| own.1);
                    let (log_odds, mut event) = (scorer.log_odds(class, score), event);
                    event.confidence = sigmoid(log_odds);
                    by_class[class].push((log_odds, Hit { recording, event, verdict: Some(verdict) }));
                }
                _ => set_aside.push((
                    recording.map_or(&examples.recordings[place].input, |at| &archive[at]).clone(),
                    event,
                    verdict,
                )),
            }
        }
        let reach = model.scorer().map_or(0.0, |scorer| scorer.encoder.step_seconds());
        let is_judged = |recording: usize, found: &Found| {
            let mut known = places[recording].iter().flat_map(|&place| &examples.recordings[place].known);
            known.any(|it| {
                it.verdict.is_some()
                    && it.mark.label == model.classes()[found.class]
                    && are_one(it.mark.span, found.span, reach)
            })
        };
        let (likely, mut unlisted) = (Detection::default().threshold, 0);
        for (hits, tally) in by_class.iter_mut().zip(tallies) {
            let mut open = tally.best.iter().filter(|(recording, found)| !is_judged(*recording, found));
            let hit = |&(recording, found): &(usize, Found)| {
                (found.log_odds, Hit { recording, event: model.event(found), verdict: None })
            };
            hits.extend(open.by_ref().take(top.saturating_sub(hits.len())).map(hit));
            hits.sort_by(|one, other| other.0.total_cmp(&one.0));
            unlisted += open.filter(|(_, found)| f64::from(sigmoid(found.log_odds)) >= likely).count();
        }
        if unlisted > 0 {
            ctx.warn(format!(
                "the list is cut at {top} hits, and at least {unlisted} more have a confidence of {likely} or over; raise `--top` to see them"
            ));
        }
        Self {
            hits: by_class.into_iter().flatten().map(|(_, hit)| hit).collect(),
            set_aside,
            model,
            faults: Vec::new(),
        }
    }
}

/// Whether two hits are of one occurrence: they share half of the shorter one, or their middles are within `reach`.
fn are_one(one: Span, other: Span, reach: f64) -> bool {
    (one.middle_seconds() - other.middle_seconds()).abs() <= reach
        || one.overlap_seconds(other) > 0.5 * one.seconds().min(other.seconds())
}
