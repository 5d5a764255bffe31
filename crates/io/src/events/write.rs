//! Writing events, in forms that [`Annotations::open`](crate::Annotations::open) reads back.

use crate::table::spreadsheet::csv_cell;
use sonodict_core::Span;
use std::fmt::Write;

/// An event that was detected, for [`EventFormat::text`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FoundEvent<'a> {
    /// The recording.
    pub path: &'a str,
    /// When it starts and ends.
    pub span: Span,
    /// Its class.
    pub label: &'a str,
    /// How sure the detector is.
    pub confidence: f32,
}

/// A way to write events. Times are rounded to the microsecond.
///
/// ```
/// use sonodict_io::{EventFormat, FoundEvent, Span};
/// let owl = FoundEvent { path: "a.wav", span: Span::new(1.5, 2.0), label: "owl", confidence: 0.9 };
/// assert_eq!(EventFormat::Csv.text([owl]), "path,onset,offset,label,confidence\na.wav,1.500000,2.000000,owl,0.9\n");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventFormat {
    /// The columns `path,onset,offset,label,confidence`, for any number of recordings.
    Csv,
    /// The selection table of one recording, whose selections reach from 0 Hz to this frequency.
    Raven {
        /// The top of each selection.
        high_hz: u32,
        /// The channel that was read, from 0.
        channel: usize,
    },
    /// The label track of one recording. It has no place for the confidence.
    Audacity,
}

impl EventFormat {
    /// A whole file: the header and the [`rows`](Self::rows).
    pub fn text<'a>(self, events: impl IntoIterator<Item = FoundEvent<'a>>) -> String {
        let header = match self {
            Self::Csv => "path,onset,offset,label,confidence\n",
            Self::Raven { .. } => {
                "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\t\
                 Annotation\tConfidence\n"
            }
            Self::Audacity => "",
        };
        header.to_owned() + &self.rows(events)
    }

    /// A line for each event, without the header.
    pub fn rows<'a>(self, events: impl IntoIterator<Item = FoundEvent<'a>>) -> String {
        let mut text = String::new();
        for (event, selection) in events.into_iter().zip(1u64..) {
            let FoundEvent { path, span, label, confidence } = event;
            let (onset, offset) = (span.onset_seconds, span.offset_seconds);
            // Audacity has no quoting, so a tab or line break in a label becomes a space.
            let one_line = || label.replace(char::is_control, " ");
            let _infallible = match self {
                Self::Csv => writeln!(
                    text,
                    "{},{onset:.6},{offset:.6},{},{confidence}",
                    csv_cell(path),
                    csv_cell(label)
                ),
                Self::Audacity => writeln!(text, "{onset:.6}\t{offset:.6}\t{}", one_line()),
                Self::Raven { high_hz, channel } => {
                    let (label, channel) = (raven_cell(label), channel + 1);
                    writeln!(
                        text,
                        "{selection}\tSpectrogram 1\t{channel}\t{onset:.6}\t{offset:.6}\t0\t{high_hz}\t{label}\t{confidence}"
                    )
                }
            };
        }
        text
    }
}

/// A label or path as a cell of a Raven table. Raven has no quoting, so a tab or line break becomes a space.
pub fn raven_cell(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    // Tables are also opened in spreadsheets, where these start a formula or a quotation.
    if text.trim_start().starts_with(['"', '\'', '=', '+', '-', '@']) { csv_cell(&text).into() } else { text }
}
