//! From examples and verdicts to a scorer.

use super::examples::{Examples, Known};
use super::sample::Sample;
use crate::data::events::{Recording, all_of};
use crate::data::marks::{Mark, Presence};
use crate::detection::classes::{marked_band_hz, novelty, sound_class};
use crate::detection::frames::{Frames, are_magnitudes, magnitudes, powers, read};
use rayon::prelude::*;
use sonodict_core::{Context, DMatrix, Error, Random, Result};
use sonodict_model::Input;
use sonodict_model::scorer::{Decoding, Encoder, Scorer, SoundClass};
use sonodict_pipeline::safeguards::quantile;
use sonodict_supervised::windows::{Calibration, Example, Head, Observation, Profile, Smoothing, Sound, Window, knob, sigmoid};

/// The most examples of a class that are learned from, and the most verdicts.
const MOST: [usize; 2] = [100, 600];
/// The most frames of an example, and the most of its own windows.
const SOUND_FRAMES: usize = 4096;
const OWN_WINDOWS: usize = 8;
/// The mixtures of one class, and the fewest and most of one example.
const MIXTURES: [usize; 3] = [192, 4, 48];
/// The weights of a mixture, of a marked window and of a judged one. A window of the archive has 1.
const WEIGHTS: [f32; 3] = [2.0, 5.0, 100.0];
/// With fewer marks than this, they are also mixed into other backgrounds.
const ENOUGH_MARKS: usize = 3;
const SMOOTHING: Smoothing = Smoothing { reach: 1, share: 0.45 };

/// One example or verdict, as it was read.
struct Lesson<'a> {
    known: &'a Known,
    /// The place of its recording among those of the examples.
    recording: usize,
    /// The windows that hold it, each with its number.
    windows: Vec<(usize, Window)>,
    /// It alone, if it is to be mixed into the archive.
    sound: Option<Sound>,
}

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
    let of_class = |label: &String| Vec::from_iter(lessons.iter().filter(|lesson| lesson.known.mark.label == *label));
    let fit = |label: &String| fit_class(&of_class(label), length_seconds, sample, ctx).and_then(|it| ctx.check_cancelled().map(|()| it));
    let classes = labels.par_iter().map(fit).collect::<Result<Vec<Class>>>()?;
    let direction = sample.background.direction().clone();
    let weights = Vec::from_iter(classes.iter().flat_map(|class| class.weights.iter().copied()));
    let weights = DMatrix::from_vec(direction.width() + 1, labels.len(), weights);
    let calibrations = classes.iter().map(|class| class.calibration).collect();
    let familiar = Vec::from_iter(sample.familiar.iter().zip(0..));
    let scorer = Scorer {
        encoder: sample.index.encoder.clone(),
        novelty: novelty(&direction, &familiar, ctx),
        head: Head { direction, weights, smoothing: Smoothing { share: knob("SSHARE", SMOOTHING.share.into()) as f32, reach: knob("SREACH", 1.0) as usize }, calibrations },
        classes: classes.iter().map(|class| class.description.clone()).collect(),
        boundaries: None,
        is_exclusive: false,
    };
    let mut confirmed = Vec::new();
    for (class, label) in labels.iter().enumerate() {
        for lesson in of_class(label).into_iter().filter(|own| own.known.is_confirmed()) {
            let scores = lesson.windows.iter().map(|(_, window)| Ok(scorer.head.scores(window)?[class]));
            confirmed.push((lesson.known, scores.collect::<Result<Vec<f32>>>()?.into_iter().fold(0.0, f32::max)));
        }
    }
    Ok(Learned { scorer, trials: classes.into_iter().map(|class| class.trials).collect(), confirmed })
}

