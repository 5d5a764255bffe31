//! A recording and the events that are marked in it.

use super::length::SLACK_SECONDS;
use crate::table::faults::{Faults, fault};
use sonodict_core::{Result, Span};
use std::path::PathBuf;

/// One marked event. A point event ends where it starts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Annotation {
    /// When it starts and ends, from the start of its recording.
    pub span: Span,
    /// Its class, which is `event` if it was marked without one.
    pub label: String,
    /// Its lowest and highest frequency, if the file says.
    pub band_hz: Option<(f64, f64)>,
    /// The channels that it is marked on, from 0, or none if the file does not say.
    pub channels: Vec<usize>,
    /// Its line in [`AnnotatedRecording::source`], from 1.
    pub line: usize,
}

/// A recording and all that is marked in it, which may be nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AnnotatedRecording {
    /// The file to open.
    pub path: PathBuf,
    /// The path as the annotations write it, or from the folder that was opened.
    pub name: String,
    /// The events, by onset.
    pub events: Vec<Annotation>,
    /// The classes that are somewhere in it, from the column `labels`. They have no time.
    pub tags: Vec<Annotation>,
    /// The stretches that may or may not hold a class, which DCASE marks as `UNK`.
    pub unknown: Vec<Annotation>,
    /// Recordings of one group belong on one side of a split. Groups are inferred as a [`Dataset`](crate::Dataset)'s are.
    pub group: usize,
    /// The file that marks the events.
    pub source: PathBuf,
}

impl Annotation {
    /// Whether it can be heard in `channel`, where `None` stands for all channels together.
    pub fn is_on(&self, channel: Option<usize>) -> bool {
        channel.is_none_or(|channel| self.channels.is_empty() || self.channels.contains(&channel))
    }
}

impl AnnotatedRecording {
    /// Fails, with their lines, if events end over a tenth of a second after a recording of this length does.
    /// [`Annotations::open`](crate::Annotations::open) has checked the length that an audio file states.
    pub fn check_length(&self, seconds: f64) -> Result<()> {
        let mut faults = Faults::default();
        for event in self.events.iter().filter(|event| event.span.offset_seconds > seconds + SLACK_SECONDS) {
            let (end, name) = (event.span.offset_seconds, &self.name);
            let problem = format!("the event ends at {end} s, past the end of `{name}` at {seconds:.3} s");
            faults.push(fault(event.line, problem, "check that its times are seconds in this recording"));
        }
        faults.check(&self.source)
    }
}
