//! Recordings with marked events, from the files of the programs that mark them.
//!
//! A format's reader (`tabular`, `audacity`, `praat`) turns text into a `Sheet` of marks. `pairing` finds the
//! recording of each, and `annotations` gathers them by recording.

pub(crate) mod annotations;
mod audacity;
mod headers;
pub(crate) mod hits;
mod length;
pub(crate) mod options;
pub(crate) mod pairing;
mod praat;
mod read;
pub(crate) mod recording;
mod recordings;
mod sheet;
mod table;
mod tabular;
mod time;
pub(crate) mod write;

#[cfg(test)]
mod tests;
