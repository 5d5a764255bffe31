//! The result of one split.

use sonodict_core::DMatrix;
use sonodict_model::Model;

/// A split's model, and what it says of the test clips.
pub(crate) struct Outcome {
    pub(super) model: Model,
    pub(super) probabilities: DMatrix<f32>,
    /// Empty if the model cannot tell.
    pub(super) novelty: Vec<f32>,
}
