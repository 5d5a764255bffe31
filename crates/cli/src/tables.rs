//! Scores as plain-text tables.

use sonodict::{Evaluation, EventEvaluation, TagEvaluation, linear::DetectionScores, linear::RankingScores};

/// Rows of cells, in columns: the first aligned left and the others right.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let one_line = |cell: &String| cell.replace(char::is_control, " ");
    let rows = rows.into_iter().map(|row| row.iter().map(one_line).collect());
    let rows: Vec<Vec<String>> =
        std::iter::once(header.iter().map(|&name| name.into()).collect()).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..header.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let rest = row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}"));
        format!("{:<width$}{}", row[0], rest.collect::<String>(), width = widths[0]).trim_end().to_string()
            + "\n"
    };
    rows.iter().map(line).collect()
}

/// A name followed by scores.
pub fn row(name: &str, scores: &[f64]) -> Vec<String> {
    std::iter::once(name.into()).chain(scores.iter().map(|score| format!("{score:.3}"))).collect()
}

/// The confusion matrix, the scores by class and by fold, and the headline.
pub fn evaluation(evaluation: &Evaluation) -> String {
    let (classes, pooled) = (&evaluation.classes, &evaluation.pooled);
    let numbers: Vec<String> = (1..=classes.len()).map(|number| number.to_string()).collect();
    let header: Vec<&str> =
        std::iter::once("true \\ predicted").chain(numbers.iter().map(String::as_str)).collect();
    let confusion = pooled.confusion.iter().enumerate().map(|(class, counts)| {
        let counts = counts.iter().map(|&count| if count == 0 { ".".into() } else { count.to_string() });
        std::iter::once(format!("{:>2} {}", class + 1, classes[class])).chain(counts).collect()
    });
    let by_class = classes.iter().zip(&pooled.per_class).map(|(name, scores)| {
        [row(name, &[scores.precision, scores.recall, scores.f1]), vec![scores.support.to_string()]].concat()
    });
    let by_fold = evaluation.folds.iter().map(|fold| {
        let counts = vec![fold.train_clips.to_string(), fold.test_clips.to_string()];
        [row(&fold.fold, &[fold.accuracy, fold.macro_f1]), counts].concat()
    });
    let iterative = evaluation.folds.iter().take(1).flat_map(|fold| &fold.traces).filter_map(|step| {
        let (first, last) = (step.trace.objective.first()?, step.trace.objective.last()?);
        Some(vec![
            step.step.clone(),
            format!("{first:.4e}"),
            format!("{last:.4e}"),
            step.trace.objective.len().to_string(),
        ])
    });
    [
        table(&header, confusion),
        table(&["class", "precision", "recall", "F1", "clips"], by_class),
        table(&["training loss, first fold", "first", "last", "iterations"], iterative),
        table(&["fold", "accuracy", "macro-F1", "train", "test"], by_fold),
        format!(
            "accuracy {:.3}   macro-F1 {:.3}   balanced accuracy {:.3}   calibration error {:.3}\n",
            evaluation.accuracy,
            evaluation.macro_f1,
            evaluation.balanced_accuracy,
            evaluation.calibration_error
        ),
    ]
    .join("\n")
}

/// A detector's scores by class and by fold, and the headline.
pub fn events(evaluation: &EventEvaluation) -> String {
    let header = |first| {
        [
            first,
            "precision",
            "recall",
            "event F1",
            "segment F1",
            "frame error",
            "AP",
            "false alarms/h",
            "events",
        ]
    };
    let line = |(name, it): (&String, &DetectionScores)| {
        let shares =
            [it.precision, it.recall, it.event_f1, it.segment_f1, it.frame_error, it.average_precision];
        [row(name, &shares), vec![format!("{:.1}", it.false_alarms_per_hour), it.events.to_string()]].concat()
    };
    let (pooled, all) = (&evaluation.pooled, &evaluation.pooled.overall);
    [
        table(&header("class"), evaluation.classes.iter().zip(&pooled.per_class).map(line)),
        table(&header("fold"), evaluation.folds.iter().map(|fold| line((&fold.fold, &fold.scores.overall)))),
        format!(
            "event F1 {:.3}   segment F1 {:.3}   frame error {:.3}   average precision {:.3}   false alarms an hour {:.1}\n",
            all.event_f1, all.segment_f1, all.frame_error, all.average_precision, all.false_alarms_per_hour
        ),
    ]
    .join("\n")
}

/// The scores of tags by class and by fold, and the headline.
pub fn tags(evaluation: &TagEvaluation) -> String {
    let line = |name: &str, it: &RankingScores| {
        [row(name, &[it.auc, it.average_precision]), vec![it.support.to_string()]].concat()
    };
    let classes = evaluation.classes.iter().zip(&evaluation.per_class);
    let untested = |name: &str| [name, "-", "-", "-"].map(String::from).into();
    [
        table(
            &["class", "AUC", "AP", "tags"],
            classes.map(|(name, own)| own.as_ref().map_or_else(|| untested(name), |own| line(name, own))),
        ),
        table(
            &["fold", "AUC", "AP", "tags"],
            evaluation.folds.iter().map(|(name, scores)| line(name, scores)),
        ),
        format!("AUC {:.3}   average precision {:.3}\n", evaluation.auc, evaluation.average_precision),
    ]
    .join("\n")
}
