//! The constant-Q transform of samples in memory.

use crate::arrays::{self, Scalar};
use crate::errors::{exception, json};
use crate::run::run;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use sonodict::tfr::{self, Plan};
use std::sync::OnceLock;

/// Settings and a rate, with a plan in each precision once that is needed.
#[pyclass(frozen, module = "sonodict._native")]
pub struct Cqt {
    settings: tfr::Cqt,
    rate_hz: u32,
    single: OnceLock<Plan<f32>>,
    double: OnceLock<Plan<f64>>,
}

impl Cqt {
    fn apply<'py, T: Scalar>(
        &self,
        slot: &OnceLock<Plan<T>>,
        samples: PyReadonlyArray1<'py, T>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, samples) = (samples.py(), samples.as_slice()?);
        let frames = run(py, 0, |_| match slot.get() {
            Some(plan) => plan.transform(samples),
            None => {
                self.settings.plan(self.rate_hz).and_then(|plan| slot.get_or_init(|| plan).transform(samples))
            }
        })?;
        arrays::transposed(py, frames)
    }
}

#[pymethods]
impl Cqt {
    #[new]
    fn new(settings: &str, rate_hz: u32) -> PyResult<Self> {
        let settings = json(serde_json::from_str(settings))?;
        Ok(Self { settings, rate_hz, single: OnceLock::new(), double: OnceLock::new() })
    }

    fn frequencies_hz(&self) -> PyResult<Vec<f64>> {
        Ok(self.settings.axes().map_err(exception)?.frequencies_hz.unwrap_or_default())
    }

    fn transform<'py>(&self, samples: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        match samples.extract() {
            Ok(samples) => self.apply(&self.single, samples),
            Err(_) => self.apply(&self.double, samples.extract()?),
        }
    }
}
