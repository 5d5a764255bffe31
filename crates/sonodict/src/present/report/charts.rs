//! The report's charts.

use crate::experiment::evaluation::Evaluation;
use crate::present::plot::Chart;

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
