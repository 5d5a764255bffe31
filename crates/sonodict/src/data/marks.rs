//! What a user knows of a class in a recording.

use sonodict_core::Span;

/// What is known of a class within a stretch of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presence {
    /// The stretch is an occurrence of it: a marked event, an example or a right hit.
    Present,
    /// It occurs somewhere in the recording, as a tag or a label says.
    Somewhere,
    /// It does not occur, as in a wrong hit.
    Absent,
    /// It may or may not occur, so nothing is learned of it there.
    Unknown,
}

/// One thing that is known of a recording.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mark {
    /// When it holds. That of a whole recording never ends.
    pub span: Span,
    /// The class.
    pub label: String,
    /// What holds.
    pub presence: Presence,
    /// The lowest and highest frequency of the sound, if they are known.
    pub band_hz: Option<(f64, f64)>,
}

impl Mark {
    pub(crate) const WHOLE: Span = Span::new(0.0, f64::INFINITY);

    /// An occurrence of `label`.
    pub fn event(span: Span, label: impl Into<String>) -> Self {
        Self { span, label: label.into(), presence: Presence::Present, band_hz: None }
    }

    /// A class that is somewhere in the recording.
    pub fn tag(label: impl Into<String>) -> Self {
        Self::event(Self::WHOLE, label).with_presence(Presence::Somewhere)
    }

    /// Says something else of the same class and time.
    #[must_use]
    pub fn with_presence(self, presence: Presence) -> Self {
        Self { presence, ..self }
    }

    /// Gives the sound a lowest and a highest frequency.
    #[must_use]
    pub fn with_band_hz(self, band_hz: Option<(f64, f64)>) -> Self {
        Self { band_hz, ..self }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.span == Self::WHOLE
    }

    /// Whether the class occurs.
    pub(crate) fn is_positive(&self) -> bool {
        matches!(self.presence, Presence::Present | Presence::Somewhere)
    }

    /// How much of it a `window` holds, from 0 to 1. Half of the window is as good as all.
    pub(crate) fn share_in(&self, window: Span) -> f32 {
        match self.span.seconds().min(window.seconds() / 2.0) {
            0.0 => f32::from(self.meets(window)),
            enough => (self.span.overlap_seconds(window) / enough).min(1.0) as f32,
        }
    }

    /// Whether it and `other` have any time in common, or one is a point within the other.
    pub(crate) fn meets(&self, other: Span) -> bool {
        self.span.onset_seconds <= other.offset_seconds && other.onset_seconds <= self.span.offset_seconds
    }
}
