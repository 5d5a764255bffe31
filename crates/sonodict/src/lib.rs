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
//! | find events and give tags, from marks or tags | [`EventCorpus`], [`Detector`], [`Scan`] |
//! | find sounds from a few examples, or from none | [`Examples`], [`Search`], [`Discovery`] |
//! | say where and when they are, count and review them | [`survey`] |
//! | see and hear why a label was given | [`Model::explain`], [`Explanation`], [`Separation`] |
//! | choose between recipes or settings | [`Standing`], [`Tuning`] |
//! | put your own piece in a recipe or a pipeline | [`catalog`], [`Pipeline`], [`System`], [`Stage`], [`Featurizer`], [`Classifier`] |
//! | use one piece alone | [`tfr`], [`factorize`], [`supervised`], [`linear`], [`io`] |
#![forbid(unsafe_code)]

mod data;
mod detection;
mod experiment;
mod recipe;
#[cfg(feature = "plot")]
pub mod report;
#[cfg(feature = "audio")]
pub mod survey;

pub use data::events::EventCorpus;
pub use data::inspect::annotations::{AnnotationInspection, MarkedClass};
pub use data::marks::{Mark, Presence};
pub use data::{corpus::Corpus, inspect::Inspection, synthetic};
pub use detection::detector::evaluation::{EventEvaluation, EventFold};
pub use detection::detector::{Detector, tags::TagEvaluation};
pub use detection::discovery::{Discovery, Groups};
pub use detection::search::ranking::{Hit, Ranking};
pub use detection::search::{PreparedSearch, Search, examples::Examples};
pub use experiment::anomalies::{AnomalyEvaluation, NoveltyAnswer};
pub use experiment::evaluation::{Answer, Evaluation, FoldScores};
pub use experiment::scan::Scan;
pub use experiment::{comparison::Standing, stress::StressScore, system::System};
pub use recipe::tune::{Scorer, Trial, Tuned, Tuning};
pub use recipe::{Recipe, catalog::catalog, separate::Separation};

pub use sonodict_core::prelude::*;
pub use sonodict_core::{
    Piece, Random, Registry, Split, check, conformance, limits, parameters, saved_as_settings,
};
pub use sonodict_factorize as factorize;
pub use sonodict_io as io;
pub use sonodict_linear as linear;
pub use sonodict_model::{
    Detection, Event, Explanation, FrontEnd, Input, InputSpec, Model, Neighbour, Prediction, Predictor,
    Reader, Reading, TAG_SEPARATOR, TrainingData, legacy, registry, scorer, short_names,
};
pub use sonodict_pipeline::{
    Augment, Catalog, ClassWise, Classification, FittedPipeline, Fitter, Fusion, OneClass, Pipeline,
    Register, Safeguard, SplitFit, SplitFitter, StepTrace, stratified_folds,
};
#[cfg(feature = "plot")]
pub use sonodict_report::{explain, plot};
pub use sonodict_supervised as supervised;
pub use sonodict_tfr as tfr;
