//! What a model says of its own training.

use serde::{Deserialize, Serialize};

/// The amounts that a model was trained on. It names no recording.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct TrainingData {
    /// The release of sonodict that trained it.
    pub version: String,
    /// The clips or recordings, or those of the archive that was searched.
    pub recordings: usize,
    /// Their length together, if it was measured.
    pub seconds: Option<f64>,
    /// For each class, its clips, tags, marks or examples.
    pub examples: Vec<usize>,
    /// For each class, the hits that were judged right and wrong. It is empty if none were.
    pub verdicts: Vec<(usize, usize)>,
    /// The precision that its thresholds were chosen for.
    pub precision: Option<f64>,
}

impl TrainingData {
    /// Of so many `recordings`, and `examples` of each class, by this release.
    pub fn new(recordings: usize, examples: Vec<usize>) -> Self {
        Self { version: env!("CARGO_PKG_VERSION").into(), recordings, examples, ..Self::default() }
    }
}
