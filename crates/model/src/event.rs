//! Events, and the settings by which a model finds them.

use serde::Serialize;
use sonodict_core::Span;

sonodict_core::parameters! {
    /// Settings of [`Model::detect`](crate::Model::detect).
    ///
    /// A window slides along the recording, and each step gets the mean probabilities of the windows
    /// that cover it. The model knows only its classes, so a step stays unlabelled when it is quiet,
    /// novel, or no class is probable enough. Train a background class if the background is loud.
    /// Neighbouring windows whose peaks lie within 6 dB are encoded once, as one clip.
    pub struct Detection {
        /// The length of the window. By default 2 s, or the training clips' length if that is less.
        window_seconds: Option<f64> = None,
        /// The resolution of the timeline. By default a quarter of the window.
        step_seconds: Option<f64> = None,
        /// The least probability that earns a label.
        threshold: f64 = 0.3,
        /// How far below the loudest step a step counts as silence.
        silence_db: f64 = 50.0,
        /// The highest [novelty](crate::Prediction::novelty) that earns a label.
        most_novelty: f64 = 1.0,
    }
}

/// A stretch of time with one label. It dereferences to its [`Span`], as in `event.onset_seconds`.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// When it is.
    #[serde(flatten)]
    pub span: Span,
    /// Its class.
    pub label: String,
    /// The highest probability that the class reached, or a detector's mean score in the event.
    pub confidence: f32,
}

impl Event {
    /// An event of the class `label`.
    pub fn new(span: Span, label: String, confidence: f32) -> Self {
        Self { span, label, confidence }
    }
}

impl std::ops::Deref for Event {
    type Target = Span;

    fn deref(&self) -> &Span {
        &self.span
    }
}
