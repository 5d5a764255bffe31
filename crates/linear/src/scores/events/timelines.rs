//! The events that are scored, and what counts as a match.

use sonodict_core::{Error, Result, Span};

/// An event, marked or detected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassEvent {
    /// When it is.
    pub span: Span,
    /// The index of its class.
    pub class: usize,
    /// What ranks a detected event. That of a marked event is not used.
    pub confidence: f32,
}

/// What was marked and what was detected in one recording, each in any order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timelines {
    /// The length of the recording.
    pub seconds: f64,
    /// The marked events.
    pub truth: Vec<ClassEvent>,
    /// The detected events.
    pub detected: Vec<ClassEvent>,
}

sonodict_core::parameters! {
    optional_serde;
    /// When a detected event counts as a marked one. The defaults are those of sed_eval.
    pub struct Tolerances {
        /// How far the onsets may be apart. Offsets may always be that far apart too.
        collar_seconds: f64 = 0.2,
        /// How far the offsets may be apart, as a share of the marked event's length. Without it, offsets are
        /// not compared.
        offset_share: Option<f64> = Some(0.5),
        /// The length of the segments of the segment F1.
        segment_seconds: f64 = 1.0,
    }
}

impl Timelines {
    pub(super) fn check(&self, classes: usize) -> Result<()> {
        if !(0.0..=f64::MAX).contains(&self.seconds) {
            return Err(Error::data(
                format!("a recording cannot last {} s", self.seconds),
                "give its length",
            ));
        }
        let is_valid = |&&ClassEvent { span, class, confidence }: &&ClassEvent| {
            (0.0..=span.offset_seconds).contains(&span.onset_seconds)
                && span.offset_seconds.is_finite()
                && class < classes
                && !confidence.is_nan()
        };
        self.truth.iter().chain(&self.detected).find(|event| !is_valid(event)).map_or(Ok(()), |event| {
            let remedy = format!("give times in order from 0, a class below {classes} and a confidence");
            Err(Error::data(format!("{event:?} cannot be scored"), remedy))
        })
    }
}
