//! The events in recordings.

use crate::errors::exception;
use crate::inputs::{self, Options, Recording};
use crate::model::Model;
use crate::run::run;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use sonodict::{Detection, Error, Event};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// `sonodict._detect.Detection`. What is `None` keeps the library's default.
#[derive(FromPyObject)]
pub struct Settings {
    threshold: Option<f64>,
    window_seconds: Option<f64>,
    step_seconds: Option<f64>,
    silence_db: Option<f64>,
    most_novelty: Option<f64>,
}

/// Onset, offset, label and confidence.
type Row = (f64, f64, String, f32);

fn rows(events: Vec<Event>) -> Vec<Row> {
    events.into_iter().map(|it| (it.onset_seconds, it.offset_seconds, it.label, it.confidence)).collect()
}

#[pyfunction]
pub fn detect(
    py: Python,
    model: &Model,
    recordings: Vec<Recording>,
    options: Options,
    settings: Settings,
) -> PyResult<Vec<Vec<Row>>> {
    let mut detection =
        Detection::default().window_seconds(settings.window_seconds).step_seconds(settings.step_seconds);
    detection.threshold = settings.threshold.unwrap_or(detection.threshold);
    detection.silence_db = settings.silence_db.unwrap_or(detection.silence_db);
    detection.most_novelty = settings.most_novelty.unwrap_or(detection.most_novelty);
    let (model, views) = (model.0.clone().with_reading(options.reading()), inputs::views(&recordings)?);
    // A threshold that is given takes the place of the model's own.
    let kept = if settings.threshold.is_some() { Vec::new() } else { model.thresholds().to_vec() };
    let model = model.with_thresholds(kept).map_err(exception)?;
    run(py, 0, |ctx| inputs::map(&views, ctx, |input| model.detect(input, &detection, ctx).map(rows)))
}

/// Holds nothing once it is finished.
#[pyclass(frozen, module = "sonodict._native")]
pub struct Predictor(Mutex<Option<sonodict::Predictor>>);

impl Predictor {
    fn inner(&self) -> MutexGuard<'_, Option<sonodict::Predictor>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn finished() -> Error {
    Error::data("the predictor is finished", "make another")
}

#[pymethods]
impl Predictor {
    #[new]
    fn new(model: &Model, rate_hz: u32) -> PyResult<Self> {
        Ok(Self(Mutex::new(Some(model.0.predictor(rate_hz).map_err(exception)?))))
    }

    fn push(&self, py: Python, samples: PyReadonlyArray1<f32>) -> PyResult<Vec<Row>> {
        let samples = samples.as_slice()?;
        run(py, 0, |_| {
            let mut inner = self.inner();
            let predictor = inner.as_mut().ok_or_else(finished)?;
            predictor.push(samples).and_then(|()| predictor.events()).map(rows)
        })
    }

    fn finish(&self, py: Python) -> PyResult<Vec<Row>> {
        run(py, 0, |_| self.inner().take().ok_or_else(finished)?.finish_events().map(rows))
    }
}
