//! Clips in NumPy's memory. A C-ordered array of frames x rows is our column-major rows x frames.

use crate::errors::{exception, json};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sonodict::{Axes, Clips, DMatrix, Error, Real, Result, Source};
use std::borrow::Cow;

/// A precision that both sonodict and NumPy have.
pub trait Scalar: Real + numpy::Element {}
impl<T: Real + numpy::Element> Scalar for T {}

/// `sonodict._clips.Clips`: blocks that each hold whole clips, of which `order` may pick some.
#[derive(FromPyObject)]
pub struct Arrays<'py> {
    blocks: Vec<Bound<'py, PyAny>>,
    lengths: PyReadonlyArray1<'py, usize>,
    axes: String,
    order: Option<PyReadonlyArray1<'py, usize>>,
}

impl Arrays<'_> {
    pub fn are_double(&self) -> bool {
        self.blocks.first().is_some_and(|block| block.is_instance_of::<PyArray2<f64>>())
    }

    /// Lends the clips to `visit` as a source, which copies only what is read.
    pub fn lend<T: Scalar, R>(&self, visit: impl FnOnce(&dyn Source<T>) -> PyResult<R>) -> PyResult<R> {
        let blocks = self.blocks.iter().map(|block| block.extract::<PyReadonlyArray2<T>>());
        let blocks = blocks.collect::<PyResult<Vec<_>>>()?;
        let rows = blocks.first().map_or(0, |block| block.shape()[1]);
        let misfit = || PyValueError::new_err("the clips' lengths do not fit their arrays");
        let (mut clips, mut lengths) = (Vec::new(), self.lengths.as_slice()?.iter());
        for block in &blocks {
            if block.shape()[1] != rows {
                let problem = format!("a clip has {} rows where the first has {rows}", block.shape()[1]);
                return Err(PyValueError::new_err(problem + "; give each as bands x frames"));
            }
            let mut rest = values(block)?;
            while !rest.is_empty() {
                let count = lengths.next().ok_or_else(misfit)?.saturating_mul(rows);
                clips.push(rest.split_off(..count).ok_or_else(misfit)?);
            }
        }
        if let Some(order) = &self.order {
            let picked = order.as_slice()?.iter().map(|&index| clips.get(index).copied());
            clips = picked.collect::<Option<_>>().ok_or_else(misfit)?;
        }
        visit(&Borrowed { clips, rows, axes: json(serde_json::from_str(&self.axes))? })
    }

    pub fn to_clips(&self) -> PyResult<Clips> {
        self.lend(|source| source.read_all().map(Cow::into_owned).map_err(exception))
    }
}

/// The values of a C-ordered array.
pub fn values<'a, T: Scalar>(array: &'a PyReadonlyArray2<T>) -> PyResult<&'a [T]> {
    if !array.is_c_contiguous() {
        return Err(PyValueError::new_err("the array is not C-contiguous"));
    }
    Ok(array.as_slice()?)
}

struct Borrowed<'a, T> {
    clips: Vec<&'a [T]>,
    rows: usize,
    axes: Axes,
}

impl<T: Real> Source<T> for Borrowed<'_, T> {
    fn len(&self) -> usize {
        self.clips.len()
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        let clips: Option<Vec<_>> = indices.iter().map(|&index| self.clips.get(index).copied()).collect();
        let clips = clips.ok_or_else(|| Error::data("there is no such clip", "count clips from 0"))?;
        let (values, rows) = (clips.concat(), self.rows.max(1));
        let matrix = DMatrix::from_vec(rows, values.len() / rows, values);
        Clips::new(matrix, clips.iter().map(|clip| clip.len() / rows), self.axes.clone()).map(Cow::Owned)
    }
}

/// Hands `matrix` to NumPy with no copy, so that it arrives transposed: columns x rows.
pub fn transposed<T: Scalar>(py: Python<'_>, matrix: DMatrix<T>) -> PyResult<Bound<'_, PyAny>> {
    let (rows, columns) = matrix.shape();
    Ok(PyArray1::from_vec(py, matrix.data.into()).reshape([columns, rows])?.into_any())
}

/// Hands `clips` over as a `sonodict._clips.Clips` of one block.
pub fn give<T: Scalar>(py: Python<'_>, clips: Clips<T>) -> PyResult<Bound<'_, PyAny>> {
    let lengths = PyArray1::from_vec(py, clips.lengths().collect());
    let axes = json(serde_json::to_string(clips.axes()))?;
    let blocks = vec![transposed(py, clips.into_matrix())?];
    py.import("sonodict._clips")?.call_method1("Clips", (blocks, lengths, axes))
}

/// Adds `more` to the clips so far, if there are any.
pub fn append<T: Real>(all: &mut Option<Clips<T>>, more: Clips<T>) -> Result<()> {
    match all {
        Some(all) => all.append(&more)?,
        None => *all = Some(more),
    }
    Ok(())
}

pub fn no_clips() -> Error {
    Error::data("there are no clips", "give at least one")
}
