//! NMF on one matrix with weights or earlier factors, which are data and so have no place in a recipe.

use crate::arrays::{self, Scalar};
use crate::errors::{exception, json};
use crate::fitted::Fitted;
use crate::run::run;
use numpy::{PyArray2, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use sonodict::factorize::{Given, Nmf, NmfModel};
use sonodict::{DMatrixView, Restore, Save};

type Array<'py> = Bound<'py, PyAny>;

/// `sonodict._matrices.Weighted`: C-ordered arrays of one precision, which are our matrices transposed.
#[derive(FromPyObject)]
pub struct Weighted<'py> {
    values: Array<'py>,
    weights: Option<Array<'py>>,
    components: Option<Array<'py>>,
    activations: Option<Array<'py>>,
}

/// Calls `$function` in the precision of `$matrix`.
macro_rules! in_precision {
    ($matrix:ident, $function:ident($($argument:expr),*)) => {
        match $matrix.values.is_instance_of::<PyArray2<f64>>() {
            true => $function::<f64>($($argument),*),
            false => $function::<f32>($($argument),*),
        }
    };
}

impl Weighted<'_> {
    /// Lends the values, the weights, and all that is given, with no copy.
    fn lend<T: Scalar, R>(
        &self,
        visit: impl FnOnce(DMatrixView<T>, Option<DMatrixView<T>>, Given<T>) -> PyResult<R>,
    ) -> PyResult<R> {
        fn view<'a, T: Scalar>(array: &'a PyReadonlyArray2<T>) -> PyResult<DMatrixView<'a, T>> {
            Ok(DMatrixView::from_slice(arrays::values(array)?, array.shape()[1], array.shape()[0]))
        }
        let [weights, components, activations] = [&self.weights, &self.components, &self.activations]
            .map(|array| array.as_ref().map(|array| array.extract::<PyReadonlyArray2<T>>()).transpose());
        let (values, weights, components, activations) =
            (self.values.extract()?, weights?, components?, activations?);
        let weights = weights.as_ref().map(view).transpose()?;
        let given = weights.into_iter().fold(Given::default(), Given::weights);
        let given = components.as_ref().map(view).transpose()?.into_iter().fold(given, Given::dictionary);
        let given = activations.as_ref().map(view).transpose()?.into_iter().fold(given, Given::activations);
        visit(view(&values)?, weights, given)
    }
}

/// The model, the activations that training ended with, and the trace as JSON.
#[pyfunction]
pub fn factorize_with<'py>(
    settings: &str,
    matrix: Weighted<'py>,
    seed: u64,
) -> PyResult<(Fitted, Array<'py>, String)> {
    fn on<'py, T: Scalar>(
        nmf: &Nmf,
        matrix: &Weighted<'py>,
        seed: u64,
    ) -> PyResult<(Fitted, Array<'py>, String)> {
        let py = matrix.values.py();
        let factors = matrix
            .lend::<T, _>(|values, _, given| run(py, seed, |ctx| nmf.factorize_with(values, &given, ctx)))?;
        let (model, trace) =
            (factors.model.save().map_err(exception)?, json(serde_json::to_string(&factors.trace))?);
        Ok((model.into(), arrays::transposed(py, factors.activations)?, trace))
    }
    in_precision!(matrix, on(&json(serde_json::from_str(settings))?, &matrix, seed))
}

/// The choice, and each candidate's error.
#[pyfunction]
pub fn choose_atoms(
    settings: &str,
    matrix: Weighted,
    candidates: Vec<usize>,
    seed: u64,
) -> PyResult<(usize, Vec<(usize, f64)>)> {
    fn on<T: Scalar>(
        nmf: &Nmf,
        matrix: &Weighted,
        candidates: Vec<usize>,
        seed: u64,
    ) -> PyResult<(usize, Vec<(usize, f64)>)> {
        let py = matrix.values.py();
        let choice = matrix.lend::<T, _>(|values, _, given| {
            run(py, seed, |ctx| nmf.choose_atoms(values, &given, candidates, ctx))
        })?;
        Ok((choice.atoms, choice.errors))
    }
    in_precision!(matrix, on(&json(serde_json::from_str(settings))?, &matrix, candidates, seed))
}

#[pyfunction]
pub fn transform_weighted<'py>(model: &Fitted, matrix: Weighted<'py>) -> PyResult<Array<'py>> {
    fn on<'py, T: Scalar>(model: &Fitted, matrix: &Weighted<'py>) -> PyResult<Array<'py>> {
        let (py, model) = (matrix.values.py(), NmfModel::<T>::restore(&model.state).map_err(exception)?);
        let activations = matrix.lend::<T, _>(|values, weights, _| {
            let weights =
                weights.ok_or_else(|| pyo3::exceptions::PyValueError::new_err("there are no weights"))?;
            run(py, 0, |_| model.transform_weighted(values, weights))
        })?;
        arrays::transposed(py, activations)
    }
    in_precision!(matrix, on(model, &matrix))
}
