/// A stretch of time, in seconds from the start of a recording.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Span {
    /// When it starts.
    pub onset_seconds: f64,
    /// When it ends.
    pub offset_seconds: f64,
}

impl Span {
    /// The time from `onset_seconds` to `offset_seconds`.
    pub const fn new(onset_seconds: f64, offset_seconds: f64) -> Self {
        Self { onset_seconds, offset_seconds }
    }

    /// How long it lasts.
    pub fn seconds(self) -> f64 {
        self.offset_seconds - self.onset_seconds
    }

    /// The time halfway through it.
    pub fn middle_seconds(self) -> f64 {
        (self.onset_seconds + self.offset_seconds) / 2.0
    }

    /// The time that it shares with `other`, which is 0 if they lie apart.
    pub fn overlap_seconds(self, other: Self) -> f64 {
        (self.offset_seconds.min(other.offset_seconds) - self.onset_seconds.max(other.onset_seconds)).max(0.0)
    }
}
