//! Logistic regression on features that move between iterations.

use super::problem::{Coordinates, Problem, check_vectors};
use super::{Logistic, LogisticModel};
use crate::Lbfgs;
use crate::tiles::ABSENT;
use sonodict_core::{DMatrix, Real, Restore, Result, Save, Settings, State, Targets};

/// Takes single L-BFGS iterations from a fitted model, and keeps the curvature from one set of features
/// to the next, as task-driven dictionary learning needs. The features should be standardised.
#[derive(Clone, Debug)]
pub struct LogisticStepper<T = f32> {
    settings: Logistic,
    model: LogisticModel<T>,
    solver: Lbfgs<T>,
}

impl<T: Real> LogisticStepper<T> {
    /// Starts at `model`.
    pub fn new(settings: Logistic, model: LogisticModel<T>) -> Result<Self> {
        settings.check()?;
        let solver = Lbfgs::new(Coordinates::plain(model.weights.ncols()).point(&model));
        Ok(Self { settings, model, solver })
    }

    /// The model so far.
    pub fn model(&self) -> &LogisticModel<T> {
        &self.model
    }

    /// Takes up to `iterations` on features x vectors, with a target for each vector, and returns the
    /// objective after them. A class that the first model lacked stays at probability 0 until it is seen.
    pub fn step(&mut self, vectors: &DMatrix<T>, targets: &Targets, iterations: usize) -> Result<f64> {
        check_vectors(vectors, targets)?;
        self.model.check_shape(targets.classes(), vectors.nrows())?;
        let coordinates = Coordinates::plain(vectors.nrows());
        let problem = Problem::new(&self.settings, vectors.as_slice(), targets, &coordinates);
        self.solver.objective_changed();
        for _ in 0..iterations {
            if self.solver.step(&problem).is_none() {
                break;
            }
        }
        let known = problem.classes.present().into_iter().zip(&self.model.intercepts);
        let known: Vec<_> = known.map(|(now, before)| now || before.as_f64() > ABSENT / 2.0).collect();
        self.model = coordinates.model(self.solver.point(), &known);
        Ok(self.solver.value(&problem))
    }
}

impl<T: Real> Save for LogisticStepper<T> {
    fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND).with("settings", &self.settings);
        Ok(state.with_part(self.model.save()?).with_part(self.solver.save()?))
    }
}

impl<T: Real> Restore for LogisticStepper<T> {
    const KIND: &'static str = "logistic-stepper";

    fn restore(state: &State) -> Result<Self> {
        let fresh = Self::new(state.get("settings")?, LogisticModel::restore(state.part(0)?)?)?;
        let solver = Lbfgs::restore(state.part(1)?)?;
        state.check_shapes(solver.point().len() == fresh.solver.point().len())?;
        Ok(Self { solver, ..fresh })
    }
}
