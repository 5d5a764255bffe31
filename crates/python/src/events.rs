//! Marked events, and the detectors that are trained on them.

use crate::errors::{exception, json};
use crate::inputs::{self, Options, Recording, View};
use crate::model::Model;
use crate::run::run;
use pyo3::prelude::*;
use sonodict::io::{AnnotatedRecording, AnnotationOptions, Annotations};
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

fn detector(settings: &[(String, String)]) -> Result<Detector> {
    settings.iter().try_fold(Detector::default(), |detector, (key, value)| detector.set(key, value))
}

#[pyclass(frozen, module = "sonodict._native")]
pub struct EventCorpus(sonodict::EventCorpus);

#[pymethods]
impl EventCorpus {
    #[new]
    fn new(
        recordings: Vec<Recording>,
        marks: Vec<Vec<Mark>>,
        groups: Vec<usize>,
        partial: bool,
        options: Options,
    ) -> PyResult<Self> {
        let marked = inputs::views(&recordings)?.iter().map(View::to_input).zip(marks).collect();
        let corpus = sonodict::EventCorpus::new(marked).and_then(|corpus| corpus.with_groups(&groups));
        Ok(Self(corpus.map_err(exception)?.with_partial(partial).with_reading(options.reading())))
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf, partial: bool, options: Options) -> PyResult<Self> {
        let annotations = run(py, 0, |ctx| open(&path, Columns::default(), ctx))?;
        let corpus = sonodict::EventCorpus::from_annotations(&annotations);
        Ok(Self(corpus.with_partial(partial).with_reading(options.reading())))
    }

    fn train(&self, py: Python, settings: Vec<(String, String)>, seed: u64) -> PyResult<Model> {
        run(py, seed, |ctx| detector(&settings)?.train(&self.0, ctx).map(Model))
    }

    fn evaluate(
        &self,
        py: Python,
        settings: Vec<(String, String)>,
        tolerances: &str,
        folds: Option<usize>,
        seed: u64,
    ) -> PyResult<String> {
        let tolerances = json(serde_json::from_str(tolerances))?;
        let refolded = folds.map(|folds| self.0.clone().with_folds(folds));
        let corpus = refolded.as_ref().unwrap_or(&self.0);
        let evaluation = run(py, seed, |ctx| detector(&settings)?.evaluate(corpus, &tolerances, ctx))?;
        json(serde_json::to_string(&evaluation))
    }
}
