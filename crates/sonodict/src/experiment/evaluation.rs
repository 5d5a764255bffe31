//! The scores of a cross-validation.

use super::{outcome::Outcome, stress::StressScore};
use crate::data::corpus::Corpus;
use serde::Serialize;
use sonodict_core::{Context, most_probable};
use sonodict_core::{Result, Split};
use sonodict_linear::{Scores, calibration_error};
use sonodict_model::Model;
use sonodict_pipeline::StepTrace;
use std::collections::BTreeSet;

/// How well a system labels clips that it was not trained on. It serialises to what `--json` writes.
///
/// Where a fold tests no clip of some class, a mean over folds would leave that class out of the fold and
/// flatter. The three scores are then those of all predictions together.
///
/// ```
/// let corpus = sonodict::synthetic::Sounds::default().clips_per_class(3).corpus(0)?;
/// let evaluation = sonodict::Recipe::named("statistics")?.evaluate(&corpus, &Default::default())?;
/// let worst_fold = evaluation.folds.iter().map(|fold| fold.accuracy).fold(1.0, f64::min);
/// let mistakes = evaluation.predictions.iter().filter(|answer| answer.label != answer.predicted);
/// assert_eq!(mistakes.count() == 0, worst_fold == 1.0);
/// # Ok::<(), sonodict::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The share of right labels.
    pub accuracy: f64,
    /// The mean F1 of the classes.
    pub macro_f1: f64,
    /// The mean recall of the classes.
    pub balanced_accuracy: f64,
    /// The mean gap between confidence and accuracy over all predictions, in ten bins.
    pub calibration_error: f64,
    /// The time taken, not counting spectrograms.
    pub seconds: f64,
    /// The labels, in the order of `pooled`'s classes.
    pub classes: Vec<String>,
    /// The scores of all predictions together, with the confusion matrix.
    pub pooled: Scores,
    /// Each fold's scores.
    pub folds: Vec<FoldScores>,
    /// Each test clip's result, fold after fold.
    pub predictions: Vec<Answer>,
    /// The score under each change to the test clips, if that was [asked for](crate::System::with_stress).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stress: Vec<StressScore>,
    /// What was suspect in the data or the fits. The observer was told the same.
    #[serde(skip)]
    pub warnings: Vec<String>,
    #[serde(skip)]
    model: Model,
}

/// The scores of one split.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FoldScores {
    /// The split's name.
    pub fold: String,
    /// The share of right labels.
    pub accuracy: f64,
    /// The mean F1 of the classes.
    pub macro_f1: f64,
    /// The mean recall of the classes.
    pub balanced_accuracy: f64,
    /// The number of training clips.
    pub train_clips: usize,
    /// The number of test clips.
    pub test_clips: usize,
    /// The training record of each iterative step.
    pub traces: Vec<StepTrace>,
}

/// What a fold's model said of one test clip.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The clip's path, as its data set gives it.
    pub path: String,
    /// Its true label.
    pub label: String,
    /// The most probable label.
    pub predicted: String,
    /// The probability of that label.
    pub confidence: f64,
    /// The name of the split.
    pub fold: String,
    /// The clip's index in the corpus.
    #[serde(skip)]
    pub clip: usize,
}

impl Evaluation {
    /// Scores a trained `model` on all of `corpus`, as one fold. It cannot tell which clips the model was trained on.
    pub fn of_model(model: &Model, corpus: &Corpus, ctx: &Context) -> Result<Self> {
        let (corpus, start) = (corpus.with_classes(model.classes())?, std::time::Instant::now());
        let test = Vec::from_iter(0..corpus.len());
        let (outcome, warnings) = ctx.recording(|ctx| Outcome::of(model.clone(), &corpus, &test, ctx))?;
        let splits = [Split::new("test", Vec::new(), test)];
        Ok(Self { warnings, ..Self::new(&corpus, &splits, vec![outcome], start.elapsed().as_secs_f64())? })
    }

    pub(crate) fn new(
        corpus: &Corpus,
        splits: &[Split],
        mut outcomes: Vec<Outcome>,
        seconds: f64,
    ) -> Result<Self> {
        let classes = corpus.classes();
        let (mut folds, mut predictions) = (Vec::new(), Vec::new());
        let (mut truth, mut predicted) = (Vec::new(), Vec::new());
        for (split, outcome) in splits.iter().zip(&outcomes) {
            let first = truth.len();
            for (&clip, probabilities) in
                split.test.iter().zip(outcome.probabilities.as_slice().chunks(classes.len()))
            {
                let (label, best) = (corpus.targets().labels()[clip], most_probable(probabilities));
                truth.push(label);
                predicted.push(best);
                predictions.push(Answer {
                    path: corpus.names()[clip].clone(),
                    label: classes[label].clone(),
                    predicted: classes[best].clone(),
                    confidence: f64::from(probabilities[best]).min(1.0),
                    fold: split.name.clone(),
                    clip,
                });
            }
            let scores = Scores::new(&truth[first..], &predicted[first..], classes.len())?;
            folds.push(FoldScores {
                fold: split.name.clone(),
                accuracy: scores.accuracy,
                macro_f1: scores.macro_f1,
                balanced_accuracy: scores.balanced_accuracy,
                train_clips: split.train.len(),
                test_clips: split.test.len(),
                traces: outcome.model.pipeline().traces().to_vec(),
            });
        }
        let pooled = Scores::new(&truth, &predicted, classes.len())?;
        let tested = |clips: &[usize]| {
            BTreeSet::from_iter(clips.iter().map(|&clip| corpus.targets().labels()[clip])).len()
        };
        let complete = splits.iter().all(|split| tested(&split.test) == BTreeSet::from_iter(&truth).len());
        let overall = |score: fn(&FoldScores) -> f64, together: f64| match complete {
            true => folds.iter().map(score).sum::<f64>() / folds.len() as f64,
            false => together,
        };
        let (confidence, correct): (Vec<f64>, Vec<bool>) =
            predictions.iter().map(|answer| (answer.confidence, answer.label == answer.predicted)).unzip();
        Ok(Self {
            accuracy: overall(|fold| fold.accuracy, pooled.accuracy),
            macro_f1: overall(|fold| fold.macro_f1, pooled.macro_f1),
            balanced_accuracy: overall(|fold| fold.balanced_accuracy, pooled.balanced_accuracy),
            calibration_error: calibration_error(&confidence, &correct, 10)?,
            seconds,
            classes: classes.to_vec(),
            pooled,
            folds,
            predictions,
            stress: Vec::new(),
            warnings: Vec::new(),
            model: outcomes.swap_remove(0).model,
        })
    }

    /// The model of the first fold. Among several folds, it is fitted only for the bandwidths of its test clips.
    pub fn model(&self) -> &Model {
        &self.model
    }
}
