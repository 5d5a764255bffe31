//! An evaluation as one web page.

mod charts;
mod tables;
#[cfg(test)]
mod tests;

use crate::present::plot::Chart;
use crate::present::plot::canvas::escape;
use crate::{data::corpus::Corpus, experiment::evaluation::Evaluation};
use sonodict_core::{Context, Result};

/// The most classes that get a confusion matrix and pictures of their atoms.
const CLASSES: usize = 100;

/// A page with scores by fold and class, the confusion matrix, each class's most telling atoms, the
/// training curves and the most confident mistakes. It has no script, and loads nothing.
///
/// `corpus` is the one that was evaluated. A few of its clips are read again, to see what the atoms do.
///
/// ```
/// use sonodict::{Context, Recipe, report, synthetic};
///
/// let (corpus, ctx) = (synthetic::Sounds::default().clips_per_class(5).corpus(0)?, Context::default());
/// let evaluation = Recipe::named("tucker")?.evaluate(&corpus, &ctx)?;
/// assert!(report::html(&evaluation, &corpus, "Generated sounds", &ctx)?.contains("siren"));
/// # Ok::<(), sonodict::Error>(())
/// ```
pub fn html(evaluation: &Evaluation, corpus: &Corpus, title: &str, ctx: &Context) -> Result<String> {
    let (title, classes) = (escape(title), evaluation.classes.len());
    let (confusion, width) = match classes {
        ..=16 => (tables::confusion(evaluation), ""),
        17..=CLASSES => (tables::confusion(evaluation), "wide"),
        _ => (format!("With over {CLASSES} classes it is too large to show."), ""),
    };
    let atoms = charts::atoms(evaluation, corpus, classes.min(CLASSES), ctx)?;
    let recipe = evaluation.model().recipe().map_or_else(String::new, |recipe| {
        let recipe: Vec<_> = recipe.lines().map(escape).collect();
        let details =
            format!("<details><summary>Show as TOML</summary><pre>{}</pre></details>", recipe.join("\n"));
        section("wide", "Recipe", "Every setting, as it was resolved for this data.", &details)
    });
    let stress = match evaluation.stress.is_empty() {
        true => String::new(),
        false => section(
            "wide",
            "Stress",
            "The same models on changed test clips. Sure means a confidence over 0.9.",
            &tables::stress(evaluation),
        ),
    };
    let sections = [
        section("", "Classes", "Over the test clips of all folds.", &tables::classes(evaluation)),
        section(width, "Confusion", "Rows are true labels, and columns are predictions.", &confusion),
        stress,
        section(
            "wide",
            "Most telling atoms",
            "The atoms whose silencing costs each class most, on test clips of the first fold. Each has a peak of one.",
            &grid(&atoms, "The model has no dictionary whose atoms speak for a class."),
        ),
        section(
            "",
            "Folds",
            "Each is scored by a model that never saw its test clips.",
            &tables::folds(evaluation),
        ),
        section(
            "",
            "Training",
            "The objective of each iterative step, by fold.",
            &grid(&charts::training(evaluation), "No step is iterative."),
        ),
        section(
            "wide",
            "Most confident mistakes",
            "Listen to these first: some may be labelled wrongly.",
            &tables::mistakes(evaluation),
        ),
        recipe,
    ];
    Ok(format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title><style>{}</style></head>
<body><main><header><h1>{title}</h1>{}</header>
{}</main></body></html>
"#,
        include_str!("style.css"),
        summary(evaluation),
        sections.concat(),
    ))
}

fn summary(evaluation: &Evaluation) -> String {
    let figures = [
        ("Macro-F1", evaluation.macro_f1),
        ("Accuracy", evaluation.accuracy),
        ("Balanced accuracy", evaluation.balanced_accuracy),
        ("Calibration error", evaluation.calibration_error),
    ];
    let figures =
        figures.map(|(name, value)| format!(r#"<div class="figure"><b>{value:.3}</b>{name}</div>"#));
    let folds = match evaluation.folds.len() {
        1 => "one split".into(),
        folds => format!("{folds} folds"),
    };
    format!(
        r#"<p>{} test clips of {} classes, in {folds}. Trained and scored in {:.1} s.</p><div class="figures">{}</div>"#,
        evaluation.predictions.len(),
        evaluation.classes.len(),
        evaluation.seconds,
        figures.concat(),
    )
}

fn section(width: &str, heading: &str, note: &str, body: &str) -> String {
    format!("<section class=\"{width}\"><h2>{heading}</h2><p>{note}</p>\n{body}</section>\n")
}

fn grid(charts: &[Chart], if_none: &str) -> String {
    if charts.is_empty() {
        return if_none.into();
    }
    format!(r#"<div class="charts">{}</div>"#, charts.iter().map(Chart::svg).collect::<String>())
}
