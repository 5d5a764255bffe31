//! From examples and verdicts to a scorer.

use super::cut::mixture;
use super::examples::{Examples, Known};
use super::lessons::{Lesson, lessons};
use super::sample::Sample;
use crate::detection::classes::{marked_band_hz, novelty, sound_class};
use crate::detection::frames::Frames;
use rayon::prelude::*;
use sonodict_core::{Context, DMatrix, Random, Result};
use sonodict_model::scorer::{Decoding, Scorer, SoundClass};
use sonodict_pipeline::safeguards::quantile;
use sonodict_supervised::windows::{Calibration, Example, Head, Observation, Smoothing, Window, sigmoid};
use std::ops::Range;

/// The mixtures of one class and the most of one example, and likewise the variants.
const MIXTURES: [usize; 2] = [192, 48];
const VARIANTS: [usize; 2] = [120, 12];
/// The weights of a window that was made, of a marked or wrong one, and of a right hit. A window of the archive has 1.
const WEIGHTS: [f32; 3] = [4.0, 10.0, 30.0];
/// Before any verdict, the odds are even at the median score of a held-out example, within this range.
const EVEN: [f64; 2] = [0.25, 0.62];
const STEEPNESS: f32 = 4.0;
/// What a new occurrence reaches of the score of a lone example's own windows.
const LONE: f64 = 0.6;
const SMOOTHING: Smoothing = Smoothing { reach: 3, share: 0.3 };

/// A scorer, and what it makes of the verdicts.
pub(super) struct Learned<'a> {
    pub scorer: Scorer,
    /// For each class: the confidence that each judged hit gets without its own verdict, and whether it is right.
    pub trials: Vec<Vec<(f32, bool)>>,
    /// The right hits, each with its score.
    pub confirmed: Vec<(&'a Known, f32)>,
}

struct Class {
    weights: Vec<f32>,
    calibration: Calibration,
    description: SoundClass,
    trials: Vec<(f32, bool)>,
}

pub(super) fn learn<'a>(
    examples: &'a Examples,
    labels: &[String],
    length_seconds: Option<f64>,
    (frames, sample): (&Frames, &Sample),
    ctx: &Context,
) -> Result<Learned<'a>> {
    let lessons = lessons(examples, labels, frames, sample, ctx)?;
    let of_class =
        |label: &String| Vec::from_iter(lessons.iter().filter(|lesson| lesson.known.mark.label == *label));
    let fit = |label: &String| {
        fit_class(&of_class(label), length_seconds, sample, ctx)
            .and_then(|it| ctx.check_cancelled().map(|()| it))
    };
    let classes = labels.par_iter().map(fit).collect::<Result<Vec<Class>>>()?;
    let direction = sample.background.direction().clone();
    let weights = Vec::from_iter(classes.iter().flat_map(|class| class.weights.iter().copied()));
    let weights = DMatrix::from_vec(direction.width() + 1, labels.len(), weights);
    let calibrations = classes.iter().map(|class| class.calibration).collect();
    let familiar = Vec::from_iter(sample.familiar.iter().zip(0..));
    let scorer = Scorer {
        encoder: sample.index.encoder.clone(),
        novelty: novelty(&direction, &familiar, ctx),
        head: Head { direction, weights, smoothing: SMOOTHING, calibrations },
        classes: classes.iter().map(|class| class.description.clone()).collect(),
        boundaries: None,
        is_exclusive: false,
    };
    let mut confirmed = Vec::new();
    for (class, label) in labels.iter().enumerate() {
        for lesson in of_class(label).into_iter().filter(|own| own.known.is_confirmed()) {
            let scores = lesson.windows.iter().map(|(_, window)| Ok(scorer.head.scores(window)?[class]));
            confirmed
                .push((lesson.known, scores.collect::<Result<Vec<f32>>>()?.into_iter().fold(0.0, f32::max)));
        }
    }
    Ok(Learned { scorer, trials: classes.into_iter().map(|class| class.trials).collect(), confirmed })
}

/// More windows of a lesson, among so many `varied` ones. A clean sound is mixed into the archive. Any other keeps its
/// own background, since mixing would bury it under the noise that came with it. A clean mark gets some of both.
fn made_windows(lesson: &Lesson, varied: usize, sample: &Sample, seed: u64) -> Result<Vec<Window>> {
    let (Some((cut, sound)), encoder) = (&lesson.cut, &sample.index.encoder) else { return Ok(Vec::new()) };
    let (is_clean, is_marked) = (cut.is_clean(), !lesson.known.mark.is_whole());
    let count = |[all, most]: [usize; 2]| (all / varied).clamp(2, most);
    let variants = if is_clean && !is_marked { 0 } else { count(VARIANTS) };
    let mixtures = if is_clean { count(MIXTURES) / if is_marked { 4 } else { 1 } } else { 0 };
    let make = |at: usize| match Random::new(seed, at as u64) {
        random if at < variants => cut.variant(encoder, random),
        random => mixture(sound, &sample.pieces, encoder, random),
    };
    (0..variants + mixtures).into_par_iter().map(make).collect()
}

