//! Events against the lengths of their recordings.

use super::sheet::Mark;
use crate::listing::row::Listing;
use sonodict_core::Span;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Rounded times and the padding of lossy codecs move an end by less than this.
pub(super) const SLACK_SECONDS: f64 = 0.1;

/// A selection that runs from one file of a sequence into the next becomes an event in each.
pub(super) fn split_at_file_ends(marks: &mut Vec<Mark>) {
    let mut sequence: Vec<_> =
        marks.iter().filter_map(|mark| Some((mark.file_start_seconds?, mark.listing.clone()))).collect();
    sequence.sort_by(|one, other| one.0.total_cmp(&other.0));
    let mut lengths: HashMap<PathBuf, Option<f64>> = HashMap::new();
    let mut index = 0;
    while let Some(mark) = marks.get_mut(index) {
        index += 1;
        let may_run_over = mark.file_start_seconds.is_some() || mark.last_file.is_some();
        let Some(span) = mark.span.filter(|_| may_run_over) else { continue };
        let length =
            lengths.entry(mark.listing.path.clone()).or_insert_with_key(|path| recording_seconds(path, 0.0));
        let Some(length) =
            length.filter(|&length| span.onset_seconds < length && length < span.offset_seconds)
        else {
            continue;
        };
        let following = mark.file_start_seconds.and_then(|start| {
            let later = &sequence[sequence.partition_point(|file| file.0 < start + length - SLACK_SECONDS)..];
            later
                .first()
                .filter(|file| file.0 <= start + length + SLACK_SECONDS && file.1.path != mark.listing.path)
        });
        let next = match following {
            Some((_, file)) => Some((file.name.clone(), file.path.clone())),
            None => mark.last_file.take(),
        };
        if let Some((name, path)) = next {
            mark.span = Some(Span::new(span.onset_seconds, length));
            let rest = Mark {
                listing: Listing { path, name, ..mark.listing.clone() },
                span: Some(Span::new(0.0, span.offset_seconds - length)),
                file_start_seconds: following
                    .map(|file| file.0)
                    .filter(|&start| Some(start) > mark.file_start_seconds),
                ..mark.clone()
            };
            marks.push(rest);
        }
    }
}

/// The length of an audio file that can be read. The length that it states is believed if that is `enough`.
#[cfg(feature = "audio")]
pub(super) fn recording_seconds(path: &Path, enough: f64) -> Option<f64> {
    let mut reader = sonodict_audio::AudioReader::open(path, None).ok()?;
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
pub(super) fn recording_seconds(_: &Path, _: f64) -> Option<f64> {
    None
}
