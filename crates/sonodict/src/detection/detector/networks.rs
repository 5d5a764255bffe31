//! Trains the networks that say when events start and end, and how their events are named.

use super::Detector;
use super::excerpts::{self, Placed, Selection};
use super::scales::{self, Scale};
use super::stretches::Lessons;
use crate::data::events::Recording;
use crate::data::marks::Presence;
use crate::detection::frames::usual_rate_hz;
use sonodict_core::{Context, Result, Span};
use sonodict_model::detector::{Boundaries, Candidate, Finder, TimeScale};
use sonodict_model::scorer::{Decoding, History, Scorer};
use sonodict_model::{FrontEnd, Reader, Reading};
use sonodict_supervised::events::{EventModel, EventTraining};
use sonodict_supervised::windows::{HeadFit, Observation, Smoothing, Stretch, fit_logistic, sigmoid};
use sonodict_tfr::Mel;
use std::collections::{BTreeMap, BTreeSet};

/// Shorter windows would blur the bands more than they sharpen an onset.
const SHORTEST_WINDOW_SECONDS: f64 = 0.008;
/// From this mean number of classes in a marked window on, the head cannot say which event is which.
const CROWDED: f64 = 1.6;
/// The weights of a naming's inputs before any evidence, where the head names events and where the networks do; and
/// how far they may be from that.
const NAMED_BY_HEAD: [f32; 6] = [1.0, 0.7, 0.3, 0.5, 2.0, -0.3];
const NAMED_BY_NETWORK: [f32; 6] = [1.5, 0.1, 0.0, 1.0, 0.0, 0.0];
const DEVIATIONS: [f32; 6] = [1.5, 0.3, 0.3, 0.7, 2.0, 0.4];

/// By recording and first window.
pub(super) type Histories = BTreeMap<(usize, usize), History>;

/// The held-out scores of each stretch.
pub(super) fn histories(scorer: &Scorer, stretches: Vec<Stretch>, fit: &HeadFit) -> Histories {
    let mut columns = fit.held_out.as_slice().chunks(scorer.classes.len());
    let history = |stretch: Stretch| {
        let mut history = History::new(stretch.first, Smoothing::default());
        stretch
            .windows
            .iter()
            .zip(&mut columns)
            .for_each(|(window, scores)| history.push(window, scores.to_vec(), 0.0));
        ((stretch.recording, stretch.first), history)
    };
    stretches.into_iter().map(history).collect()
}

/// Gives `scorer` networks for its classes that have marked events, and replaces their `trials` by held-out events. It
/// gives the `settings` with the values that it chose.
pub(super) fn add(
    settings: Detector,
    scorer: &mut Scorer,
    lessons: &Lessons,
    histories: &Histories,
    trials: &mut [Vec<(f32, bool)>],
    reading: &Reading,
    ctx: &Context,
) -> Result<Detector> {
    let Lessons { recordings, measures, labels, .. } = *lessons;
    let (hop, scales) = scales::choose(recordings, labels, settings.hop_seconds);
    let (Some(finest), Some(rate_hz)) = (scales.first(), usual_rate_hz(measures)) else {
        return Ok(settings);
    };
    let fmax_hz = settings.fmax_hz.unwrap_or(f64::from(rate_hz) / 2.0);
    let mel =
        Mel::default().bands(settings.bands).fmin_hz(settings.fmin_hz).fmax_hz(fmax_hz).hop_seconds(hop);
    let front_end = FrontEnd::from(mel.window_seconds(Some(SHORTEST_WINDOW_SECONDS.max(2.0 * hop))));
    let is_partial = lessons.partial > 0;
    let select = |scale: &Scale| {
        // A recording with only a tag of one of the classes has events that are not marked.
        let is_usable = |recording: &Recording| {
            let is_only_tagged =
                |label: &String| recording.holds(label) && !recording.events().any(|it| it.label == *label);
            !scale.classes.iter().any(|&class| is_only_tagged(&labels[class]))
        };
        let frames = |(recording, measure): (&&Recording, &(f64, _))| {
            if is_usable(recording) { (measure.0 / hop / scale.pooled as f64).ceil() as usize } else { 0 }
        };
        let frames = Vec::from_iter(recordings.iter().zip(measures).map(frames));
        let mut selection =
            Selection::new(recordings, labels, &frames, scale, hop, settings.bands * scales.len(), ctx);
        // Where a find may be an unmarked event, held-out recordings cannot tell a good rule from a bad one.
        if !is_partial {
            selection.hold_out(recordings, ctx);
        }
        selection
    };
    let (selections, reader) =
        (Vec::from_iter(scales.iter().map(select)), Reader::new(front_end.clone(), reading.clone())?);
    let excerpts = excerpts::read(recordings, &selections, &reader, settings.bands, hop, ctx)?;

    let (mut trained, mut held_out, mut names_by_head) = (Vec::new(), Vec::new(), false);
    for (index, (scale, placed)) in scales.iter().zip(excerpts).enumerate() {
        let is_shared = crowding(scale, lessons, scorer) < CROWDED;
        let (places, mut excerpts): (Vec<_>, Vec<_>) = placed
            .into_iter()
            .map(|Placed { recording, first, excerpt }| ((recording, first), excerpt))
            .unzip();
        excerpts
            .iter_mut()
            .flat_map(|excerpt| &mut excerpt.marks)
            .filter(|_| is_shared)
            .for_each(|mark| mark.class = 0);
        let frames = excerpts.iter().map(|excerpt| excerpt.powers.len() / settings.bands).sum::<usize>();
        let updates = settings.updates.unwrap_or((frames / 48).clamp(800, 4000));
        let training = EventTraining { channels: settings.channels, updates, partial: is_partial };
        let outputs = if is_shared { 1 } else { scale.classes.len() };
        let (network, found) =
            EventModel::fit(&excerpts, settings.bands, outputs, training, &ctx.fork(index as u64))?;
        let places = places.into_iter().zip(&excerpts).filter(|(_, excerpt)| excerpt.held_out);
        for (((recording, first), _), events) in places.zip(found) {
            for event in events {
                let [onset, offset] =
                    [event.frames.start, event.frames.end].map(|at| scale.seconds(first as f64 + at, hop));
                let span = Span::new(onset, offset);
                held_out.push((
                    recording,
                    Candidate { span, score: event.confidence, scale: index, output: event.class },
                ));
            }
        }
        names_by_head |= outputs < scale.classes.len();
        let (pooled, classes) = (scale.pooled, scale.classes.clone());
        trained.push(TimeScale { pooled, classes, is_levelled: true, finder: Finder::Network(network) });
        for (&class, &(mean, deviation)) in scale.classes.iter().zip(&scale.log_seconds) {
            scorer.classes[class].decoding = Decoding::Network(mean, deviation);
            trials[class].clear();
        }
    }
    let boundaries = Boundaries::new(front_end, trained, labels.len())?;
    let prior = if names_by_head { NAMED_BY_HEAD } else { NAMED_BY_NETWORK };
    let weights = fit_naming(scorer, &boundaries, &held_out, histories, lessons, prior, trials);
    scorer.boundaries = Some((boundaries, weights));
    Ok(settings.hop_seconds(Some(hop * finest.pooled as f64)).fmax_hz(Some(fmax_hz)))
}