fn fit_class(
    lessons: &[&Lesson],
    length_seconds: Option<f64>,
    sample: &Sample,
    ctx: &Context,
) -> Result<Class> {
    let (encoder, mut seeds) = (&sample.index.encoder, ctx.random(11));
    let right = Vec::from_iter(lessons.iter().filter(|lesson| lesson.known.mark.is_positive()));
    let varied = lessons.iter().filter(|lesson| lesson.cut.is_some()).count();
    // Marks in one recording share its background, so they flatter each other.
    let by_recording = right.iter().any(|lesson| lesson.recording != right[0].recording);
    let (mut examples, mut spans, mut foregrounds) = (Vec::new(), Vec::new(), Vec::new());
    for (number, lesson @ Lesson { known: Known { mark, verdict }, recording, windows, .. }) in
        lessons.iter().enumerate()
    {
        let (is_right, first) = (mark.is_positive(), examples.len());
        let group = if by_recording && verdict.is_none() { lessons.len() + recording } else { number };
        let weight = WEIGHTS[1 + usize::from(lesson.known.is_confirmed())];
        examples.extend(windows.iter().map(|own| Example { window: own.1.clone(), is_right, weight, group }));
        foregrounds.extend(
            windows
                .iter()
                .filter(|_| is_right)
                .map(|(at, own)| own.foreground(encoder.cells(*at, mark.span))),
        );
        for window in made_windows(lesson, varied, sample, seeds.bits())? {
            foregrounds.extend(windows.is_empty().then(|| window.foreground(0..Window::CELLS)));
            // A lone example has nothing but its other windows to be held out from.
            let group = if right.len() == 1 { usize::MAX - examples.len() } else { group };
            examples.push(Example { window, is_right, weight: WEIGHTS[0], group });
        }
        spans.push((first..first + windows.len(), first + windows.len()..examples.len()));
    }
    let (weights, held_out) = sample.background.fit_class(&examples)?;

    // A mark scores as its best window does, and a clip as the median of those that were made of it.
    let score = |(own, made): (Range<usize>, Range<usize>)| {
        let [own, made] =
            [own, made].map(|range| Vec::from_iter(held_out[range].iter().map(|&it| f64::from(it))));
        if own.is_empty() {
            (!made.is_empty()).then(|| quantile(made, 0.5))
        } else {
            Some(quantile(own, 1.0))
        }
    };
    let scores = Vec::from_iter(
        lessons.iter().zip(spans).filter_map(|(lesson, span)| Some((lesson.known, score(span)?))),
    );
    let usual =
        quantile(scores.iter().filter(|own| own.0.mark.is_positive()).map(|own| own.1).collect(), 0.5);
    let even = (usual * if right.len() == 1 { LONE } else { 1.0 }).clamp(EVEN[0], EVEN[1]);
    let judged =
        Vec::from_iter(scores.iter().filter(|own| own.0.verdict.is_some()).map(|&(known, score)| {
            Observation {
                inputs: Calibration::inputs(score as f32),
                is_right: known.mark.is_positive(),
                weight: 1.0,
            }
        }));
    let calibration = Calibration::through(even as f32, STEEPNESS).refitted(&judged, [2.0, 1.0]).0;
    let confidence =
        |own: &Observation<2>| sigmoid(calibration.intercept + calibration.slope * own.inputs[1]);

    let seconds = |lesson: &&&Lesson| match &lesson.cut {
        _ if !lesson.known.mark.is_whole() => lesson.known.mark.span.seconds(),
        Some((_, sound)) => sound.frames() as f64 * encoder.axes.hop_seconds,
        None => (lesson.windows.len() + 1) as f64 * encoder.step_seconds(),
    };
    // A judged hit is as long as the search made it.
    let given = Vec::from_iter(right.iter().filter(|lesson| lesson.known.verdict.is_none()).map(seconds));
    let lengths = if given.is_empty() { right.iter().map(seconds).collect() } else { given };
    let decoding = Decoding::Peaks(length_seconds.unwrap_or(quantile(lengths, 0.5).min(3600.0)));
    let marked = marked_band_hz(right.iter().map(|lesson| &lesson.known.mark), &encoder.axes);
    let description = sound_class(decoding, foregrounds.into_iter(), marked, &encoder.axes);
    Ok(Class {
        weights,
        calibration,
        description,
        trials: judged.iter().map(|own| (confidence(own), own.is_right)).collect(),
    })
}
