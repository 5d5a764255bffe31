//! A detector's evaluation as one web page.

use super::excerpt::Excerpt;
use super::page::{self, card, cards, grid, section};
use super::tables::{bar, table};
use crate::data::events::{EventCorpus, Recording};
use crate::experiment::detector::evaluation::EventEvaluation;
use crate::present::plot::Chart;
use crate::present::plot::canvas::{
    Anchor, Canvas, GRID, MUTED, PALETTE, Style, escape, shorten, shorten_path,
};
use sonodict_core::{Context, Error, Result};
use sonodict_linear::DetectionScores;
use sonodict_model::{Event, Model};
use sonodict_pipeline::safeguards::survey::quantile;
use std::collections::{BTreeMap, BTreeSet};

/// The stretches in each of the two sections.
const SHOWN: usize = 4;
/// The most samples in a player.
const SAMPLES: usize = 400_000;
/// The most classes that get a lane over a stretch, and the most that get a curve.
const LANES: usize = 12;
const CURVES: usize = 32;

/// A page with a detector's scores by class and fold, and precision against recall. It shows the marked and the
/// found events over the spectrogram, where they differ most and where they agree most, each with a player. It has
/// no script, loads nothing, and holds under 10 MB of sound.
///
/// `corpus` is the one that was evaluated. Some of its recordings are read again.
pub fn events_html(
    evaluation: &EventEvaluation,
    corpus: &EventCorpus,
    title: &str,
    ctx: &Context,
) -> Result<String> {
    let mut stretches = stretches(evaluation, corpus)?;
    let mut show = |heading: &str, note: &str, merit: fn(&Stretch) -> usize| {
        stretches.sort_by_key(|stretch| std::cmp::Reverse(merit(stretch)));
        let count = stretches.iter().take(SHOWN).filter(|stretch| merit(stretch) > 0).count();
        let shown = stretches.drain(..count).map(|stretch| stretch.card(evaluation.model(), ctx));
        let shown = shown.collect::<Result<String>>()?;
        Ok::<_, Error>(if count == 0 { shown } else { section("wide", heading, note, &cards("long", shown)) })
    };
    let note = "The stretches with the most events that overlap none of their class on the other side. In each \
                class's lane, marked events are grey and found ones blue.";
    let classes = evaluation.classes.iter().zip(&evaluation.pooled.per_class);
    let folds = evaluation.folds.iter().map(|fold| (&fold.fold, &fold.scores.overall));
    let sections = [
        section("", "Classes", "Over the test recordings of all folds.", &scores("Class", classes)),
        section(
            "",
            "Precision against recall",
            "As events of lower and lower confidence are counted.",
            &grid(&curves(evaluation), ""),
        ),
        show("Mistakes", note, |stretch| stretch.lone)?,
        show(
            "Agreement",
            "The stretches with the most events that are both marked (grey) and found (blue).",
            |stretch| stretch.paired,
        )?,
        section(
            "wide",
            "Folds",
            "Each is scored by a detector that never saw its recordings.",
            &scores("Fold", folds),
        ),
        page::recipe(evaluation.model().recipe()),
    ];
    let overall = &evaluation.pooled.overall;
    let figures = [
        ("Event F1", overall.event_f1),
        ("Segment F1", overall.segment_f1),
        ("Frame error", overall.frame_error),
        ("Average precision", overall.average_precision),
    ];
    let summary = format!(
        "<p>{} marked events, and {} found. Onsets must agree within {} s.</p>{}",
        overall.events,
        overall.detected,
        evaluation.tolerances.collar_seconds,
        page::figures(&figures)
    );
    Ok(page::page(title, &summary, &sections.concat()))
}

fn scores<'a>(heading: &str, rows: impl Iterator<Item = (&'a String, &'a DetectionScores)>) -> String {
    let rows = rows.map(|(name, scores)| {
        let [precision, recall] = [scores.precision, scores.recall].map(|share| format!("{share:.3}"));
        let alarms = format!("{:.1}", scores.false_alarms_per_hour);
        vec![escape(name), scores.events.to_string(), precision, recall, alarms, bar(scores.event_f1)]
    });
    table(&[heading, "Events", "Precision", "Recall", "False alarms an hour", "Event F1"], rows)
}

/// As many classes to a chart as there are colours.
fn curves(evaluation: &EventEvaluation) -> Vec<Chart> {
    let classes = Vec::from_iter(evaluation.classes.iter().zip(&evaluation.pooled.per_class).take(CURVES));
    let empty = Chart::new("Precision", "recall").including(0.0).including(1.0);
    let chart = |classes: &[(&String, &DetectionScores)]| {
        classes
            .iter()
            .fold(empty.clone(), |chart, (label, scores)| chart.line(label, scores.curve.iter().copied()))
    };
    classes.chunks(PALETTE.len()).map(chart).collect()
}

