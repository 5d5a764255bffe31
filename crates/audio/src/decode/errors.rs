//! The errors and warnings that every format shares.

use sonodict_core::{Error, Result, limits};
use std::fmt::Display;

pub(super) fn check_rate(rate_hz: u32) -> Result<()> {
    let (lowest, highest) = (limits::LOWEST_RATE_HZ, limits::HIGHEST_RATE_HZ);
    if (lowest..=highest).contains(&rate_hz) {
        return Ok(());
    }
    let problem =
        format!("its sample rate of {rate_hz} Hz is outside the limits of {lowest} to {highest} Hz");
    Err(Error::data(problem, "resample it, or repair its header"))
}

pub(super) fn check_channels(channels: usize) -> Result<()> {
    if (1..=limits::CHANNELS).contains(&channels) {
        return Ok(());
    }
    let problem = format!("its {channels} channels are outside the limits of 1 to {}", limits::CHANNELS);
    Err(Error::shape(problem, "export the channels that you need"))
}

pub(super) fn undecodable(why: impl Display) -> Error {
    Error::data(
        format!("it cannot be decoded as audio ({why})"),
        "copy it again, or convert it to WAV or FLAC",
    )
}

/// For a file that is in order, as far as can be told.
pub(super) fn unsupported(what: impl Display) -> Error {
    Error::data(format!("its format is unsupported ({what})"), "convert it to WAV or FLAC")
}

pub(super) fn not_audio() -> Error {
    Error::data(
        "it is not audio in a known format",
        "give WAV, AIFF, CAF, FLAC, Ogg Vorbis, Opus, MP3 or M4A",
    )
}

pub(super) fn cut_off(frames: u64, stated: Option<u64>, rate_hz: u32) -> String {
    let seconds = |frames: u64| frames as f64 / f64::from(rate_hz.max(1));
    let stated = stated.map_or(String::new(), |stated| format!(" of the stated {:.2} s", seconds(stated)));
    format!("the file is cut off or damaged; only {:.2} s{stated} could be read", seconds(frames))
}

/// For an error of the system or of Symphonia, which becomes the source.
pub(super) fn failed(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    undecodable(&cause).with_source(cause)
}

/// For damage of unknown length, after which all sound would come early.
pub(super) fn time_lost(seconds: f64) -> Error {
    Error::data(
        format!(
            "it is damaged at {seconds:.2} s and does not state how much is missing, so later times would be wrong"
        ),
        "copy it again, or convert it to WAV or FLAC to go on without the missing stretch",
    )
}