/// The mean number of a scale's classes in a window that has any.
fn crowding(scale: &Scale, lessons: &Lessons, scorer: &Scorer) -> f64 {
    let mut held = BTreeSet::new();
    for (number, recording) in lessons.recordings.iter().enumerate() {
        for mark in recording.events() {
            let Some(class) = scale.place_of(&mark.label, lessons.labels) else { continue };
            held.extend(scorer.encoder.windows_over(mark.span).map(|window| (number, window, class)));
        }
    }
    held.len() as f64 / BTreeSet::from_iter(held.iter().map(|own| (own.0, own.1))).len().max(1) as f64
}

/// The weights of a naming's inputs, from events that neither the networks nor the head had learned from. An event is
/// right if it meets a mark of its class.
fn fit_naming(
    scorer: &Scorer,
    boundaries: &Boundaries,
    held_out: &[(usize, Candidate)],
    histories: &Histories,
    lessons: &Lessons,
    prior: [f32; 6],
    trials: &mut [Vec<(f32, bool)>],
) -> [f32; 6] {
    let mut cases = Vec::new();
    for (recording, candidate) in held_out {
        let window = scorer.encoder.windows_over(candidate.span).start;
        let history = histories.range((*recording, 0)..=(*recording, window)).next_back();
        let Some((_, history)) = history.filter(|(_, history)| history.held().contains(&window)) else {
            continue;
        };
        let met = Vec::from_iter(
            lessons.recordings[*recording].marks.iter().filter(|mark| mark.meets(candidate.span)),
        );
        let has = |class: usize, presence| {
            met.iter().any(|it| it.presence == presence && it.label == lessons.labels[class])
        };
        let namings = history.namings(scorer, candidate, boundaries.classes_of(candidate)).into_iter();
        let known = namings.filter(|naming| !has(naming.class, Presence::Unknown));
        cases.push(Vec::from_iter(known.map(|naming| (has(naming.class, Presence::Present), naming))));
    }
    let observations = cases.iter().flatten().map(|(is_right, it)| Observation {
        inputs: it.inputs,
        is_right: *is_right,
        weight: 1.0,
    });
    let weights = fit_logistic(&Vec::from_iter(observations), prior, DEVIATIONS).0;
    for namings in &cases {
        let best = namings.iter().map(|own| own.1.log_odds(&weights)).fold(f32::MIN, f32::max);
        for (is_right, naming) in namings.iter().filter(|own| own.1.log_odds(&weights) >= best.min(0.0)) {
            trials[naming.class].push((sigmoid(naming.log_odds(&weights)), *is_right));
        }
    }
    weights
}
