//! The report's charts.

use crate::present::plot::Chart;
use crate::present::plot::spectrum::{spectrum, telling};
use crate::{data::corpus::Corpus, experiment::evaluation::Evaluation};
use sonodict_core::{Context, Result};

/// Atoms shown for a class.
const ATOMS: usize = 3;
/// Clips whose evidence is gathered, in all. Each costs a classification for every active atom.
const CLIPS: usize = 48;
/// Training curves shown, and folds in each.
const CURVES: usize = 8;

/// A chart for each iterative step, with a line for each fold.
pub(super) fn training(evaluation: &Evaluation) -> Vec<Chart> {
    let steps = evaluation.folds.first().map_or(&[][..], |fold| &fold.traces).iter().enumerate();
    let chart = |(step, first): (usize, &sonodict_pipeline::StepTrace)| {
        let lines = evaluation
            .folds
            .iter()
            .take(CURVES)
            .filter_map(|fold| Some((&fold.fold, fold.traces.get(step)?)));
        lines.fold(Chart::new(&first.step, "iteration").size(340, 200), |chart, (name, step)| {
            let objective = &step.trace.objective;
            let points = objective.iter().enumerate().step_by(objective.len().div_ceil(400).max(1));
            chart.line(name, points.map(|(iteration, &value)| (iteration as f64 + 1.0, value)))
        })
    };
    steps.filter(|(_, step)| step.trace.objective.len() > 1).take(CURVES).map(chart).collect()
}

/// For each of the first `classes`, the atoms that speak most for it in test clips of the first fold.
pub(super) fn atoms(
    evaluation: &Evaluation,
    corpus: &Corpus,
    classes: usize,
    ctx: &Context,
) -> Result<Vec<Chart>> {
    let (model, mut charts) = (evaluation.model(), Vec::new());
    let answers = &evaluation.predictions[..evaluation.folds.first().map_or(0, |fold| fold.test_clips)];
    for (class, label) in evaluation.classes.iter().enumerate().take(classes) {
        ctx.progress("report", class, classes)?;
        let own: Vec<_> = answers.iter().filter(|answer| answer.label == *label).collect();
        // Neighbouring clips often come from one recording, so the sample is spread out.
        let sample = own.iter().step_by(own.len().div_ceil((CLIPS / classes).max(1)).max(1));
        let inputs = sample.filter_map(|answer| corpus.inputs().get(answer.clip));
        let evidence: Vec<_> =
            inputs.map(|input| model.evidence(&model.spectrogram(input, ctx)?)).collect::<Result<_>>()?;
        if evidence.first().is_some_and(Vec::is_empty) {
            break;
        }
        let atoms = telling(&evidence, class, ATOMS);
        let Some(strongest) = atoms.first() else { continue };
        let chart = match evidence[0][strongest.dictionary].axes.frequencies_hz {
            Some(_) => Chart::new(label, "Hz").logarithmic(),
            None => Chart::new(label, "row (the arrays give no frequencies)"),
        };
        charts.push(atoms.iter().fold(chart.size(350, 170).including(0.0), |chart, atom| {
            chart.line(&atom.name, spectrum(&evidence[0][atom.dictionary], atom.atom))
        }));
    }
    ctx.progress("report", classes, classes)?;
    Ok(charts)
}
