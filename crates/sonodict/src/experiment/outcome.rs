//! The result of one split.

use crate::data::{corpus::Corpus, events::all_of};
use rayon::prelude::*;
use sonodict_core::{Context, DMatrix, Result};
use sonodict_model::Model;

/// A split's model, and what it says of the test clips.
pub(crate) struct Outcome {
    pub(crate) model: Model,
    pub(crate) probabilities: DMatrix<f32>,
    /// Empty if the model cannot tell.
    pub(crate) novelty: Vec<f32>,
}

impl Outcome {
    /// What `model` says of the clips `test`, in the order of the classes of `corpus`.
    pub(crate) fn of(model: Model, corpus: &Corpus, test: &[usize], ctx: &Context) -> Result<Self> {
        let predictions =
            all_of(test.par_iter().map(|&clip| model.predict(&corpus.inputs()[clip], ctx)).collect())?;
        let rows = Vec::from_iter(
            corpus.classes().iter().map(|label| model.classes().iter().position(|own| own == label)),
        );
        let probability =
            |class: usize, clip: usize| rows[class].map_or(0.0, |row| predictions[clip].probabilities[row]);
        let novelty = predictions.iter().filter_map(|prediction| prediction.novelty).collect();
        Ok(Self { probabilities: DMatrix::from_fn(rows.len(), test.len(), probability), novelty, model })
    }
}
