//! Fitting any recipe's steps on arrays, and applying the result.

use crate::arrays::{self, Arrays, Scalar};
use crate::errors::{exception, json};
use crate::recipes;
use crate::run::run;
use pyo3::prelude::*;
use sonodict::io::model::{from_bytes, to_bytes};
use sonodict::{Clips, Context, Fit, Piece, Real, Recipe, Result, Save, Source, Stage, State, Targets};
use std::borrow::Cow;
use std::sync::OnceLock;

/// A saved state, which becomes a piece in each precision when that is first needed.
#[pyclass(frozen, module = "sonodict._native")]
pub struct Fitted {
    pub state: State,
    single: OnceLock<Piece<f32>>,
    double: OnceLock<Piece<f64>>,
}

impl From<State> for Fitted {
    fn from(state: State) -> Self {
        Self { state, single: OnceLock::new(), double: OnceLock::new() }
    }
}

/// What differs between the precisions.
trait Precision: Scalar {
    fn slot(fitted: &Fitted) -> &OnceLock<Piece<Self>>;
}

impl Precision for f32 {
    fn slot(fitted: &Fitted) -> &OnceLock<Piece> {
        &fitted.single
    }
}

impl Precision for f64 {
    fn slot(fitted: &Fitted) -> &OnceLock<Piece<f64>> {
        &fitted.double
    }
}

impl Fitted {
    fn piece<T: Precision>(&self) -> Result<&Piece<T>> {
        if let Some(piece) = T::slot(self).get() {
            return Ok(piece);
        }
        let piece = sonodict::registry::<T>().restore(&self.state)?;
        Ok(T::slot(self).get_or_init(|| piece))
    }

    /// Works in batches, so that the input is never copied whole and Ctrl-C is answered between them.
    fn apply<'py, T: Precision>(&self, py: Python<'py>, clips: &Arrays) -> PyResult<Bound<'py, PyAny>> {
        let output = clips.lend::<T, _>(|source| {
            run(py, 0, |ctx| {
                let (piece, mut all) = (self.piece::<T>()?, None);
                source.for_each_batch(|_, batch| {
                    arrays::append(&mut all, piece.transform(batch)?)?;
                    ctx.check_cancelled()
                })?;
                all.ok_or_else(arrays::no_clips)
            })
        })?;
        arrays::give(py, output)
    }

    fn atoms_in<'py, T: Precision>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let atoms = run(py, 0, |_| Ok(self.piece::<T>()?.as_dictionary().map(|own| own.atoms())))?;
        atoms.map(|atoms| arrays::transposed(py, atoms)).transpose()
    }
}

#[pymethods]
impl Fitted {
    #[new]
    fn new(saved: &[u8]) -> PyResult<Self> {
        let mut state = from_bytes(saved).map_err(exception)?;
        sonodict::legacy::upgrade_state(&mut state);
        Ok(state.into())
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((to_bytes(&self.state).map_err(exception)?,))
    }

    fn settings(&self) -> PyResult<String> {
        json(serde_json::to_string(&self.state.settings))
    }

    fn part(&self, index: usize) -> PyResult<Self> {
        Ok(self.state.part(index).map_err(exception)?.clone().into())
    }

    fn tensor<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        arrays::transposed(py, self.state.matrix::<f64>(name).map_err(exception)?)
    }

    fn atoms<'py>(&self, py: Python<'py>, double: bool) -> PyResult<Option<Bound<'py, PyAny>>> {
        if double { self.atoms_in::<f64>(py) } else { self.atoms_in::<f32>(py) }
    }

    fn transform<'py>(&self, py: Python<'py>, clips: Arrays<'py>) -> PyResult<Bound<'py, PyAny>> {
        if clips.are_double() { self.apply::<f64>(py, &clips) } else { self.apply::<f32>(py, &clips) }
    }
}

/// Each clip's class, each clip's group, and the number of classes.
#[derive(FromPyObject)]
pub struct Labels(Vec<usize>, Vec<usize>, usize);

impl Labels {
    pub fn into_targets(self) -> Result<Targets> {
        Targets::new(self.0, self.2)?.with_groups(self.1)
    }
}

/// Core's `Labelled` owns its source, and ours is borrowed.
struct WithTargets<'a, T>(&'a dyn Source<T>, Option<Targets>);

impl<T: Real> Source<T> for WithTargets<'_, T> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        self.0.read(indices)
    }

    fn targets(&self) -> Option<&Targets> {
        self.1.as_ref()
    }
}

#[pyfunction]
pub fn fit(py: Python, recipe: &str, clips: Arrays, labels: Option<Labels>, seed: u64) -> PyResult<Fitted> {
    fn on<T: Precision>(recipe: &Recipe, data: WithTargets<T>, ctx: &Context) -> Result<Fitted> {
        Ok(recipe.pipeline::<T>()?.fit(&data, ctx)?.model.save()?.into())
    }
    let recipe = recipes::parse(recipe)?;
    let targets = labels.map(Labels::into_targets).transpose().map_err(exception)?;
    if clips.are_double() {
        clips.lend(|source| run(py, seed, |ctx| on::<f64>(&recipe, WithTargets(source, targets), ctx)))
    } else {
        clips.lend(|source| run(py, seed, |ctx| on::<f32>(&recipe, WithTargets(source, targets), ctx)))
    }
}
