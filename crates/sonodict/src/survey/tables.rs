//! Events as one table over all recordings.

use super::recording::Recording;
use sonodict_io::{EventFormat, FoundEvent, Verdict, csv_cell, raven_cell};
use sonodict_model::Event;

sonodict_core::parameters! {
    /// The CSV of events: `path,onset,offset,label,confidence`, and then the columns that are asked for.
    pub struct EventTable {
        /// Adds `site` and `start`, the event's time on the recorder's clock. That is empty where none is known.
        clock: bool = false,
        /// Adds `low_hz` and `high_hz`. They span the recording where the class has no known band.
        bands: bool = false,
        /// Adds `verdict`.
        verdicts: bool = false,
    }
}

impl EventTable {
    /// Its first line.
    pub fn header(&self) -> String {
        let asked =
            [(self.clock, ",site,start"), (self.bands, ",low_hz,high_hz"), (self.verdicts, ",verdict")];
        let added = String::from_iter(asked.iter().filter(|own| own.0).map(|own| own.1));
        format!("{}{added}\n", EventFormat::Csv.text([]).trim_end())
    }

    /// The line of an `event` in a `recording`, which the table calls `name`.
    pub fn row(&self, name: &str, recording: &Recording, event: &Event, verdict: Option<&Verdict>) -> String {
        let found =
            FoundEvent { path: name, span: event.span, label: &event.label, confidence: event.confidence };
        let mut cells = vec![EventFormat::Csv.rows([found]).trim_end().to_owned()];
        if self.clock {
            let start = recording.origin.start.map(|start| start.after(event.onset_seconds).to_string());
            cells.extend([csv_cell(&recording.origin.site).into(), start.unwrap_or_default()]);
        }
        if self.bands {
            cells.push(
                recording.band_hz(event.band_hz).map_or(",".into(), |(low, high)| format!("{low},{high}")),
            );
        }
        if self.verdicts {
            cells.push(csv_cell(verdict.map_or("", Verdict::text)).into());
        }
        cells.join(",") + "\n"
    }
}

/// One Raven selection table over many recordings, whose times run on from each to the next.
#[derive(Clone, Debug, Default)]
pub struct RavenTable {
    selections: u64,
    seconds: f64,
}

impl RavenTable {
    /// Its first line.
    pub const HEADER: &str = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\t\
                              Annotation\tConfidence\tBegin Path\tFile Offset (s)\n";

    /// The lines of the `events` in the next `recording`. Raven opens a table's recordings by their whole paths.
    pub fn rows<'a>(&mut self, recording: &Recording, events: impl IntoIterator<Item = &'a Event>) -> String {
        let path = std::path::absolute(&recording.path).unwrap_or_else(|_| recording.path.clone());
        let (path, channel, mut rows) =
            (raven_cell(&path.to_string_lossy()), recording.channel + 1, String::new());
        for Event { span, label, confidence, band_hz, .. } in events {
            self.selections += 1;
            let (low, high) = recording.band_hz(*band_hz).unwrap_or_default();
            let [begin, end] = [span.onset_seconds, span.offset_seconds].map(|time| self.seconds + time);
            let (number, label, offset) = (self.selections, raven_cell(label), span.onset_seconds);
            rows += &format!(
                "{number}\tSpectrogram 1\t{channel}\t{begin:.6}\t{end:.6}\t{low}\t{high}\t{label}\t{confidence}\t{path}\t{offset:.6}\n"
            );
        }
        // Raven knows only of the recordings that the table names.
        self.seconds += if rows.is_empty() { 0.0 } else { recording.seconds };
        rows
    }
}
