//! What a user can say about how annotations are read.

use crate::listing::columns::Columns;

/// How [`Annotations::open`](crate::Annotations::open) reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AnnotationOptions {
    /// The names of a manifest's or Raven table's columns, where they are not the usual ones.
    pub columns: Columns,
    /// The column of onsets. Naming it asks for events.
    pub onset_column: Option<String>,
    /// The column of offsets. Naming it asks for events.
    pub offset_column: Option<String>,
    /// The one tier of TextGrids to read, instead of all. Naming it asks for events.
    pub tier: Option<String>,
    /// The one channel that will be read, from 0. Events that are marked only on others are left out.
    pub channel: Option<usize>,
    /// Whether the data is events or clips, instead of judging by what it holds.
    pub events: Option<bool>,
    /// Whether only some of the events were marked, so that unmarked time is not known to be background.
    pub partial: bool,
}

impl AnnotationOptions {
    pub(super) fn asks_for_events(&self) -> bool {
        let is_named = self.onset_column.is_some() || self.offset_column.is_some() || self.tier.is_some();
        self.events.unwrap_or(is_named || self.partial)
    }
}
