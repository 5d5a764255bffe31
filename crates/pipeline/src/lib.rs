//! A [`Pipeline`] of steps from spectrograms to probabilities: its fitting, folds, calibration, augmentation
//! and evidence, and the [`Catalog`] of the kinds of step that recipes can name. It knows no learner, and
//! works with any that implement the traits of `sonodict-core`.
#![forbid(unsafe_code)]

mod augment;
mod calibrate;
mod catalog;
mod class_wise;
mod evidence;
mod fitted;
mod flow;
mod one_class;
mod run;
mod saved;
mod steps;
mod store;
#[cfg(test)]
mod tests;

pub use augment::Augment;
pub use catalog::{Catalog, Factorization, Register};
pub use class_wise::ClassWise;
pub use evidence::Evidence;
pub use fitted::{FittedPipeline, Fusion, StepTrace};
pub use folds::stratified_folds;
pub use one_class::OneClass;
pub use steps::Pipeline;

// For the other sonodict crates, and outside the compatibility promise.
#[doc(hidden)]
pub mod attribution;
#[doc(hidden)]
pub mod conditions;
#[doc(hidden)]
pub mod folds;
#[doc(hidden)]
pub mod safeguards;
#[doc(hidden)]
pub mod table;
#[doc(hidden)]
pub use {catalog::Kind, fitted::most_probable, flow::Memo, run::Session, store::Store};
