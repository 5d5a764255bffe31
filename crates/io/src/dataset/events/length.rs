//! Events against the lengths of their recordings.

use super::sheet::{Mark, fault};
use super::{AnnotatedRecording, raven};
use crate::dataset::Listing;
use crate::dataset::manifest::Faults;
use rayon::prelude::*;
use sonodict_core::{Error, Result};
use std::path::Path;

/// Rounded times and the padding of lossy codecs move an end by less than this.
const SLACK_SECONDS: f64 = 0.1;

impl AnnotatedRecording {
    /// Fails, with their lines, if events end over a tenth of a second after a recording of this length does.
    /// [`Annotations::open`](super::Annotations::open) has checked the length that an audio file states.
    pub fn check_length(&self, seconds: f64) -> Result<()> {
        let mut faults = Faults::default();
        for event in self.events.iter().filter(|event| event.offset_seconds > seconds + SLACK_SECONDS) {
            let problem = format!(
                "the event ends at {} s, past the end of `{}` at {seconds:.3} s",
                event.offset_seconds, self.name
            );
            faults.push(fault(event.line, problem, "check that its times are seconds in this recording"));
        }
        faults.check(&self.source)
    }
}

/// The errors of all events that end after their recording.
pub(super) fn overruns(recordings: &[AnnotatedRecording]) -> Vec<Error> {
    let check = |recording: &AnnotatedRecording| {
        let last = recording.events.iter().map(|event| event.offset_seconds).reduce(f64::max)?;
        recording.check_length(seconds(&recording.path, last - SLACK_SECONDS)?).err()
    };
    recordings.par_iter().filter_map(check).collect()
}

/// A selection that runs from one file of a sequence into the next becomes an event in each.
pub(super) fn split_at_file_ends(marks: &mut Vec<Mark>) {
    let mut continued = Vec::new();
    for Mark { listing, span, last_file } in marks.iter_mut().filter(|mark| !mark.last_file.is_empty()) {
        if let (Some((onset, offset)), Some(length)) = (*span, seconds(&listing.path, f64::INFINITY))
            && (onset..offset).contains(&length)
        {
            *span = Some((onset, length));
            let folder = listing.name.strip_suffix(raven::file_name(&listing.name)).unwrap_or_default();
            let (path, name) = (listing.path.with_file_name(&last_file), format!("{folder}{last_file}"));
            let (label, fold, group) = (listing.label.clone(), listing.fold.clone(), listing.group.clone());
            let listing = Listing { path, name, label, fold, group, line: listing.line };
            continued.push(Mark { listing, span: Some((0.0, offset - length)), last_file: String::new() });
        }
    }
    marks.extend(continued);
}

/// The length of an audio file that can be read. Its own statement is believed if that is `enough`.
#[cfg(feature = "audio")]
fn seconds(path: &Path, enough: f64) -> Option<f64> {
    let mut reader = crate::AudioReader::open(path, None).ok()?;
    let rate = f64::from(reader.rate_hz());
    let stated = reader.stated_frames().map(|frames| frames as f64 / rate);
    stated.filter(|&stated| stated >= enough).or_else(|| {
        let mut frames = 0;
        while let Some(block) = reader.next_block().ok()? {
            frames += block.len() as u64;
        }
        Some(frames as f64 / rate)
    })
}

#[cfg(not(feature = "audio"))]
fn seconds(_: &Path, _: f64) -> Option<f64> {
    None
}
