//! Labelled recordings: training on them, their folds, and the search for settings.

use crate::errors::{exception, json};
use crate::inputs::{self, Options, Recording, View};
use crate::model::Model;
use crate::recipes;
use crate::run::{run, run_with_caller};
use pyo3::prelude::*;
use sonodict::io::{Columns, Dataset};
use sonodict::linear::Scores;
use sonodict::{Input, Trial, Tuning, stratified_folds};
use std::path::PathBuf;
use std::sync::Arc;

#[pyclass(frozen, module = "sonodict._native")]
pub struct Corpus(sonodict::Corpus);

/// A split's name, training clips and test clips.
type Split = (String, Vec<usize>, Vec<usize>);
/// A trial's recipe, its changes and its score on each inner fold.
type Outcome = (String, Vec<String>, Vec<f64>);

impl Corpus {
    fn with_backgrounds<R>(&self, backgrounds: &[View], work: impl FnOnce(&sonodict::Corpus) -> R) -> R {
        match backgrounds {
            [] => work(&self.0),
            _ => work(&self.0.clone().with_backgrounds(backgrounds.iter().map(View::to_input).collect())),
        }
    }
}

#[pymethods]
impl Corpus {
    #[new]
    fn new(
        py: Python,
        recordings: Vec<Recording>,
        labels: Vec<String>,
        groups: Option<Vec<String>>,
        options: Options,
    ) -> PyResult<Self> {
        let views = inputs::views(&recordings)?;
        run(py, 0, |_| {
            let mut corpus = sonodict::Corpus::new(views.iter().map(View::to_input).collect(), &labels)?;
            if let Some(groups) = groups {
                corpus = corpus.with_groups(&groups)?;
            }
            Ok(Self(corpus.with_reading(options.reading())))
        })
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf, options: Options) -> PyResult<Self> {
        run(py, 0, |_| {
            let corpus = sonodict::Corpus::from_dataset(&Dataset::open(path, &Columns::default())?)?;
            Ok(Self(corpus.with_reading(options.reading())))
        })
    }

    #[staticmethod]
    fn open_one_class(py: Python, path: PathBuf, options: Options) -> PyResult<Self> {
        run(py, 0, |_| {
            Ok(Self(
                sonodict::Corpus::open_one_class(path, &Columns::default())?.with_reading(options.reading()),
            ))
        })
    }

    fn paths(&self) -> Vec<std::ffi::OsString> {
        let path = |input: &Input| if let Input::File(path) = input { Some(path.into()) } else { None };
        self.0.inputs().iter().filter_map(path).collect()
    }

    fn classes(&self) -> Vec<String> {
        self.0.classes().to_vec()
    }

    fn labels(&self) -> Vec<usize> {
        self.0.targets().labels().to_vec()
    }

    fn groups(&self) -> Vec<usize> {
        self.0.targets().groups().to_vec()
    }

    /// `folds` grouped, stratified folds, or else the corpus's own splits.
    fn splits(&self, py: Python, folds: Option<usize>, seed: u64) -> PyResult<Vec<Split>> {
        let splits = run(py, seed, |ctx| match folds {
            Some(folds) => stratified_folds(self.0.targets(), folds, ctx),
            None => self.0.splits(ctx),
        })?;
        Ok(splits.into_iter().map(|split| (split.name, split.train, split.test)).collect())
    }

    fn adapt(&self, py: Python, recipe: &str) -> PyResult<String> {
        let recipe = recipes::parse(recipe)?;
        run(py, 0, |_| Ok(recipe.adapted(&self.0)?.to_toml()))
    }

    fn train(&self, py: Python, recipe: &str, seed: u64, backgrounds: Vec<Recording>) -> PyResult<Model> {
        let (recipe, backgrounds) = (recipes::parse(recipe)?, inputs::views(&backgrounds)?);
        run(py, seed, |ctx| {
            self.with_backgrounds(&backgrounds, |corpus| recipe.train(corpus, ctx).map(Model))
        })
    }

    /// The score under each change, as JSON.
    fn stress(&self, py: Python, recipe: &str, seed: u64, backgrounds: Vec<Recording>) -> PyResult<String> {
        let (recipe, backgrounds) = (recipes::parse(recipe)?, inputs::views(&backgrounds)?);
        let evaluation = run(py, seed, |ctx| {
            self.with_backgrounds(&backgrounds, |corpus| {
                recipe.system(corpus)?.with_stress(true).evaluate(corpus, ctx)
            })
        })?;
        json(serde_json::to_string(&evaluation.stress))
    }

    /// The library's search, best trial first. `score(recipes, train, test)` runs the trials of a fold.
    fn search(&self, recipe: &str, tuning: &str, seed: u64, score: Bound<PyAny>) -> PyResult<Vec<Outcome>> {
        let (py, score) = (score.py(), Arc::new(score.unbind()));
        let (recipe, tuning): (_, Tuning) = (recipes::parse(recipe)?, json(serde_json::from_str(tuning))?);
        let everything: Vec<usize> = (0..self.0.len()).collect();
        let tuned = run_with_caller(py, seed, |ctx, caller| {
            tuning.search(&recipe, self.0.targets(), &everything, ctx, &mut |recipes, split| {
                let recipes: Vec<String> = recipes.iter().map(|recipe| recipe.to_toml()).collect();
                let (score, arguments) = (score.clone(), (recipes, split.train.clone(), split.test.clone()));
                caller.ask(move |py| score.bind(py).call1(arguments)?.extract())
            })
        })?;
        let outcome = |trial: Trial| (trial.recipe.to_toml(), trial.changes, trial.macro_f1);
        Ok(tuned.trials.into_iter().map(outcome).collect())
    }
}

/// Accuracy, macro-F1 and balanced accuracy.
#[pyfunction]
pub fn scores(truth: Vec<usize>, predicted: Vec<usize>, classes: usize) -> PyResult<(f64, f64, f64)> {
    let scores = Scores::new(&truth, &predicted, classes).map_err(exception)?;
    Ok((scores.accuracy, scores.macro_f1, scores.balanced_accuracy))
}
