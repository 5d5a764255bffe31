//! The clips that got another label than their own, to look at and listen to.

use super::page::{card, cards, section};
use super::player::{Playback, excerpts};
use crate::data::corpus::Corpus;
use crate::experiment::evaluation::{Answer, Evaluation};
use crate::present::plot::canvas::{Canvas, PALETTE, escape, shorten, shorten_path};
use crate::present::plot::panel::Panel;
use sonodict_core::{Clips, Context, Result};
use sonodict_model::Model;
use std::collections::HashSet;
use std::ops::Range;

/// The clips shown in each of the two sections.
const SHOWN: usize = 9;
/// The most samples in a player: 5 s.
const SAMPLES: usize = 112_000;

/// The section of likely mislabelled clips, and that of the other mistakes.
pub(super) fn sections(evaluation: &Evaluation, corpus: &Corpus, ctx: &Context) -> Result<String> {
    let mut wrong =
        Vec::from_iter(evaluation.predictions.iter().filter(|answer| answer.label != answer.predicted));
    wrong.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    // Splits may overlap.
    let mut seen = HashSet::new();
    wrong.retain(|answer| seen.insert(answer.clip));
    if wrong.is_empty() {
        return Ok(section("wide", "Mistakes", "Every clip got its label.", ""));
    }
    let (suspects, others): (Vec<_>, Vec<_>) =
        wrong.into_iter().partition(|answer| answer.confidence >= sure_of(evaluation, &answer.predicted));
    let groups = [
        (
            "Likely mislabelled",
            "A model that never saw them is as sure of another label as it usually is when right.",
            suspects,
        ),
        ("Mistakes", "The most confident first.", others),
    ];
    let mut html = String::new();
    for (heading, note, answers) in groups.iter().filter(|group| !group.2.is_empty()) {
        let shown = answers.iter().take(SHOWN).map(|answer| mistake(answer, evaluation.model(), corpus, ctx));
        let note = match answers.len() {
            ..=SHOWN => note.to_string(),
            all => format!("{note} These are {SHOWN} of {all}."),
        };
        html += &section("wide", heading, &note, &cards("", shown.collect::<Result<String>>()?));
    }
    Ok(html)
}

/// The mean confidence of the right answers for `label`, held between what is more than a guess and what is sure
/// enough for any class.
fn sure_of(evaluation: &Evaluation, label: &str) -> f64 {
    let right =
        evaluation.predictions.iter().filter(|answer| answer.label == label && answer.predicted == label);
    let (sum, count) = right.fold((0.0, 0.0), |(sum, count), answer| (sum + answer.confidence, count + 1.0));
    if count > 0.0 { f64::clamp(sum / count, 0.6, 0.9) } else { 0.9 }
}

fn mistake(answer: &Answer, model: &Model, corpus: &Corpus, ctx: &Context) -> Result<String> {
    ctx.check_cancelled()?;
    let Some(input) = corpus.inputs().get(answer.clip) else { return Ok(String::new()) };
    let spectrogram = model.spectrogram(input, ctx)?;
    let (mut canvas, mut player) = (Canvas::new(364.0, 146.0), String::new());
    let panel = Panel::new((54.0, 8.0), (294.0, 116.0), &spectrogram, 0..spectrogram.columns());
    panel.draw(&mut canvas);
    if let Some(playback) = Playback::of(input, spectrogram.axes()) {
        let (longest, hop) = (playback.seconds(SAMPLES), spectrogram.axes().hop_seconds);
        let frames = loudest(&spectrogram, (longest / hop).ceil() as usize);
        let start = frames.start as f64 * hop;
        if frames.len() < spectrogram.columns() {
            canvas.line([(panel.x(start), 3.0), (panel.x(start + longest), 3.0)], PALETTE[0], 4.0);
        }
        let heard = start..start + longest;
        player = playback.html(&excerpts(model.reader(), input, &[heard])?[0])?;
    }
    let [label, predicted] = [&answer.label, &answer.predicted].map(|label| escape(&shorten(label, 60)));
    let caption = format!(
        "Labelled <b>{label}</b>, predicted <b>{predicted}</b> ({:.0} %)<small>{}, fold {}</small>",
        100.0 * answer.confidence,
        escape(&shorten_path(&answer.path, 200)),
        escape(&shorten(&answer.fold, 40)),
    );
    Ok(card(&caption, &canvas.svg("Spectrogram"), &player))
}

/// The run of `count` frames that has the most power, or all frames if there are fewer.
pub(super) fn loudest(spectrogram: &Clips, count: usize) -> Range<usize> {
    let mut sums = vec![0.0];
    for frame in spectrogram.as_slice().chunks_exact(spectrogram.rows()) {
        sums.push(sums[sums.len() - 1] + frame.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>());
    }
    let count = count.clamp(1, spectrogram.columns());
    let power = |&first: &usize| sums[first + count] - sums[first];
    let first = (0..sums.len() - count).rev().max_by(|a, b| power(a).total_cmp(&power(b))).unwrap_or(0);
    first..first + count
}
