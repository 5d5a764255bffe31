//! What lists of clips and lists of events have in common: rows that name a file, with its label, fold and group.

pub(crate) mod columns;
pub(crate) mod groups;
pub(crate) mod labels;
mod pieces;
pub(crate) mod row;
pub(crate) mod splits;
