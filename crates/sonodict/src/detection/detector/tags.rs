//! Scores how well a model ranks the recordings that have each tag, and tunes a detector by that.

use super::Detector;
use super::evaluation::{ModelOf, all_tested};
use crate::data::events::{EventCorpus, all_of};
use crate::data::marks::{Mark, Presence};
use crate::recipe::Recipe;
use crate::recipe::tune::{Tuned, Tuning};
use rayon::prelude::*;
use serde::Serialize;
use sonodict_core::{Context, Error, Result, Split};
use sonodict_linear::RankingScores;
use sonodict_model::{Detection, Input, Model};
use std::time::Instant;

/// How well the probabilities of each class rank the recordings that hold it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TagEvaluation {
    /// The mean AUC over the classes that have one.
    pub auc: f64,
    /// Their mean average precision.
    pub average_precision: f64,
    /// The labels, in the order of the scores by class.
    pub classes: Vec<String>,
    /// The means over the folds that test a class on recordings with and without it, if any does.
    pub per_class: Vec<Option<RankingScores>>,
    /// The name of each fold, and the means over the classes that it tests.
    pub folds: Vec<(String, RankingScores)>,
    /// What was suspect in the data or the fits. The observer was told the same.
    #[serde(skip)]
    pub warnings: Vec<String>,
    #[serde(skip)]
    model: Model,
}

impl TagEvaluation {
    /// Scores a trained `model` on all of `corpus`, as one fold. It cannot tell which recordings the model was trained
    /// on.
    pub fn of_model(model: &Model, corpus: &EventCorpus, ctx: &Context) -> Result<Self> {
        Self::new(corpus, &all_tested(corpus), &|_, _| Ok(model.clone()), ctx)
    }

    /// The model of the first fold.
    pub fn model(&self) -> &Model {
        &self.model
    }

    fn new(corpus: &EventCorpus, splits: &[Split], model_of: ModelOf, ctx: &Context) -> Result<Self> {
        let (classes, mut folds, mut first) = (corpus.classes(), Vec::new(), None);
        let mut by_class = vec![Vec::new(); classes.len()];
        let ((), warnings) = ctx.recording(|ctx| {
            for (done, split) in splits.iter().enumerate().filter(|(_, split)| !split.test.is_empty()) {
                ctx.progress("folds", done, splits.len())?;
                let (model, test) = (
                    model_of(split, ctx)?,
                    Vec::from_iter(split.test.iter().map(|&at| &corpus.recordings[at])),
                );
                let probabilities =
                    all_of(test.par_iter().map(|own| probabilities(&model, &own.input, ctx)).collect())?;
                let of_class = |label: &String| {
                    let row = model.classes().iter().position(|class| class == label);
                    let given = probabilities.iter().map(|all| row.map_or(0.0, |row| all[row]));
                    RankingScores::new(given.zip(test.iter().map(|recording| recording.holds(label))))
                };
                let scores = Vec::from_iter(classes.iter().map(of_class));
                by_class.iter_mut().zip(&scores).for_each(|(all, own)| all.extend(*own));
                let scores = Vec::from_iter(scores.into_iter().flatten());
                folds.extend(RankingScores::mean(&scores).map(|mean| (split.name.clone(), mean)));
                first.get_or_insert(model);
            }
            ctx.progress("folds", splits.len(), splits.len())
        })?;
        let per_class = Vec::from_iter(by_class.iter().map(|scores| RankingScores::mean(scores)));
        let overall = RankingScores::mean(&Vec::from_iter(per_class.iter().flatten().copied()));
        let untested =
            || Error::data("no class is tested on recordings with it and without it", "add some of both");
        let (RankingScores { auc, average_precision, .. }, model) =
            overall.zip(first).ok_or_else(untested)?;
        Ok(Self { auc, average_precision, classes, per_class, folds, warnings, model })
    }
}

/// A detector of model format 2 has only its events to go by.
fn probabilities(model: &Model, input: &Input, ctx: &Context) -> Result<Vec<f32>> {
    if model.require_clips().is_ok() {
        return Ok(model.predict(input, ctx)?.probabilities);
    }
    let events = model.detect(input, &Detection::default().threshold(0.0), ctx)?;
    let highest = |label: &String| {
        events.iter().filter(|it| it.label == *label).map(|it| it.confidence).fold(0.0, f32::max)
    };
    Ok(model.classes().iter().map(highest).collect())
}

impl Detector {
    /// Trains on each split of `corpus`, and scores the tags of its test recordings. A marked event counts as a tag.
    pub fn evaluate_tags(&self, corpus: &EventCorpus, ctx: &Context) -> Result<TagEvaluation> {
        TagEvaluation::new(
            corpus,
            &corpus.splits(ctx)?,
            &|split, ctx| self.train_on(corpus, &split.train, false, ctx),
            ctx,
        )
    }

    /// Searches the settings of its recipe on inner folds of `corpus`. A trial's score on a fold is the mean average
    /// precision of its tags, and no network is trained.
    pub fn tune(&self, tuning: &Tuning, corpus: &EventCorpus, ctx: &Context) -> Result<Tuned> {
        let (start, mut tagged, everything) =
            (Instant::now(), corpus.clone(), Vec::from_iter(0..corpus.recordings.len()));
        for recording in &mut tagged.recordings {
            let events = recording.marks.iter_mut().filter(|mark| mark.presence == Presence::Present);
            events.for_each(|mark| *mark = Mark::tag(&mark.label));
        }
        let mut score = |recipes: &[&Recipe], split: &Split| {
            let in_time =
                recipes.iter().take_while(|_| start.elapsed().as_secs_f64() < tuning.budget_seconds);
            let score = |recipe: &&Recipe| {
                let trial = self.clone().recipe((*recipe).clone()).precision(None);
                let train = |split: &Split, ctx: &Context| trial.train_on(&tagged, &split.train, false, ctx);
                Ok(TagEvaluation::new(&tagged, std::slice::from_ref(split), &train, ctx)?.average_precision)
            };
            in_time.map(score).collect()
        };
        tuning.search(&self.recipe_in_use()?, &corpus.targets()?, &everything, ctx, &mut score)
    }
}
