//! The model that the command line also reads and writes.

use crate::arrays::{self, Arrays};
use crate::cluster::Remote;
use crate::errors::exception;
use crate::fitted::Labels;
use crate::inputs::{self, Options, Recording};
use crate::recipes;
use crate::run::{run, run_with_caller};
use pyo3::prelude::*;
use sonodict::{Context, DMatrix, Input, InputSpec, Labelled, Result, Source};
use std::path::PathBuf;
use std::sync::Arc;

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

    /// Trains `recipe` on spectrograms: arrays, or shards on a cluster. `longest` has the axes, bands and
    /// frames of the longest of them, and `channel` is the one that they were taken from.
    #[staticmethod]
    fn train(
        recipe: &str,
        clips: Bound<PyAny>,
        labels: Labels,
        classes: Vec<String>,
        longest: (String, usize, usize),
        channel: Option<usize>,
        seed: u64,
    ) -> PyResult<Self> {
        let (py, recipe) = (clips.py(), recipes::parse(recipe)?);
        let axes = crate::errors::json(serde_json::from_str(&longest.0))?;
        let spec = InputSpec::new(longest.1, axes, longest.2).channel(channel);
        let targets = labels.into_targets().map_err(exception)?;
        let train =
            |data: &dyn Source<f32>, ctx: &Context| recipe.train_on(data, &classes, spec, ctx).map(Self);
        if let Ok(arrays) = clips.extract::<Arrays>() {
            let clips = arrays.to_clips()?;
            return run(py, seed, |ctx| train(&Labelled::new(clips, targets)?, ctx));
        }
        let (clips, shards) = (clips.len()?, Arc::new(clips.unbind()));
        run_with_caller(py, seed, |ctx, caller| {
            train(&Labelled::new(Remote { shards, clips, caller: caller.clone() }, targets)?, ctx)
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

    fn is_detector(&self) -> bool {
        self.0.is_detector()
    }

    fn thresholds(&self) -> Vec<f32> {
        self.0.thresholds().to_vec()
    }

    fn bands(&self) -> Vec<Option<(f64, f64)>> {
        (0..self.0.classes().len()).map(|class| self.0.band_hz(class)).collect()
    }

    fn channel(&self) -> Option<usize> {
        self.0.channel()
    }

    fn recipe(&self) -> Option<&str> {
        self.0.recipe()
    }

    fn training_rates(&self) -> Vec<u32> {
        self.0.training_rates_hz().to_vec()
    }

    fn novelty<'py>(
        &self,
        py: Python<'py>,
        recordings: Vec<Recording<'py>>,
        options: Options,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.0.require_novelty().map_err(exception)?;
        self.rows(py, &recordings, options, |model, input, ctx| {
            Ok(Vec::from_iter(model.predict(input, ctx)?.novelty))
        })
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