/// The examples and verdicts of `labels`, or a random choice of them where there are many.
fn lessons<'a>(examples: &'a Examples, labels: &[String], frames: &Frames, sample: &Sample, ctx: &Context) -> Result<Vec<Lesson<'a>>> {
    let can_mix = are_magnitudes(sample.pieces.iter().map(Vec::as_slice));
    let mut chosen = vec![Vec::new(); examples.recordings.len()];
    for (label, is_judged) in labels.iter().flat_map(|label| [(label, false), (label, true)]) {
        let mut own = Vec::from_iter(examples.known().filter(|(_, known)| {
            known.mark.label == *label && known.verdict.is_some() == is_judged && known.mark.presence != Presence::Unknown
        }));
        let is_counted = |own: &Known| own.mark.label == *label && own.mark.is_positive() && (is_judged || own.verdict.is_none());
        let occurrences = examples.known().filter(|own| is_counted(own.1)).count();
        ctx.random(1).shuffle(&mut own);
        for &(recording, known) in own.iter().take(MOST[usize::from(is_judged)]) {
            let is_bounded = marked_band_hz([&known.mark].into_iter(), &frames.spec.axes).is_some();
            let is_mixed = known.mark.is_whole() || is_bounded || occurrences < knob("ENOUGH", ENOUGH_MARKS as f64) as usize;
            chosen[recording].push((known, can_mix && known.mark.is_positive() && is_mixed));
        }
    }
    let of_recording = |(recording, chosen): (usize, &Vec<(&'a Known, bool)>)| {
        let input = &examples.recordings[recording].input;
        let ranges = chosen.iter().map(|own| Mark::event(own.0.mark.span, "example")).filter(|mark| !mark.is_whole());
        Recording::new(input.clone(), ranges.collect(), recording)?.measure(frames.reader.reading(), ctx)?;
        let mut lessons = Vec::from_iter(chosen.iter().map(|own| Lesson { known: own.0, recording, windows: Vec::new(), sound: None }));
        let mut mixed = Vec::from_iter(lessons.iter_mut().zip(chosen).filter(|own| own.1.1).map(|own| own.0));
        cut_sounds(&mut mixed, input, frames, ctx)?;
        let mut placed = Vec::from_iter(lessons.iter_mut().filter(|own| !own.known.mark.is_whole() || !can_mix));
        find_windows(&mut placed, input, sample, ctx)?;
        let is_silent = |own: &&Lesson| own.known.mark.is_positive() && own.sound.is_none() && own.windows.is_empty();
        lessons.iter().find(is_silent).map_or(Ok(()), |Lesson { known, .. }| {
            let problem = format!("the example at {} s has no sound", known.mark.span.onset_seconds);
            Err(input.blame(Error::data(problem, "check its times, and the channel")))
        })?;
        Ok(lessons)
    };
    let used = chosen.par_iter().enumerate().filter(|(_, chosen)| !chosen.is_empty());
    Ok(all_of(used.map(of_recording).collect())?.into_iter().flatten().collect())
}

fn find_windows(lessons: &mut [&mut Lesson], input: &Input, sample: &Sample, ctx: &Context) -> Result<()> {
    let (encoder, mut first) = (&sample.index.encoder, 0);
    if lessons.is_empty() {
        return Ok(());
    }
    sample.index.read(input, ctx, &mut |windows, _| {
        for Lesson { known: Known { mark, .. }, windows: own, .. } in lessons.iter_mut().map(|lesson| &mut **lesson) {
            let over = encoder.windows_over(mark.span);
            let near = over.start.max(first)..over.end.min(first + windows.len());
            let held = near.filter(|&at| mark.share_in(encoder.span(at)) >= knob("HELD", 0.7) as f32 && !windows[at - first].is_silent());
            let stride = if mark.is_whole() { 1 } else { over.len().div_ceil(OWN_WINDOWS) };
            own.extend(held.step_by(stride).take(OWN_WINDOWS - own.len()).map(|at| (at, windows[at - first].clone())));
        }
        first += windows.len();
        Ok(())
    })
}

