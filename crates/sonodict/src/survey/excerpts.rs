//! Events as sound files, in a folder for each class.

use sonodict_core::{Result, Span};
use sonodict_io::{OutputKind, OutputPlan, unique_stems};
use sonodict_model::{Event, Reader};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// What is kept on each side of an event.
const PADDING_SECONDS: f64 = 0.25;

/// Writes `FOLDER/LABEL/RECORDING_START_END.wav` for each event, with its times in milliseconds and a quarter of a second
/// on each side. Those are class folders to train on, whose names keep each recording in one fold.
#[derive(Clone, Debug)]
pub struct Excerpts<'a> {
    folder: &'a Path,
    recordings: &'a [PathBuf],
    stems: Vec<String>,
}

impl<'a> Excerpts<'a> {
    /// For the events of these `recordings`.
    pub fn new(folder: &'a Path, recordings: &'a [PathBuf]) -> Self {
        Self { folder, recordings, stems: unique_stems(recordings) }
    }

    /// Writes the `events` of recording number `recording`, in one pass over it. Their files are added to `plan`, which
    /// says what they may replace.
    pub fn write<'e>(
        &self,
        recording: usize,
        events: impl IntoIterator<Item = &'e Event>,
        reader: &Reader,
        plan: OutputPlan,
    ) -> Result<()> {
        let (mut paths, mut spans, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
        for Event { span, label, .. } in events {
            let [start, end] =
                [span.onset_seconds, span.offset_seconds].map(|time| (1000.0 * time).round() as u64);
            let path = self
                .folder
                .join(folder_name(label))
                .join(format!("{}_{start}_{end}.wav", self.stems[recording]));
            if taken.insert(path.clone()) {
                paths.push(path);
                spans.push(Span::new(
                    (span.onset_seconds - PADDING_SECONDS).max(0.0),
                    span.offset_seconds + PADDING_SECONDS,
                ));
            }
        }
        if paths.is_empty() {
            return Ok(());
        }
        let outputs = plan.writes(OutputKind::Wav, &paths).check()?;
        reader.for_each_excerpt(&self.recordings[recording].as_path().into(), &spans, &mut |at, audio| {
            outputs.write_with(&paths[at], |draft| audio.write(draft))
        })
    }
}

/// `label`, with `%` and two digits for each character that a file system would refuse, or take for part of a path.
fn folder_name(label: &str) -> String {
    let escaped = |(at, letter): (usize, char)| {
        let is_at_an_end = at == 0 || at + 1 == label.len();
        match letter.is_ascii_control()
            || r#"/\:*?"<>|%"#.contains(letter)
            || (is_at_an_end && ". ".contains(letter))
        {
            true => format!("%{:02X}", u32::from(letter)),
            false => letter.into(),
        }
    };
    label.char_indices().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_stays_one_visible_folder() {
        assert_eq!(
            ["Mésange bleue", "../up", "a/b", ".."].map(folder_name),
            ["Mésange bleue", "%2E.%2Fup", "a%2Fb", "%2E%2E"]
        );
    }
}
