//! What one annotation file says, whatever its format.

use crate::listing::row::Listing;
use crate::table::{faults::Faults, rows::trim};
use sonodict_core::{Result, Span};
use std::path::{Path, PathBuf};

/// What a mark's label says.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    /// It is that of the event, if there is one.
    #[default]
    Event,
    /// The class is somewhere in the recording.
    Tag,
    /// The class may or may not be in the span.
    Unknown,
}

/// The column of tags.
pub(super) const TAGS: &str = "labels";

/// An event, or a recording that has none.
#[derive(Clone, Default)]
pub(super) struct Mark {
    pub(super) listing: Listing,
    pub(super) span: Option<Span>,
    pub(super) role: Role,
    pub(super) band_hz: Option<(f64, f64)>,
    /// The channels that it is marked on, from 0, if any are stated.
    pub(super) channels: Vec<usize>,
    /// When its recording starts, in a sequence of files that Raven times as one.
    pub(super) file_start_seconds: Option<f64>,
    /// The name and path of the file in which it ends, if that is a later one.
    pub(super) last_file: Option<(String, PathBuf)>,
}

#[derive(Default)]
pub(super) struct Sheet {
    pub(super) path: PathBuf,
    pub(super) marks: Vec<Mark>,
    /// Whether the rows say which recording they are about.
    pub(super) names_recordings: bool,
    /// Whether the labels may be running text, in which `The` is no slip for `the`.
    pub(super) is_transcript: bool,
    pub(super) faults: Faults,
    pub(super) warnings: Vec<String>,
}

impl Sheet {
    /// Adds a mark, or what is wrong with its row.
    pub(super) fn push(&mut self, mark: Result<Mark>) {
        match mark {
            Ok(mark) => self.marks.push(mark),
            Err(fault) => self.faults.push(fault),
        }
    }

    /// Makes all marks be about one recording, which is then annotated even if there are none.
    pub(super) fn assign(&mut self, path: &Path, name: &str) {
        if self.marks.is_empty() {
            self.marks.push(Mark::default());
        }
        for Mark { listing, .. } in &mut self.marks {
            (listing.path, listing.name) = (path.into(), name.into());
        }
    }
}

impl Mark {
    /// A mark for each tag in `cell`, which joins them by `;`.
    pub(super) fn tags(listing: &Listing, cell: &str) -> Result<Vec<Self>> {
        let tags = cell.split(';').map(trim).filter(|tag| !tag.is_empty());
        let mark = |tag: &str| {
            let listing = Listing { label: tag.into(), ..listing.clone() };
            listing.check_encoding().map(|()| Self { listing, role: Role::Tag, ..Self::default() })
        };
        tags.map(mark).collect()
    }

    /// An event in a file without columns.
    pub(super) fn event(span: Result<Span>, label: String, line: usize) -> Result<Self> {
        let listing = Listing { label, line, ..Listing::default() };
        listing.check_encoding()?;
        Ok(Self { listing, span: Some(span?), ..Self::default() })
    }
}
