//! Events, and the settings by which a model finds them.

use serde::Serialize;
use sonodict_core::Span;

sonodict_core::parameters! {
    /// Settings of [`Model::detect`](crate::Model::detect).
    ///
    /// A window slides along the recording, and each step gets the mean probabilities of the windows
    /// that cover it. The model knows only its classes, so a step stays unlabelled when it is quiet,
    /// novel, or no class is probable enough. A novel window is tried again as its foreground and its background.
    /// Neighbouring windows whose peaks lie within 6 dB are encoded once, as one clip.
    pub struct Detection {
        /// The length of the window. By default 2 s, or the training clips' length if that is less.
        window_seconds: Option<f64> = None,
        /// The resolution of the timeline. By default a quarter of the window.
        step_seconds: Option<f64> = None,
        /// The least probability that earns a label. A model's own [thresholds](crate::Model::thresholds) apply too.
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
    /// The probability that it is right.
    pub confidence: f32,
    /// The lowest and highest frequency of its class, if the model knows them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub band_hz: Option<(f64, f64)>,
}

impl Event {
    /// An event of the class `label`.
    pub fn new(span: Span, label: String, confidence: f32) -> Self {
        Self { span, label, confidence, band_hz: None }
    }

    /// Gives it a lowest and a highest frequency.
    #[must_use]
    pub fn with_band_hz(self, band_hz: Option<(f64, f64)>) -> Self {
        Self { band_hz, ..self }
    }
}

impl std::ops::Deref for Event {
    type Target = Span;

    fn deref(&self) -> &Span {
        &self.span
    }
}
