//! The vocabulary of sonodict: [`Clips`], the traits that a step implements, [`Context`] and [`Error`].
//!
//! Settings implement [`Fit`], which turns a [`Source`] of clips into a fitted value. A fitted value
//! is a [`Stage`] (clips to clips), a [`Featurizer`] (a vector for each clip) or a [`Classifier`]
//! (vectors to probabilities), and a [`Dictionary`] if it has atoms.
//!
//! | Feature | Adds |
//! |---|---|
//! | `threads` | Work on the current rayon pool. Results are the same without it. |
//! | `serde` | Serde for settings; a fitted value's `State`, the `Registry`, checkpoints and the `conformance` suite. |
//! | `format` | The bytes of a model file, with a checksum. It needs a C compiler, for BLAKE3. |
//! | `linalg` | Pooling by covariance, with faer. |
//! | `ndarray` | Arrays of ndarray as a [`CowMatrix`]. This one is off by default. |

pub mod check;
mod clips;
#[cfg(feature = "serde")]
pub mod conformance;
mod context;
mod dictionary;
mod error;
mod factors;
mod fit;
#[cfg(feature = "serde")]
pub mod fixtures;
#[cfg(feature = "format")]
pub mod format;
pub mod labels;
pub mod limits;
mod parameters;
mod piece;
mod pooled;
mod pooling;
#[cfg(feature = "serde")]
mod registry;
mod roles;
mod save;
mod source;
mod span;
mod splits;
#[cfg(feature = "serde")]
mod state;
mod statistics;
mod stopping;
mod storage;
mod targets;
mod train;
mod trainer;
mod view;

/// Seeded randomness, whose streams are the same on every platform.
pub mod random {
    pub use sonodict_kernels::Random;
}

/// What the signatures of every sonodict crate use. Each of them re-exports all of it.
pub mod prelude {
    pub use crate::clips::{Axes, Clips};
    pub use crate::context::{Context, Observer};
    pub use crate::dictionary::Dictionary;
    pub use crate::error::{Error, Result};
    pub use crate::factors::{Factorize, Factors, FromAtoms};
    pub use crate::fit::{Fit, Fitted, Trace};
    pub use crate::parameters::Settings;
    pub use crate::pooled::{Pooled, PoolsByMean};
    pub use crate::pooling::{Pool, Pooling};
    pub use crate::roles::{Classifier, Featurizer, Stage};
    pub use crate::save::{Restore, Save};
    pub use crate::source::{Labelled, Source, Subset};
    pub use crate::span::Span;
    pub use crate::statistics::Statistics;
    pub use crate::targets::Targets;
    pub use crate::train::train;
    pub use crate::trainer::Trainer;
    pub use crate::view::{ClipsView, CowMatrix};
    #[cfg(feature = "serde")]
    pub use crate::{context::Checkpoints, state::State};
    pub use nalgebra::{self, DMatrix, DMatrixView};
    #[cfg(feature = "ndarray")]
    pub use ndarray;
    pub use sonodict_kernels::Real;
}

pub use piece::Piece;
pub use prelude::*;
pub use random::Random;
pub use roles::most_probable;
pub use splits::Split;
pub use stopping::{Budget, Stopping};
#[cfg(feature = "serde")]
pub use {
    registry::Registry,
    serde_json,
    state::{Tensor, Values},
};
