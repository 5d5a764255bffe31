//! The model that the command line also reads and writes.

use crate::arrays::{self, Arrays};
use crate::errors::exception;
use crate::fitted::Fitted;
use crate::inputs::{self, Options, Recording};
use crate::recipes;
use crate::run::run;
use pyo3::prelude::*;
use sonodict::{Context, DMatrix, FittedPipeline, Input, Result, registry};
use std::path::PathBuf;

#[pyclass(frozen, module = "sonodict._native")]
pub struct Model(pub sonodict::Model);

impl Model {
    /// Recordings x the length of the vector that `each` gives.
    fn rows<'py>(
        &self,
        py: Python<'py>,
        recordings: &[Recording],
        options: Options,
        each: fn(&sonodict::Model, &Input, &Context) -> Result<Vec<f32>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (model, views) = (self.0.clone().with_reading(options.reading()), inputs::views(recordings)?);
        let vectors = run(py, 0, |ctx| inputs::map(&views, ctx, |input| each(&model, input, ctx)))?;
        let length = vectors.first().map_or(0, Vec::len);
        arrays::transposed(py, DMatrix::from_vec(length, vectors.len(), vectors.concat()))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python, saved: &[u8]) -> PyResult<Self> {
        run(py, 0, |_| sonodict::Model::from_bytes(saved).map(Self))
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((self.0.to_bytes().map_err(exception)?,))
    }

    /// The model of `fitted`, which are the steps of `recipe`. `longest` is the longest training clip,
    /// and `channel` the one that training took.
    #[staticmethod]
    #[pyo3(signature = (recipe, fitted, classes, longest, channel = None))]
    fn assemble(
        py: Python,
        recipe: &str,
        fitted: &Fitted,
        classes: Vec<String>,
        longest: Arrays,
        channel: Option<usize>,
    ) -> PyResult<Self> {
        let (parsed, longest) = (recipes::parse(recipe)?, longest.to_clips()?);
        run(py, 0, |_| {
            let registry = registry::<f32>();
            // Only a front end gives the bands frequencies.
            let front_end = longest.axes().frequencies_hz.is_some().then_some(parsed.front_end()?);
            let pipeline = FittedPipeline::restore(&fitted.state, &registry)?;
            let state = sonodict::Model::new(pipeline, classes, &longest, front_end)?.to_state()?;
            let mut input: serde_json::Value = state.get("input")?;
            input["channel"] = channel.into();
            let state = state.with("input", &input).with("recipe", &recipe);
            sonodict::Model::from_state(&state, &registry).map(Self)
        })
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        run(py, 0, |_| sonodict::Model::load(path).map(Self))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        run(py, 0, |_| self.0.save(path))
    }

    fn classes(&self) -> Vec<String> {
        self.0.classes().to_vec()
    }

    fn channel(&self) -> Option<usize> {
        self.0.channel()
    }

    fn recipe(&self) -> Option<&str> {
        self.0.recipe()
    }

    fn traces(&self) -> PyResult<String> {
        crate::errors::json(serde_json::to_string(self.0.pipeline().traces()))
    }

    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        recordings: Vec<Recording<'py>>,
        options: Options,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.rows(py, &recordings, options, |model, input, ctx| Ok(model.predict(input, ctx)?.probabilities))
    }

    fn features<'py>(
        &self,
        py: Python<'py>,
        recordings: Vec<Recording<'py>>,
        options: Options,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.rows(py, &recordings, options, sonodict::Model::features)
    }
}
