//! The report's tables.

use crate::experiment::evaluation::Evaluation;
use crate::present::plot::canvas::{escape, shorten};

/// A table whose cells are HTML already.
pub(super) fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let row = |cells: Vec<String>| format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>"));
    let rows: String = rows.into_iter().map(row).collect();
    format!("<table class=\"list\"><tr><th>{}</th></tr>\n{rows}</table>", headings.join("</th><th>"))
}

pub(super) fn bar(share: f64) -> String {
    format!(r#"<span class="bar"><i style="width:{:.1}%"></i></span>{share:.3}"#, 100.0 * share)
}

pub(super) fn folds(evaluation: &Evaluation) -> String {
    let rows = evaluation.folds.iter().map(|fold| {
        let (train, test) = (fold.train_clips.to_string(), fold.test_clips.to_string());
        vec![escape(&fold.fold), train, test, format!("{:.3}", fold.accuracy), bar(fold.macro_f1)]
    });
    table(&["Fold", "Train", "Test", "Accuracy", "Macro-F1"], rows)
}

pub(super) fn stress(evaluation: &Evaluation) -> String {
    let rows = evaluation.stress.iter().map(|score| {
        vec![
            escape(&score.condition),
            format!("{:.3}", score.sure_and_wrong),
            format!("{:.3}", score.accuracy),
            bar(score.macro_f1),
        ]
    });
    table(&["Test clips", "Sure and wrong", "Accuracy", "Macro-F1"], rows)
}

pub(super) fn classes(evaluation: &Evaluation) -> String {
    let rows = evaluation.classes.iter().zip(&evaluation.pooled.per_class).map(|(label, scores)| {
        let [precision, recall] = [scores.precision, scores.recall].map(|share| format!("{share:.3}"));
        vec![escape(label), scores.support.to_string(), precision, recall, bar(scores.f1)]
    });
    table(&["Class", "Clips", "Precision", "Recall", "F1"], rows)
}

pub(super) fn confusion(evaluation: &Evaluation) -> String {
    let labels: Vec<_> =
        evaluation.classes.iter().map(|label| (escape(label), escape(&shorten(label, 20)))).collect();
    let mut html = String::from(r#"<table class="confusion"><thead><tr><th></th>"#);
    html.extend(
        labels.iter().map(|(full, short)| format!(r#"<th title="{full}"><span>{short}</span></th>"#)),
    );
    html += "</tr></thead>\n";
    for (truth, (counts, (full, short))) in evaluation.pooled.confusion.iter().zip(&labels).enumerate() {
        let total: usize = counts.iter().sum();
        let cell = |(predicted, &count): (usize, &usize)| {
            if count == 0 {
                return "<td></td>".into();
            }
            // The root keeps rare confusions visible beside a strong diagonal.
            let depth = (count as f64 / total as f64).sqrt();
            let hue = if predicted == truth { "0 114 178" } else { "213 94 0" };
            let ink = if depth > 0.7 { ";color:#fff" } else { "" };
            format!(r#"<td style="background:rgb({hue}/{depth:.2}){ink}">{count}</td>"#)
        };
        let cells: String = counts.iter().enumerate().map(cell).collect();
        html += &format!("<tr><th title=\"{full}\">{short}</th>{cells}</tr>\n");
    }
    html + "</table>"
}
