//! Logistic regression on features that move between iterations.

use super::fit::Logistic;
use super::model::LogisticModel;
use super::problem::{Coordinates, Problem};
use crate::columns::ColumnTargets;
use crate::lbfgs::Lbfgs;
use crate::tiles::ABSENT;
use crate::weighted::positively_weighted;
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{Real, Restore, Result, Save, Settings, Source};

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

    /// Takes up to `iterations` on `data`, with its [sample weights](crate::FitWeighted) if there are any, and returns
    /// the objective after them. A class that the first model lacked stays at probability 0 until it is seen.
    pub fn step(&mut self, data: &dyn Source<T>, weights: Option<&[f64]>, iterations: usize) -> Result<f64> {
        let (data, weights) = positively_weighted(data, weights)?;
        let data: &dyn Source<T> = &data;
        let (targets, clips) = (data.require_targets()?, data.read_all()?);
        self.model.check_shape(targets.classes(), clips.rows())?;
        let targets = ColumnTargets::new(&clips, targets, &weights, self.settings.class_weights);
        let coordinates = Coordinates::plain(clips.rows());
        let problem = Problem::new(self.settings.c, clips.as_slice(), &targets, &coordinates);
        self.solver.objective_changed();
        for _ in 0..iterations {
            if self.solver.step(&problem).is_none() {
                break;
            }
        }
        let known = targets.present().into_iter().zip(&self.model.intercepts);
        let known: Vec<_> = known.map(|(now, before)| now || before.as_f64() > ABSENT / 2.0).collect();
        self.model = coordinates.model(self.solver.point(), &known);
        Ok(self.solver.value(&problem))
    }
}

impl<T: Real> Save for LogisticStepper<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND).with("settings", &self.settings);
        Ok(state.with_part(self.model.save()?).with_part(self.solver.save()?))
    }
}

impl<T: Real> Restore for LogisticStepper<T> {
    const KIND: &'static str = "logistic-stepper";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let fresh = Self::new(state.get("settings")?, LogisticModel::restore(state.part(0)?)?)?;
        let solver = Lbfgs::restore(state.part(1)?)?;
        state.check_shapes(solver.point().len() == fresh.solver.point().len())?;
        Ok(Self { solver, ..fresh })
    }
}

sonodict_core::serialized_as_state!(LogisticStepper<T>);
