//! The page of an evaluation on clips.

use crate::data::corpus::Corpus;
use crate::experiment::evaluation::Evaluation;
use sonodict_core::{Context, Result};
use sonodict_model::short_names;
use sonodict_pipeline::StepTrace;
use sonodict_report::page::{Page, ScoreRow, Section, TestClip};
use sonodict_report::plot::Chart;

/// A page with scores by fold and class, the confusion matrix and the training curves. It shows the most telling
/// atoms of the first fold's model beside the excerpts where they fire most, and likely mislabelled clips and other
/// mistakes, each with its spectrogram and a player.
///
/// `corpus` is the one that was evaluated. Some of its clips are read again.
pub fn html(evaluation: &Evaluation, corpus: &Corpus, title: &str, ctx: &Context) -> Result<String> {
    let (model, names) = (evaluation.model(), short_names(corpus.names()));
    let clips = Vec::from_iter(evaluation.predictions.iter().filter_map(|answer| {
        Some(TestClip {
            input: corpus.inputs().get(answer.clip)?,
            name: &names[answer.clip],
            label: &answer.label,
            predicted: &answer.predicted,
            confidence: answer.confidence,
            fold: &answer.fold,
        })
    }));
    let splits = match evaluation.folds.len() {
        1 => "one split".into(),
        folds => format!("{folds} folds"),
    };
    let summary = format!(
        "{} test clips of {} classes, in {splits}. Trained and scored in {:.1} s.",
        evaluation.predictions.len(),
        evaluation.classes.len(),
        evaluation.seconds,
    );
    let page = Page::new(title, &summary)
        .score("Macro-F1", evaluation.macro_f1)
        .score("Accuracy", evaluation.accuracy)
        .score("Balanced accuracy", evaluation.balanced_accuracy)
        .score("Calibration error", evaluation.calibration_error)
        .sections([
            classes(evaluation),
            Section::confusion(&evaluation.classes, &evaluation.pooled.confusion),
        ])
        .sections((!evaluation.stress.is_empty()).then(|| stress(evaluation)))
        .sections(Section::mistakes(&clips, model, ctx)?)
        .sections([Section::atoms(&clips, model, ctx)?, folds(evaluation), training(evaluation)])
        .sections(model.recipe().map(Section::recipe));
    Ok(page.html())
}

fn classes(evaluation: &Evaluation) -> Section {
    let rows = evaluation.classes.iter().zip(&evaluation.pooled.per_class).map(|(name, scores)| {
        let [precision, recall] = [scores.precision, scores.recall].map(|share| format!("{share:.3}"));
        ScoreRow { name, cells: vec![scores.support.to_string(), precision, recall], score: scores.f1 }
    });
    Section::new("Classes", "Over the test clips of all folds.")
        .scores(&["Class", "Clips", "Precision", "Recall", "F1"], rows)
}

fn stress(evaluation: &Evaluation) -> Section {
    let rows = evaluation.stress.iter().map(|scores| {
        let cells = [scores.sure_and_wrong, scores.accuracy].map(|share| format!("{share:.3}")).into();
        ScoreRow { name: &scores.condition, cells, score: scores.macro_f1 }
    });
    Section::new("Stress", "The same models on changed test clips. Sure means a confidence over 0.9.")
        .wide()
        .scores(&["Test clips", "Sure and wrong", "Accuracy", "Macro-F1"], rows)
}

fn folds(evaluation: &Evaluation) -> Section {
    let rows = evaluation.folds.iter().map(|fold| {
        let cells =
            vec![fold.train_clips.to_string(), fold.test_clips.to_string(), format!("{:.3}", fold.accuracy)];
        ScoreRow { name: &fold.fold, cells, score: fold.macro_f1 }
    });
    Section::new("Folds", "Each is scored by a model that never saw its test clips.")
        .scores(&["Fold", "Train", "Test", "Accuracy", "Macro-F1"], rows)
}

/// A chart for each of the first iterative steps, with a line for each of the first folds.
fn training(evaluation: &Evaluation) -> Section {
    const MOST_CHARTS: usize = 8;
    let chart = |(step, first): (usize, &StepTrace)| {
        let folds = evaluation.folds.iter().take(Chart::COLOURS);
        let lines = folds.filter_map(|fold| Some((&fold.fold, &fold.traces.get(step)?.trace.objective)));
        lines.fold(Chart::new(&first.step, "iteration").size(340, 200), |chart, (name, objective)| {
            let points = objective.iter().enumerate().step_by(objective.len().div_ceil(400).max(1));
            chart.line(name, points.map(|(iteration, &value)| (iteration as f64 + 1.0, value)))
        })
    };
    let steps = evaluation.folds.iter().take(1).flat_map(|fold| &fold.traces).enumerate();
    let iterative = steps.filter(|(_, step)| step.trace.objective.len() > 1);
    let charts = Vec::from_iter(iterative.take(MOST_CHARTS).map(chart));
    let note = if charts.is_empty() {
        "No step is iterative."
    } else {
        "The objective of each iterative step, by fold."
    };
    Section::new("Training", note).charts(&charts)
}
