//! The page of an evaluation on tags.

use crate::detection::detector::tags::TagEvaluation;
use sonodict_linear::RankingScores;
use sonodict_report::page::{Page, ScoreRow, Section};

/// A page with the AUC and the average precision of each class and fold.
pub fn tags_html(evaluation: &TagEvaluation, title: &str) -> String {
    fn row<'a>(name: &'a str, scores: &RankingScores) -> ScoreRow<'a> {
        ScoreRow {
            name,
            cells: vec![scores.support.to_string(), format!("{:.3}", scores.auc)],
            score: scores.average_precision,
        }
    }
    let classes = evaluation
        .classes
        .iter()
        .zip(&evaluation.per_class)
        .filter_map(|(name, own)| Some(row(name, own.as_ref()?)));
    let by_class =
        Section::new("Classes", "Means over the folds that test a class on recordings with and without it.");
    let by_fold = Section::new("Folds", "Means over the classes that a fold tests.");
    let folds = evaluation.folds.iter().map(|(name, scores)| row(name, scores));
    Page::new(title, "How well each class's probabilities rank the recordings that hold it.")
        .score("AUC", evaluation.auc)
        .score("Average precision", evaluation.average_precision)
        .sections([by_class.scores(&["Class", "Tags", "AUC", "Average precision"], classes)])
        .sections([by_fold.scores(&["Fold", "Tags", "AUC", "Average precision"], folds)])
        .sections(evaluation.model().recipe().map(Section::recipe))
        .html()
}
