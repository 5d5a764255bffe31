//! How well a model of normal recordings finds the others.

use super::system::{System, side_by_side};
use crate::data::corpus::Corpus;
use serde::Serialize;
use sonodict_core::{Context, Error, Result, Split};

/// The result of [`System::evaluate_anomalies`]. It serialises to what `--json` writes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AnomalyEvaluation {
    /// The chance that an anomaly has a higher novelty than a normal clip: the area under the ROC curve.
    pub auc: f64,
    /// The share of normal clips with a novelty over 1.
    pub false_alarms: f64,
    /// The share of anomalies with a novelty over 1.
    pub detected: f64,
    /// Each test clip's result, fold after fold.
    pub predictions: Vec<NoveltyAnswer>,
    /// What was suspect in the data or the fits. The observer was told the same.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// What a fold's model said of one test clip.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NoveltyAnswer {
    /// The clip's path, as its data set gives it.
    pub path: String,
    /// Its true label.
    pub label: String,
    /// Its [novelty](sonodict_model::Prediction::novelty).
    pub novelty: f32,
    /// The name of the split.
    pub fold: String,
}

impl System {
    /// Trains a one-class recipe on each split's clips with the label `normal`, and scores the novelty of all its
    /// test clips. Every other label is an anomaly. Novelty has one scale, so the folds are scored together.
    ///
    /// ```
    /// use sonodict::{Context, Recipe, synthetic};
    ///
    /// let corpus = synthetic::Sounds::default().clips_per_class(6).corpus(0)?;
    /// let system = Recipe::named("novelty")?.system(&corpus)?;
    /// assert!(system.evaluate_anomalies(&corpus, "hum", &Context::default())?.auc > 0.9);
    /// # Ok::<(), sonodict::Error>(())
    /// ```
    pub fn evaluate_anomalies(
        &self,
        corpus: &Corpus,
        normal: &str,
        ctx: &Context,
    ) -> Result<AnomalyEvaluation> {
        let (evaluation, warnings) = ctx.recording(|ctx| self.score_novelty(corpus, normal, ctx))?;
        Ok(AnomalyEvaluation { warnings, ..evaluation })
    }

    fn score_novelty(&self, corpus: &Corpus, normal: &str, ctx: &Context) -> Result<AnomalyEvaluation> {
        let (class, labels) = (corpus.class_named(normal)?, corpus.targets().labels());
        corpus.require_two_classes()?;
        let mut splits = corpus.splits_unchecked(ctx)?;
        splits.iter_mut().for_each(|split| split.train.retain(|&clip| labels[clip] == class));
        let spectrograms = corpus.spectrograms(&self.front_end, ctx)?;
        let fitter = self.fitter(corpus, &spectrograms, ctx)?;
        let answers = |split: &Split| {
            let outcome = self.fit(&fitter, &spectrograms, &[normal.into()], split, false)?;
            outcome.model.require_novelty()?;
            let answer = |(&clip, novelty): (&usize, f32)| NoveltyAnswer {
                path: corpus.names()[clip].clone(),
                label: corpus.classes()[labels[clip]].clone(),
                novelty,
                fold: split.name.clone(),
            };
            Ok(Vec::from_iter(split.test.iter().zip(outcome.novelty).map(answer)))
        };
        let predictions = side_by_side("folds", &splits, ctx, answers)?.concat();
        let novelties = |is_normal| {
            Vec::from_iter(
                predictions
                    .iter()
                    .filter(|answer| (answer.label == normal) == is_normal)
                    .map(|answer| answer.novelty),
            )
        };
        let (mut normals, anomalies) = (novelties(true), novelties(false));
        if normals.is_empty() || anomalies.is_empty() {
            return Err(Error::data("the test clips are all normal, or none is", "test on both kinds"));
        }
        normals.sort_by(f32::total_cmp);
        // A tie counts a half.
        let outranked = |anomaly: &f32| {
            normals.partition_point(|normal| normal < anomaly)
                + normals.partition_point(|normal| normal <= anomaly)
        };
        let auc = anomalies.iter().map(outranked).sum::<usize>() as f64
            / (2 * normals.len() * anomalies.len()) as f64;
        let flagged = |novelties: &[f32]| {
            novelties.iter().filter(|&&novelty| novelty > 1.0).count() as f64 / novelties.len() as f64
        };
        Ok(AnomalyEvaluation {
            auc,
            false_alarms: flagged(&normals),
            detected: flagged(&anomalies),
            predictions,
            warnings: Vec::new(),
        })
    }
}