/// Cuts out each lesson's sound, in time and within its bounds in frequency.
fn cut_sounds(lessons: &mut [&mut Lesson], input: &Input, frames: &Frames, ctx: &Context) -> Result<()> {
    /// What is taken on each side of a point.
    const POINT_FRAMES: usize = 4;
    let (bands, axes) = (frames.spec.bands, &frames.spec.axes);
    if lessons.is_empty() {
        return Ok(());
    }
    let values = |Mark { span, .. }: &Mark| {
        let [first, last] = [span.onset_seconds, span.offset_seconds].map(|time| (time / axes.hop_seconds).round() as usize);
        let spare = POINT_FRAMES.saturating_sub((last - first) / 2);
        let first = first.saturating_sub(spare);
        first * bands..last.saturating_add(spare + 1).min(first + SOUND_FRAMES) * bands
    };
    let (mut cuts, mut done) = (vec![Vec::new(); lessons.len()], 0);
    read(&frames.reader, &frames.spec, input, ctx, &mut |magnitudes| {
        for (cut, wanted) in cuts.iter_mut().zip(lessons.iter().map(|lesson| values(&lesson.known.mark))) {
            let [start, end] = [wanted.start, wanted.end].map(|at| at.saturating_sub(done).min(magnitudes.len()));
            cut.extend(magnitudes[start..end].iter().map(|x| (x * x).min(1e24)));
        }
        done += magnitudes.len();
        Ok(())
    })?;
    for (lesson, mut cut) in lessons.iter_mut().zip(cuts) {
        if cut.len() == SOUND_FRAMES * bands {
            let problem = format!("only the first {:.0} s of an example are used", SOUND_FRAMES as f64 * axes.hop_seconds);
            ctx.warn(input.blame(Error::data(problem, "cut out or mark the sound itself")).to_string());
        }
        if let Some(((low, high), hz)) = lesson.known.mark.band_hz.zip(axes.frequencies_hz.as_ref()) {
            let kept = hz.partition_point(|&own| own < low).saturating_sub(1)..=hz.partition_point(|&own| own <= high);
            cut.iter_mut().enumerate().filter(|(at, _)| !kept.contains(&(at % bands))).for_each(|(_, power)| *power = 0.0);
        }
        lesson.sound = Sound::new(&cut, bands);
    }
    Ok(())
}

fn mixture(sound: &Sound, sample: &Sample, mut random: Random) -> Result<Window> {
    let Encoder { step_frames, bands, .. } = sample.index.encoder;
    let window = Encoder::MARGIN_FRAMES..Encoder::MARGIN_FRAMES + 2 * step_frames;
    let piece = &sample.pieces[random.below(sample.pieces.len())];
    let mut powers = powers(piece, bands, window.start + window.end, &mut random);
    sound.add_to(&mut powers, window.clone(), &mut random);
    Ok(sample.index.encoder.encode(&magnitudes(powers), window.start, 1)?.remove(0))
}

