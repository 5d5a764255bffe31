//! Models that score classes along time: from marks, tags, long recordings or examples. It imports `recipe`,
//! `experiment` and `data`.

mod archive;
mod classes;
pub(crate) mod detector;
pub(crate) mod discovery;
mod frames;
mod index;
mod long_clips;
mod lowest;
pub(crate) mod search;
mod thresholds;
