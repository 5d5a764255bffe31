//! One recording of a survey.

use sonodict_io::Origin;
use sonodict_model::{Input, Reading};
use std::path::{Path, PathBuf};

/// A recording with its site, its start and its length.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Recording {
    /// The file.
    pub path: PathBuf,
    /// Where and when it was made.
    pub origin: Origin,
    /// Its length, or 0 if it cannot be read.
    pub seconds: f64,
    /// Its sample rate, if it is audio.
    pub rate_hz: Option<u32>,
    /// The channel that is read, from 0. That is 0 for a mix of all.
    pub channel: usize,
}

impl Recording {
    /// Reads the header of the file at `path`, or all of it if the header states no length.
    pub fn open(path: impl AsRef<Path>, reading: &Reading) -> Self {
        let (path, input) = (path.as_ref(), Input::from(path.as_ref()));
        let (seconds, rate_hz) = input.measure(reading).unwrap_or_default();
        let channel =
            reading.channel.filter(|_| input.audio_format().is_some_and(|(_, channels)| channels > 1));
        Self { path: path.into(), origin: Origin::of(path), seconds, rate_hz, channel: channel.unwrap_or(0) }
    }

    /// The bounds of a sound that are known, or else the whole band, within what the recording holds.
    pub(super) fn band_hz(&self, known: Option<(f64, f64)>) -> Option<(f64, f64)> {
        let top = self.rate_hz.map(|rate_hz| f64::from(rate_hz / 2));
        known
            .or(top.map(|top| (0.0, top)))
            .map(|(low, high)| (low.min(top.unwrap_or(low)), high.min(top.unwrap_or(high))))
    }
}
