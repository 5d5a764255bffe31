//! Clips as users have them.

use sonodict_core::{DMatrix, Error};
#[cfg(feature = "files")]
use sonodict_io::Cache;
use std::path::{Path, PathBuf};

/// One clip: a file, or values in memory.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// An audio file, or a `.npy` magnitude spectrogram. Its content tells which.
    File(PathBuf),
    /// Mono audio.
    #[non_exhaustive]
    Samples {
        /// The samples, nominally from -1 to 1.
        samples: Vec<f32>,
        /// Their rate.
        rate_hz: u32,
    },
    /// A magnitude spectrogram: bands x frames.
    Spectrogram(DMatrix<f32>),
}

impl Input {
    /// Mono audio in memory.
    pub fn samples(samples: Vec<f32>, rate_hz: u32) -> Self {
        Self::Samples { samples, rate_hz }
    }

    /// Adds this clip's file, if it has one, to an error about its values.
    pub fn blame(&self, error: Error) -> Error {
        match self {
            Self::File(path) => error.in_file(path),
            _ => error,
        }
    }
}

impl From<PathBuf> for Input {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl From<&Path> for Input {
    fn from(path: &Path) -> Self {
        Self::File(path.into())
    }
}

impl From<&str> for Input {
    fn from(path: &str) -> Self {
        Self::File(path.into())
    }
}

/// How inputs are read. By default channels are averaged, arrays have a hop of 60 ms, and nothing is cached.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// The channel to take, counted from 0.
    pub channel: Option<usize>,
    /// The hop of clips that are arrays. A model assumes its own unless this says otherwise.
    pub frame_seconds: Option<f64>,
    /// Where the spectrograms of audio files are kept between runs.
    #[cfg(feature = "files")]
    pub cache: Option<Cache>,
}

impl Reading {
    /// The channel to take, counted from 0.
    #[must_use]
    pub fn channel(self, channel: Option<usize>) -> Self {
        Self { channel, ..self }
    }

    /// The hop of clips that are arrays.
    #[must_use]
    pub fn frame_seconds(self, frame_seconds: Option<f64>) -> Self {
        Self { frame_seconds, ..self }
    }

    /// Where the spectrograms of audio files are kept between runs.
    #[must_use]
    #[cfg(feature = "files")]
    pub fn cache(self, cache: Option<Cache>) -> Self {
        Self { cache, ..self }
    }
}
