//! Recordings as Python gives them: paths, samples or spectrograms.

use crate::arrays;
use crate::errors::exception;
use crate::recipes;
use crate::run::run;
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;
use sonodict::io::Cache;
use sonodict::{Context, DMatrix, Error, Input, Reader, Reading, Result};
use std::path::{Path, PathBuf};

#[derive(FromPyObject)]
pub enum Recording<'py> {
    File(PathBuf),
    Samples(PyReadonlyArray1<'py, f32>, u32),
    /// Frames x bands.
    Spectrogram(PyReadonlyArray2<'py, f32>),
}

/// A [`Recording`] that other threads can read.
pub enum View<'a> {
    File(&'a Path),
    Samples(&'a [f32], u32),
    Spectrogram(&'a [f32], usize, usize),
}

pub fn views<'a>(recordings: &'a [Recording]) -> PyResult<Vec<View<'a>>> {
    let view = |recording: &'a Recording| {
        Ok(match recording {
            Recording::File(path) => View::File(path),
            Recording::Samples(samples, rate_hz) => View::Samples(samples.as_slice()?, *rate_hz),
            Recording::Spectrogram(array) => {
                View::Spectrogram(arrays::values(array)?, array.shape()[1], array.shape()[0])
            }
        })
    };
    recordings.iter().map(view).collect()
}

impl View<'_> {
    pub fn to_input(&self) -> Input {
        match *self {
            Self::File(path) => path.into(),
            Self::Samples(samples, rate_hz) => Input::samples(samples.to_vec(), rate_hz),
            Self::Spectrogram(values, bands, frames) => {
                Input::Spectrogram(DMatrix::from_column_slice(bands, frames, values))
            }
        }
    }
}

/// Maps recordings in parallel. One error names all that cannot be used.
pub fn map<R: Send>(
    views: &[View],
    ctx: &Context,
    each: impl Fn(&Input) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let visit = |view: &View| ctx.check_cancelled().and_then(|()| each(&view.to_input()));
    let (mut results, mut faults) = (Vec::new(), Vec::new());
    for (index, result) in views.par_iter().map(visit).collect::<Vec<_>>().into_iter().enumerate() {
        match result {
            Ok(result) => results.push(result),
            Err(fault @ (Error::Cancelled | Error::Setting { .. })) => return Err(fault),
            Err(fault) => faults.push(fault.in_file(format!("clip {index}"))),
        }
    }
    Error::all(faults).map(|()| results)
}

/// `sonodict._recordings.Reading`.
#[derive(FromPyObject)]
pub struct Options {
    channel: Option<usize>,
    frame_seconds: Option<f64>,
    cache: bool,
}

impl Options {
    pub fn reading(&self) -> Reading {
        let cache = self.cache.then(Cache::from_environment).flatten();
        Reading::default().channel(self.channel).frame_seconds(self.frame_seconds).cache(cache)
    }
}

#[pyfunction]
pub fn spectrograms<'py>(
    py: Python<'py>,
    recipe: &str,
    recordings: Vec<Recording<'py>>,
    options: Options,
) -> PyResult<Bound<'py, PyAny>> {
    let front_end = recipes::parse(recipe)?.front_end().map_err(exception)?;
    let views = views(&recordings)?;
    let clips = run(py, 0, |ctx| {
        let (reader, mut all) = (Reader::new(front_end, options.reading())?, None);
        for (clip, view) in map(&views, ctx, |input| reader.spectrogram(input, ctx))?.into_iter().zip(&views)
        {
            arrays::append(&mut all, clip).map_err(|error| match view {
                View::File(path) => error.in_file(path),
                _ => error,
            })?;
        }
        all.ok_or_else(arrays::no_clips)
    })?;
    arrays::give(py, clips)
}
