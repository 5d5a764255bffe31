//! Delimited text as people and their programs save it.

pub(crate) mod faults;
pub(crate) mod header;
pub(crate) mod rows;
pub(crate) mod spreadsheet;
