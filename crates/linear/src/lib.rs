//! The classifiers of sonodict ([`Logistic`], [`Svm`] and [`GaussianMixtures`]) and what goes with them:
//! an L-BFGS that can be stepped, the standardiser, and scores.
#![forbid(unsafe_code)]

mod axes;
mod columns;
mod discriminant;
#[cfg(test)]
mod fixtures;
mod lbfgs;
mod logistic;
mod mixtures;
mod scores;
mod standardize;
mod svm;
mod tiles;

pub use discriminant::Discriminant;
pub use lbfgs::{Lbfgs, Objective};
pub use logistic::{Logistic, LogisticModel};
pub use mixtures::{GaussianMixtures, GaussianMixturesModel};
pub use scores::{ClassEvent, DetectionScores, EventScores, Timelines, Tolerances};
pub use scores::{ClassScores, PairedTest, Scores, calibration_error};
pub use sonodict_core::prelude::*;
pub use standardize::{Standardize, StandardizeModel, StandardizeTrainer};
pub use svm::{Svm, SvmModel};

// For the other sonodict crates, and outside the compatibility promise.
#[doc(hidden)]
pub use {columns::column_labels, discriminant::cholesky::Cholesky, logistic::LogisticStepper};
