//! The vocabulary of sonodict: [`Clips`], the traits that pipeline pieces implement, [`Context`],
//! [`Error`] and saved [`State`].
//!
//! Settings implement [`Fit`], which turns a [`Source`] of clips into a fitted value. A fitted value
//! is a [`Stage`] (clips to clips), a [`Featurizer`] (a vector for each clip) or a [`Classifier`]
//! (vectors to probabilities). [`conformance`] checks any of them.

mod clips;
pub mod conformance;
mod context;
mod error;
mod factors;
pub mod limits;
mod parameters;
mod pooling;
mod real;
mod registry;
mod source;
mod splits;
mod state;
mod trainer;
mod traits;

// Shared by the sonodict crates, and outside the compatibility promise.
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod fixtures;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod kernels;
#[doc(hidden)]
pub mod labels;
#[doc(hidden)]
pub mod random;
#[doc(hidden)]
pub use serde_json;

pub use clips::{Axes, Clips};
pub use context::{Checkpoints, Context, Observer};
pub use error::{Error, Result};
pub use factors::{Factorize, Factors};
pub use nalgebra::{self, DMatrix, DMatrixView};
pub use parameters::Settings;
pub use pooling::{Pool, Pooling};
pub use real::{Real, is_single, same_type};
pub use registry::{Piece, Registry};
pub use source::{Labelled, Source, Subset, Targets};
pub use splits::Split;
pub use state::{Restore, Save, State, Tensor, Values};
pub use trainer::{Statistics, Trainer, train};
pub use traits::{Classifier, Featurizer, Fit, Fitted, Stage, Trace};
