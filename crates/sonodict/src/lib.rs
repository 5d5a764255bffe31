//! Learns to tell sounds apart from a few labelled recordings, with a dictionary that you can look at.
//!
//! ```
//! use sonodict::{Context, Recipe, synthetic};
//!
//! // With recordings of your own, this is `Corpus::open("folder")?`.
//! let corpus = synthetic::Sounds::default().clips_per_class(5).corpus(0)?;
//! let (recipe, ctx) = (Recipe::named("sparse-nmf")?.set("atoms", "32")?, Context::default());
//! println!("accuracy {:.2}", recipe.evaluate(&corpus, &ctx)?.accuracy);
//! let model = recipe.train(&corpus, &ctx)?;
//! println!("{}", model.predict(&corpus.inputs()[0], &ctx)?.label);
//! # Ok::<(), sonodict::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | score, train and predict | [`Corpus`], [`Recipe`], [`Model`] |
//! | choose between recipes or settings | [`Standing`], [`Tuning`] |
//! | put your own piece in a pipeline | [`Pipeline`], [`System`], [`Stage`], [`Featurizer`], [`Classifier`] |
//! | use one piece alone | [`tfr`], [`factorize`], [`supervised`], [`linear`], [`io`] |
#![forbid(unsafe_code)]

mod catalog;
mod comparison;
mod corpus;
mod evaluation;
#[cfg(feature = "plot")]
pub mod explain;
mod front_end;
mod input;
mod inspect;
mod model;
mod pipeline;
#[cfg(feature = "plot")]
pub mod plot;
mod reader;
mod recipe;
#[cfg(feature = "plot")]
pub mod report;
mod single;
mod splits;
mod store;
pub mod synthetic;
mod system;
mod tune;

pub use catalog::{Factorization, registry};
pub use comparison::Standing;
pub use corpus::Corpus;
pub use evaluation::{Answer, Evaluation, FoldScores};
pub use front_end::FrontEnd;
pub use input::{Input, Reading};
pub use inspect::Inspection;
pub use model::{Detection, Event, Model, Prediction, Predictor};
pub use pipeline::{Augment, ClassWise, Evidence, FittedPipeline, Fusion, Pipeline, StepTrace};
pub use reader::Reader;
pub use recipe::Recipe;
#[doc(hidden)]
pub use single::registry_f32;
pub use splits::stratified_folds;
pub use system::System;
pub use tune::{Scorer, Trial, Tuned, Tuning};

pub use sonodict_core::{
    Axes, Checkpoints, Classifier, Clips, Context, DMatrix, DMatrixView, Error, Featurizer, Fit, Fitted,
    Labelled, Observer, Piece, Pool, Pooling, Real, Registry, Restore, Result, Save, Source, Stage, State,
    Statistics, Subset, Targets, Trace, Trainer, conformance, limits, nalgebra, train,
};
pub use sonodict_factorize as factorize;
pub use sonodict_factorize::Factorize;
pub use sonodict_io as io;
pub use sonodict_linear as linear;
pub use sonodict_supervised as supervised;
pub use sonodict_tfr as tfr;
