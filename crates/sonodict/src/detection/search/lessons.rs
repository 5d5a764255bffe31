//! Reads the examples and verdicts.

use super::cut::Cut;
use super::examples::{Examples, Known};
use super::sample::Sample;
use crate::data::events::{Recording, all_of};
use crate::data::marks::{Mark, Presence};
use crate::detection::classes::marked_band_hz;
use crate::detection::frames::{Frames, are_magnitudes, read};
use rayon::prelude::*;
use sonodict_core::{Context, Error, Result};
use sonodict_model::{Input, scorer::Encoder};
use sonodict_supervised::windows::{Sound, Window};

/// The most examples of a class that are learned from, and the most verdicts.
const MOST: [usize; 2] = [100, 600];
/// The most frames of an example, and the most of its own windows.
const SOUND_FRAMES: usize = 4096;
const OWN_WINDOWS: usize = 8;
/// The share of a mark that each of its windows holds.
const HELD: f32 = 0.7;
/// With fewer occurrences than this, right hits are varied as examples are.
const ENOUGH: usize = 8;

/// One example or verdict, as it was read.
pub(super) struct Lesson<'a> {
    pub known: &'a Known,
    /// The place of its recording among those of the examples.
    pub recording: usize,
    /// The windows that hold it, each with its number.
    pub windows: Vec<(usize, Window)>,
    /// If more windows are to be made of it: its frames, and its sound alone.
    pub cut: Option<(Cut, Sound)>,
}

/// The examples and verdicts of `labels`, or a random choice of them where there are many.
pub(super) fn lessons<'a>(
    examples: &'a Examples,
    labels: &[String],
    frames: &Frames,
    sample: &Sample,
    ctx: &Context,
) -> Result<Vec<Lesson<'a>>> {
    let can_vary = are_magnitudes(sample.pieces.iter().map(Vec::as_slice));
    let mut chosen = vec![Vec::new(); examples.recordings.len()];
    for label in labels {
        let known = examples
            .known()
            .filter(|(_, known)| known.mark.label == *label && known.mark.presence != Presence::Unknown);
        let is_scarce = known.clone().filter(|own| own.1.mark.is_positive()).count() < ENOUGH;
        for is_judged in [false, true] {
            let mut own = Vec::from_iter(known.clone().filter(|own| own.1.verdict.is_some() == is_judged));
            ctx.random(1).shuffle(&mut own);
            for &(recording, known) in own.iter().take(MOST[usize::from(is_judged)]) {
                chosen[recording]
                    .push((known, can_vary && known.mark.is_positive() && (!is_judged || is_scarce)));
            }
        }
    }
    let of_recording = |(recording, chosen): (usize, &Vec<(&'a Known, bool)>)| {
        let input = &examples.recordings[recording].input;
        let ranges =
            chosen.iter().map(|own| Mark::event(own.0.mark.span, "example")).filter(|mark| !mark.is_whole());
        Recording::new(input.clone(), ranges.collect(), recording)?.measure(frames.reader.reading(), ctx)?;
        let mut lessons = Vec::from_iter(chosen.iter().map(|own| Lesson {
            known: own.0,
            recording,
            windows: Vec::new(),
            cut: None,
        }));
        let mut varied =
            Vec::from_iter(lessons.iter_mut().zip(chosen).filter(|own| own.1.1).map(|own| own.0));
        cut_out(&mut varied, input, frames, ctx)?;
        // The windows of a mark with bounds may hold another sound outside them.
        let is_placed = |mark: &Mark| {
            !can_vary || (!mark.is_whole() && marked_band_hz([mark].into_iter(), &frames.spec.axes).is_none())
        };
        let mut placed = Vec::from_iter(lessons.iter_mut().filter(|own| is_placed(&own.known.mark)));
        find_windows(&mut placed, input, sample, ctx)?;
        let is_silent =
            |own: &&Lesson| own.known.mark.is_positive() && own.cut.is_none() && own.windows.is_empty();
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
        for Lesson { known: Known { mark, .. }, windows: own, .. } in
            lessons.iter_mut().map(|lesson| &mut **lesson)
        {
            let over = encoder.windows_over(mark.span);
            let near = over.start.max(first)..over.end.min(first + windows.len());
            let held = near
                .filter(|&at| mark.share_in(encoder.span(at)) >= HELD && !windows[at - first].is_silent());
            let stride = if mark.is_whole() { 1 } else { over.len().div_ceil(OWN_WINDOWS) };
            own.extend(
                held.step_by(stride)
                    .take(OWN_WINDOWS - own.len())
                    .map(|at| (at, windows[at - first].clone())),
            );
        }
        first += windows.len();
        Ok(())
    })
}

/// Cuts out each lesson's frames, with those that any window over them needs.
fn cut_out(lessons: &mut [&mut Lesson], input: &Input, frames: &Frames, ctx: &Context) -> Result<()> {
    /// What is taken on each side of a point.
    const POINT_FRAMES: usize = 4;
    let (bands, axes, context) =
        (frames.spec.bands, &frames.spec.axes, 2 * frames.grid.step_frames + Encoder::MARGIN_FRAMES);
    let own_frames = |Mark { span, .. }: &Mark| {
        let [first, last] =
            [span.onset_seconds, span.offset_seconds].map(|time| (time / axes.hop_seconds).round() as usize);
        let spare = POINT_FRAMES.saturating_sub((last - first) / 2);
        let first = first.saturating_sub(spare);
        first..last.saturating_add(spare + 1).min(first + SOUND_FRAMES)
    };
    let owns = Vec::from_iter(lessons.iter().map(|lesson| own_frames(&lesson.known.mark)));
    let Some(needed) = owns.iter().map(|own| (own.end + context) * bands).max() else { return Ok(()) };
    let (mut cuts, mut done) = (vec![Vec::new(); lessons.len()], 0);
    let pass = read(&frames.reader, &frames.spec, input, ctx, &mut |magnitudes| {
        for (cut, own) in cuts.iter_mut().zip(&owns) {
            let wanted = [own.start.saturating_sub(context), own.end + context];
            let [start, end] = wanted.map(|frame| (frame * bands).saturating_sub(done).min(magnitudes.len()));
            cut.extend(magnitudes[start..end].iter().map(|x| (x * x).min(1e24)));
        }
        done += magnitudes.len();
        if done < needed { Ok(()) } else { Err(Error::Cancelled) }
    });
    if done < needed { pass } else { ctx.check_cancelled() }?;
    for ((lesson, powers), own) in lessons.iter_mut().zip(cuts).zip(owns) {
        let first = own.start.min(context);
        if own.len() == SOUND_FRAMES && powers.len() > (first + SOUND_FRAMES) * bands {
            let problem = format!(
                "only the first {:.0} s of an example are used",
                SOUND_FRAMES as f64 * axes.hop_seconds
            );
            ctx.warn(input.blame(Error::data(problem, "cut out or mark the sound itself")).to_string());
        }
        let kept = lesson.known.mark.band_hz.zip(axes.frequencies_hz.as_ref()).map_or(
            0..bands,
            |((low, high), hz)| {
                hz.partition_point(|&own| own < low).saturating_sub(1)
                    ..hz.partition_point(|&own| own <= high) + 1
            },
        );
        lesson.cut = Cut::new(powers, bands, first..first + own.len())
            .map(|cut| cut.within(&kept))
            .and_then(|cut| cut.sound(kept).map(|sound| (cut, sound)));
    }
    Ok(())
}