/// A piece of a test recording in which events start.
struct Stretch<'a> {
    recording: &'a Recording,
    found: &'a [Event],
    seconds: std::ops::Range<f64>,
    /// The events, marked or found, that overlap one of their class on the other side, and those that do not.
    paired: usize,
    lone: usize,
}

/// A label, an onset and an offset.
type Span<'a> = (&'a str, f64, f64);

fn spans<'a>(recording: &'a Recording, found: &'a [Event]) -> [Vec<Span<'a>>; 2] {
    let marked = recording.marks.iter().map(|(onset, offset, label)| (label.as_str(), *onset, *offset));
    let found = found.iter().map(|event| (event.label.as_str(), event.onset_seconds, event.offset_seconds));
    [marked.collect(), found.collect()]
}

fn stretches<'a>(evaluation: &'a EventEvaluation, corpus: &'a EventCorpus) -> Result<Vec<Stretch<'a>>> {
    let marks = corpus.recordings.iter().flat_map(|recording| &recording.marks);
    let median = quantile(marks.map(|mark| mark.1 - mark.0).collect(), 0.5);
    let (length, slack) = ((30.0 * median).clamp(3.0, 300.0).round(), (0.25 * median).max(0.02));
    let mut stretches = Vec::new();
    for (index, (_, found)) in evaluation.folds.iter().flat_map(|fold| fold.test.iter().zip(&fold.detected)) {
        let lacking = || Error::data("a fold's recording is missing", "give the corpus that was evaluated");
        let recording = corpus.recordings.get(*index).ok_or_else(lacking)?;
        let (sides, mut own) = (spans(recording, found), BTreeMap::new());
        for (side, others) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
            let longest = others.iter().fold(0.0, |longest, span| f64::max(longest, span.2 - span.1));
            for &(label, onset, offset) in side {
                let earlier = &others[..others.partition_point(|other| other.1 <= offset + slack)];
                let mut near = earlier.iter().rev().take_while(|other| other.1 + longest + slack >= onset);
                let is_paired = near.any(|other| other.0 == label && other.2 + slack >= onset);
                // A mark may start just after the recording ends.
                let number = ((onset - 0.1) / length) as usize;
                let seconds = number as f64 * length..(number + 1) as f64 * length + 0.1 + median.min(length);
                let stretch =
                    own.entry(number).or_insert(Stretch { recording, found, seconds, paired: 0, lone: 0 });
                *(if is_paired { &mut stretch.paired } else { &mut stretch.lone }) += 1;
            }
        }
        stretches.extend(own.into_values());
    }
    Ok(stretches)
}

impl Stretch<'_> {
    fn card(&self, model: &Model, ctx: &Context) -> Result<String> {
        const LANE: f64 = 15.0;
        let excerpt =
            Excerpt::read(model, &self.recording.input, std::slice::from_ref(&self.seconds), SAMPLES, ctx)?
                .remove(0);
        let mut sides = spans(self.recording, self.found);
        for side in &mut sides {
            side.retain(|span| span.1 < self.seconds.end && span.2 >= self.seconds.start);
        }
        let labels = BTreeSet::from_iter(sides.iter().flatten().map(|span| span.0));
        let top = 4.0 + LANE * labels.len().min(LANES) as f64;
        let (mut canvas, panel) =
            (Canvas::new(1100.0, top + 164.0), excerpt.panel((100.0, top), (980.0, 140.0)));
        panel.draw(&mut canvas);
        for (lane, label) in labels.into_iter().take(LANES).enumerate() {
            let y = 2.0 + LANE * lane as f64;
            canvas.text((94.0, y + 10.0), Anchor::End, Style::Note, &shorten(label, 14));
            canvas.line([(100.0, y + 6.0), (1080.0, y + 6.0)], GRID, 1.0);
            for (side, (y, colour)) in sides.iter().zip([(y, MUTED), (y + 7.0, PALETTE[0])]) {
                for &(_, onset, offset) in side.iter().filter(|span| span.0 == label) {
                    let left = panel.x(onset);
                    canvas.rectangle((left, y), ((panel.x(offset) - left).max(2.0), 5.0), colour);
                }
            }
        }
        let caption = format!("<small>{}</small>", escape(&shorten_path(&self.recording.name, 200)));
        Ok(card(&caption, &canvas.svg("Events over the spectrogram"), &excerpt.player))
    }
}
