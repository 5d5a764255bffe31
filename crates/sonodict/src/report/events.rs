//! The page of a detector's evaluation.

use crate::data::events::EventCorpus;
use crate::detection::detector::evaluation::EventEvaluation;
use sonodict_core::{Context, Error, Result};
use sonodict_linear::DetectionScores;
use sonodict_model::{Event, short_names};
use sonodict_report::page::{Page, ScoreRow, Section, TestRecording};
use sonodict_report::plot::Chart;

/// A page with a detector's scores by class and fold, and precision against recall. It shows the marked and the
/// found events over the spectrogram, where they differ most and where they agree most, each with a player.
///
/// `corpus` is the one that was evaluated. Some of its recordings are read again.
pub fn events_html(
    evaluation: &EventEvaluation,
    corpus: &EventCorpus,
    title: &str,
    ctx: &Context,
) -> Result<String> {
    let names = short_names(&Vec::from_iter(corpus.recordings.iter().map(|recording| &recording.name)));
    let mut recordings = Vec::new();
    for (&index, (_, found)) in evaluation.folds.iter().flat_map(|fold| fold.test.iter().zip(&fold.detected))
    {
        let lacking = || Error::data("a fold's recording is missing", "give the corpus that was evaluated");
        let recording = corpus.recordings.get(index).ok_or_else(lacking)?;
        let marked = recording.events().map(|mark| Event::new(mark.span, mark.label.clone(), 1.0));
        recordings.push(TestRecording {
            input: &recording.input,
            name: &names[index],
            marked: marked.collect(),
            found,
        });
    }
    let (model, overall) = (evaluation.model(), &evaluation.pooled.overall);
    let summary = format!(
        "{} marked events, and {} found. Onsets must agree within {} s.",
        overall.events, overall.detected, evaluation.tolerances.collar_seconds,
    );
    let classes = Vec::from_iter(evaluation.classes.iter().zip(&evaluation.pooled.per_class));
    let folds = Vec::from_iter(evaluation.folds.iter().map(|fold| (&fold.fold, &fold.scores.overall)));
    let by_class = Section::new("Classes", "Over the test recordings of all folds.");
    let by_fold = Section::new("Folds", "Each is scored by a detector that never saw its recordings.").wide();
    let page = Page::new(title, &summary)
        .score("Event F1", overall.event_f1)
        .score("Segment F1", overall.segment_f1)
        .score("Frame error", overall.frame_error)
        .score("Average precision", overall.average_precision)
        .sections([with_scores(by_class, "Class", &classes), curves(evaluation)])
        .sections(Section::events(&recordings, model, ctx)?)
        .sections([with_scores(by_fold, "Fold", &folds)])
        .sections(model.recipe().map(Section::recipe));
    Ok(page.html())
}

fn with_scores(section: Section, heading: &str, rows: &[(&String, &DetectionScores)]) -> Section {
    let rows = rows.iter().map(|(name, scores)| {
        let [precision, recall] = [scores.precision, scores.recall].map(|share| format!("{share:.3}"));
        let alarms = format!("{:.1}", scores.false_alarms_per_hour);
        ScoreRow {
            name,
            cells: vec![scores.events.to_string(), precision, recall, alarms],
            score: scores.event_f1,
        }
    });
    section.scores(&[heading, "Events", "Precision", "Recall", "False alarms an hour", "Event F1"], rows)
}

fn curves(evaluation: &EventEvaluation) -> Section {
    const MOST_CHARTS: usize = 4;
    let (kept, unfiltered) = (&evaluation.pooled.per_class, evaluation.without_thresholds.as_ref());
    let line = |chart: Chart, &class: &usize| {
        let curve = &unfiltered.unwrap_or(&evaluation.pooled).per_class[class].curve;
        let threshold = unfiltered
            .filter(|_| kept[class].detected > 0)
            .map(|_| (kept[class].recall, kept[class].precision));
        chart.line(&evaluation.classes[class], curve.iter().copied()).marking(threshold)
    };
    let chart = |classes: &[usize]| {
        classes.iter().fold(Chart::new("Precision", "recall").including(0.0).including(1.0), line)
    };
    let rings = if unfiltered.is_some() { " A ring marks each class's threshold." } else { "" };
    let classes = Vec::from_iter(0..kept.len());
    Section::new(
        "Precision against recall",
        &format!("As events of lower and lower confidence are counted.{rings}"),
    )
    .charts(&Vec::from_iter(classes.chunks(Chart::COLOURS).take(MOST_CHARTS).map(chart)))
}
