//! Marked events and tags, and the detectors that are trained on them.

use crate::errors::{exception, json};
use crate::inputs::{self, Options, Recording, View};
use crate::model::Model;
use crate::run::run;
use pyo3::prelude::*;
use sonodict::io::{AnnotatedRecording, AnnotationOptions, Annotations, Span};
use sonodict::{Context, Detector, Result};
use std::path::{Path, PathBuf};

/// Onset, offset and label.
type Mark = (f64, f64, String);

/// `sonodict._events.Columns`.
#[derive(Default, FromPyObject)]
pub struct Columns {
    path: Option<String>,
    onset: Option<String>,
    offset: Option<String>,
    label: Option<String>,
    tier: Option<String>,
}

fn open(path: &Path, names: Columns, ctx: &Context) -> Result<Annotations> {
    let mut options = AnnotationOptions::default();
    (options.columns.path, options.columns.label, options.tier) = (names.path, names.label, names.tier);
    (options.onset_column, options.offset_column) = (names.onset, names.offset);
    let annotations = Annotations::require(path, &options)?;
    annotations.warnings().iter().for_each(|warning| ctx.warn(warning));
    Ok(annotations)
}

#[pyfunction]
pub fn read_annotations(py: Python, path: PathBuf, names: Columns) -> PyResult<Vec<(PathBuf, Vec<Mark>)>> {
    let listed = |recording: &AnnotatedRecording| {
        let marks = recording
            .events
            .iter()
            .map(|it| (it.span.onset_seconds, it.span.offset_seconds, it.label.clone()));
        (recording.path.clone(), marks.collect())
    };
    run(py, 0, |ctx| Ok(open(&path, names, ctx)?.recordings().iter().map(listed).collect()))
}

/// `sonodict._events.Training`.
#[derive(FromPyObject)]
pub struct Training {
    recipe: String,
    settings: Vec<(String, String)>,
    precision: Option<f64>,
    seed: u64,
}

impl Training {
    fn detector(&self) -> PyResult<Detector> {
        let detector =
            Detector::default().recipe(crate::recipes::parse(&self.recipe)?).precision(self.precision);
        self.settings
            .iter()
            .try_fold(detector, |detector, (key, value)| detector.set(key, value))
            .map_err(exception)
    }
}

#[pyclass(frozen, module = "sonodict._native")]
pub struct EventCorpus(sonodict::EventCorpus);

#[pymethods]
impl EventCorpus {
    #[new]
    fn new(
        recordings: Vec<Recording>,
        marks: Vec<(Vec<Mark>, Vec<String>)>,
        groups: Vec<usize>,
        partial: bool,
        options: Options,
    ) -> PyResult<Self> {
        let known = |(events, tags): (Vec<Mark>, Vec<String>)| {
            let events = events
                .into_iter()
                .map(|(onset, offset, label)| sonodict::Mark::event(Span::new(onset, offset), label));
            events.chain(tags.into_iter().map(sonodict::Mark::tag)).collect()
        };
        let marked = inputs::views(&recordings)?
            .iter()
            .map(View::to_input)
            .zip(marks.into_iter().map(known))
            .collect();
        let corpus = sonodict::EventCorpus::from_marks(marked).and_then(|corpus| corpus.with_groups(&groups));
        Ok(Self(corpus.map_err(exception)?.with_partial(partial).with_reading(options.reading())))
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf, partial: bool, options: Options) -> PyResult<Self> {
        let annotations = run(py, 0, |ctx| open(&path, Columns::default(), ctx))?;
        let corpus = sonodict::EventCorpus::from_annotations(&annotations);
        Ok(Self(corpus.with_partial(partial).with_reading(options.reading())))
    }

    fn with_backgrounds(&self, recordings: Vec<Recording>) -> PyResult<Self> {
        Ok(Self(
            self.0.clone().with_backgrounds(inputs::views(&recordings)?.iter().map(View::to_input).collect()),
        ))
    }

    fn train(&self, py: Python, training: Training) -> PyResult<Model> {
        let detector = training.detector()?;
        run(py, training.seed, |ctx| detector.train(&self.0, ctx).map(Model))
    }

    fn evaluate(
        &self,
        py: Python,
        training: Training,
        tolerances: &str,
        folds: Option<usize>,
    ) -> PyResult<String> {
        let (detector, tolerances) = (training.detector()?, json(serde_json::from_str(tolerances))?);
        let refolded = folds.map(|folds| self.0.clone().with_folds(folds));
        let corpus = refolded.as_ref().unwrap_or(&self.0);
        json(run(py, training.seed, |ctx| match corpus.has_events() {
            true => detector.evaluate(corpus, &tolerances, ctx).map(|scores| serde_json::to_string(&scores)),
            false => detector.evaluate_tags(corpus, ctx).map(|scores| serde_json::to_string(&scores)),
        })?)
    }
}