fn fit_class(lessons: &[&Lesson], length_seconds: Option<f64>, sample: &Sample, ctx: &Context) -> Result<Class> {
    let (encoder, seed) = (&sample.index.encoder, ctx.random(11).bits());
    let right = Vec::from_iter(lessons.iter().filter(|lesson| lesson.known.mark.is_positive()));
    let sounds = lessons.iter().filter(|lesson| lesson.sound.is_some()).count();
    let mixtures = (knob("MIXTURES", MIXTURES[0] as f64) as usize / sounds.max(1)).clamp(MIXTURES[1], MIXTURES[2]);
    // Marks in one recording share its background, so they flatter each other.
    let by_recording = right.iter().any(|lesson| lesson.recording != right[0].recording);
    let (mut examples, mut spans, mut foregrounds) = (Vec::new(), Vec::new(), Vec::<Profile>::new());
    for (number, Lesson { known: Known { mark, verdict }, recording, windows, sound }) in lessons.iter().enumerate() {
        let (is_right, first) = (mark.is_positive(), examples.len());
        let group = if by_recording && verdict.is_none() { lessons.len() + recording } else { number };
        let weight = if verdict.is_some() { knob("WV", WEIGHTS[2].into()) } else { knob("WM", WEIGHTS[1].into()) } as f32;
        examples.extend(windows.iter().map(|own| Example { window: own.1.clone(), is_right, weight, group }));
        foregrounds.extend(windows.iter().filter(|_| is_right).map(|(at, own)| own.foreground(encoder.cells(*at, mark.span))));
        let own = first..examples.len();
        let mix = |at: usize| sound.as_ref().map(|sound| mixture(sound, sample, Random::new(seed, (number * mixtures + at) as u64)));
        for window in (0..mixtures).into_par_iter().filter_map(mix).collect::<Result<Vec<_>>>()? {
            foregrounds.extend(own.is_empty().then(|| window.foreground(0..Window::CELLS)));
            // A lone example has nothing but its other mixtures to be held out from.
            let group = if right.len() == 1 { usize::MAX - examples.len() } else { group };
            examples.push(Example { window, is_right, weight: knob("WX", WEIGHTS[0].into()) as f32, group });
        }
        spans.push((own.clone(), own.end..examples.len()));
    }
    let (weights, held_out) = sample.background.fit_class(&examples)?;

    // A mark scores as its best window does, and a sound as its median mixture.
    let score = |(own, mixed): &(std::ops::Range<usize>, std::ops::Range<usize>)| {
        let [own, mixed] = [own, mixed].map(|range| Vec::from_iter(held_out[range.clone()].iter().map(|&it| f64::from(it))));
        if mixed.is_empty() { quantile(own, 1.0) } else { quantile(mixed, 0.5) }
    };
    let scores = Vec::from_iter(lessons.iter().zip(&spans).filter(|own| !own.1.0.is_empty() || !own.1.1.is_empty()).map(|(lesson, span)| (lesson.known, score(span))));
    let usual = quantile(scores.iter().filter(|own| own.0.mark.is_positive()).map(|own| own.1).collect(), 0.5);
    let even = (usual * if right.len() == 1 { knob("LONE", 0.6) } else { knob("EVEN", 1.0) }).clamp(knob("EVENLO", 0.15), knob("EVENHI", 0.55));
    if knob("SAY", 0.0) > 0.0 { eprintln!("usual {usual:.3} even {even:.3}"); }
    let judged = Vec::from_iter(scores.iter().filter(|own| own.0.verdict.is_some()).map(|&(known, score)| {
        Observation { inputs: Calibration::inputs(score as f32), is_right: known.mark.is_positive(), weight: 1.0 }
    }));
    let calibration = Calibration::through(even as f32, knob("STEEP", 6.0) as f32).refitted(&judged, [2.0, 1.0]).0;
    let confidence = |own: &Observation<2>| sigmoid(calibration.intercept + calibration.slope * own.inputs[1]);

    let seconds = |lesson: &&&Lesson| match &lesson.sound {
        _ if !lesson.known.mark.is_whole() => lesson.known.mark.span.seconds(),
        Some(sound) => sound.frames() as f64 * encoder.axes.hop_seconds,
        None => (lesson.windows.len() + 1) as f64 * encoder.step_seconds(),
    };
    // A judged hit is as long as the search made it.
    let given = Vec::from_iter(right.iter().filter(|lesson| lesson.known.verdict.is_none()).map(seconds));
    let lengths = if given.is_empty() { right.iter().map(seconds).collect() } else { given };
    let decoding = Decoding::Peaks(length_seconds.unwrap_or(quantile(lengths, 0.5).min(3600.0)));
    let marked = marked_band_hz(right.iter().map(|lesson| &lesson.known.mark), &encoder.axes);
    let description = sound_class(decoding, foregrounds.into_iter(), marked, &encoder.axes);
    Ok(Class { weights, calibration, description, trials: judged.iter().map(|own| (confidence(own), own.is_right)).collect() })
}
