//! An evaluation, or the hits of a search, as one web page.

mod atoms;
mod charts;
#[cfg(feature = "audio")]
mod events;
#[cfg(feature = "audio")]
mod excerpt;
#[cfg(feature = "audio")]
mod hits;
mod mistakes;
mod page;
mod player;
mod tables;
#[cfg(test)]
mod tests;

use crate::{data::corpus::Corpus, experiment::evaluation::Evaluation};
use page::{grid, section};
use sonodict_core::{Context, Result};
#[cfg(feature = "audio")]
pub use {events::events_html, hits::hits_html};

/// The most classes that get a confusion matrix and pictures of their atoms.
const CLASSES: usize = 100;

/// A page with scores by fold and class, the confusion matrix and the training curves. It shows each class's most
/// telling atoms beside the excerpts where they fire most, and likely mislabelled clips and other mistakes, each
/// with its spectrogram and a player. It has no script, loads nothing, and holds under 10 MB of sound.
///
/// `corpus` is the one that was evaluated. Some of its clips are read again.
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
    let classes = evaluation.classes.len();
    let (confusion, width) = match classes {
        ..=16 => (tables::confusion(evaluation), ""),
        17..=CLASSES => (tables::confusion(evaluation), "wide"),
        _ => (format!("With over {CLASSES} classes it is too large to show."), ""),
    };
    let atoms = match atoms::blocks(evaluation, corpus, classes.min(CLASSES), ctx)? {
        blocks if blocks.is_empty() => "The model has no dictionary whose atoms speak for a class.".into(),
        blocks => format!(r#"<div class="classes">{blocks}</div>"#),
    };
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
        mistakes::sections(evaluation, corpus, ctx)?,
        section(
            "wide",
            "What each class sounds like to the model",
            "The atoms of the first fold's model that give a class the most evidence, and where they fire most in a sample of its clips.",
            &atoms,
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
        page::recipe(evaluation.model().recipe()),
    ];
    Ok(page::page(title, &summary(evaluation), &sections.concat()))
}

fn summary(evaluation: &Evaluation) -> String {
    let figures = [
        ("Macro-F1", evaluation.macro_f1),
        ("Accuracy", evaluation.accuracy),
        ("Balanced accuracy", evaluation.balanced_accuracy),
        ("Calibration error", evaluation.calibration_error),
    ];
    let folds = match evaluation.folds.len() {
        1 => "one split".into(),
        folds => format!("{folds} folds"),
    };
    format!(
        "<p>{} test clips of {} classes, in {folds}. Trained and scored in {:.1} s.</p>{}",
        evaluation.predictions.len(),
        evaluation.classes.len(),
        evaluation.seconds,
        page::figures(&figures),
    )
}
