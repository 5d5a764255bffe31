//! A [`Pipeline`] of steps from spectrograms to probabilities: its fitting, folds, calibration, augmentation,
//! [safeguards] and [evidence](attribution), and the [`Catalog`] of the kinds of step that recipes can name. It knows
//! no learner, and works with any that implement the traits of `sonodict-core`.
#![forbid(unsafe_code)]

pub mod attribution;
mod augment;
mod calibrate;
mod catalog;
mod chain;
mod class_wise;
pub mod conditions;
mod excerpts;
mod fit;
mod fit_safeguards;
mod fitted;
mod fitter;
mod flow;
pub mod folds;
mod one_class;
pub mod safeguards;
mod steps;
mod store;
pub mod table;
#[cfg(test)]
mod tests;
mod training;

pub use augment::Augment;
pub use catalog::{Catalog, Kind, Register};
pub use chain::Fusion;
pub use class_wise::ClassWise;
pub use excerpts::MOST_TRAINING_FRAMES;
pub use fitted::{FittedPipeline, StepTrace};
pub use fitter::{Fitter, SplitFit, SplitFitter};
pub use folds::stratified_folds;
pub use one_class::OneClass;
pub use safeguards::Safeguard;
pub use safeguards::head::Classification;
pub use steps::Pipeline;
pub use store::Store;
