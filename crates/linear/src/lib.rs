//! Classifiers of feature vectors ([`Logistic`], [`Svm`], [`Discriminant`] and [`GaussianMixtures`]) and what goes
//! with them: an L-BFGS that can be stepped, the standardiser, and scores. A vector is a column.
//!
//! ```
//! use sonodict_linear::{Classifier, Context, DMatrix, Fit, Labelled, Logistic};
//!
//! let vectors = DMatrix::from_row_slice(1, 4, &[-2.0f32, -1.0, 1.0, 2.0]);
//! let model = Logistic::default().fit(&Labelled::from_columns(&vectors, &[0, 0, 1, 1])?, &Context::default())?.model;
//! assert_eq!(model.predict(vectors.as_view())?, [0, 0, 1, 1]);
//! # Ok::<(), sonodict_linear::Error>(())
//! ```
//!
//! [`FitWeighted`] adds sample weights, and [`WarmStart`] goes on from a fitted model.
//!
//! | Feature | Adds |
//! |---|---|
//! | `threads` (default) | Work on the current rayon pool. Results are the same without it. |
//! | `serde` (default) | Serde for settings, scores and fitted models. |
//! | `format` | The bytes of a model file. It needs a C compiler. |
//! | `ndarray` | Arrays of ndarray as input, without a copy. |
#![forbid(unsafe_code)]

mod axes;
mod columns;
mod discriminant;
#[cfg(test)]
mod fixtures;
mod gram;
mod lbfgs;
mod logistic;
mod mixtures;
mod moments;
mod scores;
mod standardize;
mod svm;
mod tiles;
mod weighted;

pub use columns::column_labels;
pub use discriminant::Discriminant;
pub use gram::gram;
pub use lbfgs::{Lbfgs, Objective};
pub use logistic::{Logistic, LogisticModel, LogisticStepper};
pub use mixtures::{GaussianMixtures, GaussianMixturesModel};
pub use moments::Moments;
pub use scores::ranking::RankingScores;
pub use scores::{ClassEvent, DetectionScores, EventScores, Timelines, Tolerances};
pub use scores::{ClassScores, PairedTest, Scores, calibration_error};
#[cfg(feature = "format")]
pub use sonodict_core::format;
pub use sonodict_core::prelude::*;
pub use standardize::{Standardize, StandardizeModel, StandardizeTrainer};
pub use svm::{Svm, SvmModel};
pub use weighted::{FitWeighted, WarmStart, positively_weighted};
