//! The classifiers of sonodict and what goes with them: an L-BFGS that can be stepped, the
//! standardiser, and scores.
#![forbid(unsafe_code)]

mod columns;
mod lbfgs;
mod logistic;
mod scores;
mod softmax;
mod standardize;

pub use lbfgs::{Lbfgs, Objective};
#[doc(hidden)]
pub use logistic::LogisticStepper;
pub use logistic::{Logistic, LogisticModel};
pub use scores::{ClassScores, PairedTest, Scores, calibration_error};
pub use standardize::{Standardize, StandardizeModel, StandardizeTrainer};

#[doc(hidden)]
pub use columns::column_labels;
#[doc(hidden)]
pub use softmax::softmax_columns;
