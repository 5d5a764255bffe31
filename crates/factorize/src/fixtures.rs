//! Data and plain oracles for the tests of several learners.

use crate::layout::panel::{Panel, WIDTH};
pub(crate) use sonodict_core::fixtures::*;
use sonodict_core::{Context, DMatrix, Factorize, Factors, Real, Stage, serde_json};
pub(crate) use sonodict_kernels::for_each_instruction_set;

/// Factorises with the default context.
pub(crate) trait Factorizer<T: Real>: Factorize<T> {
    fn factors(&self, data: DMatrix<T>) -> Factors<Self::Model, T> {
        self.factorize(data, &Context::default()).unwrap()
    }

    fn complaint(&self, data: DMatrix<T>) -> String {
        self.factorize(data, &Context::default()).err().expect("the data is refused").to_string()
    }
}

impl<T: Real, F: Factorize<T>> Factorizer<T> for F {}

/// Values that stay clear of zero.
pub(crate) fn positive<T: Real>(rows: usize, columns: usize, seed: u64) -> DMatrix<T> {
    uniform::<f64>(rows, columns, seed).map(|value| T::of(0.05 + value))
}

pub(crate) fn gaussian(rows: usize, columns: usize) -> DMatrix<f64> {
    normal(rows, columns, (rows * columns) as u64)
}

/// The divergence by its definition.
pub(crate) fn divergence(beta: f64, data: &DMatrix<f64>, fit: &DMatrix<f64>) -> f64 {
    let one = |v: f64, y: f64| match beta {
        0.0 => v / y - (v / y).ln() - 1.0,
        1.0 => v * (v / y).ln() - v + y,
        _ => {
            (v.powf(beta) + (beta - 1.0) * y.powf(beta) - beta * v * y.powf(beta - 1.0))
                / (beta * (beta - 1.0))
        }
    };
    data.zip_map(fit, one).sum()
}

pub(crate) fn joined(panels: &[Panel<f64>], columns: usize) -> DMatrix<f64> {
    DMatrix::from_fn(panels[0].len(), columns, |row, column| panels[column / WIDTH][row][column % WIDTH])
}

/// An array that scikit-learn made or was given.
pub(crate) fn fixture(name: &str, rows: usize) -> DMatrix<f64> {
    let arrays: serde_json::Value = serde_json::from_str(include_str!("../tests/fixtures/pca.json")).unwrap();
    let values: Vec<f64> = serde_json::from_value(arrays[name].clone()).unwrap();
    DMatrix::from_vec(rows, values.len() / rows, values)
}

/// The largest difference between the fixture `name` and what `learner` gives, with rows up to sign.
pub(crate) fn distance_to_fixture<T: Real>(learner: &impl Factorize<T>, name: &str) -> f64 {
    let model = learner.factorize(fixture("seen", 6).map(T::of), &Context::default()).unwrap().model;
    let found = model.transform_matrix(fixture("unseen", 6).map(T::of).as_view()).unwrap().map(T::as_f64);
    let expected = fixture(name, 4);
    let row_distance =
        |row| (found.row(row) - expected.row(row)).amax().min((found.row(row) + expected.row(row)).amax());
    (0..4).map(row_distance).fold(0.0, f64::max)
}
