//! Query by example: finds one sound from a few examples of it. Time is counted in frames of powers, as in
//! [`events`](crate::events). `sonodict::Search` does the same from audio files, in seconds.
//!
//! A [`MatcherTrainer`] mixes [`Example`]s into backgrounds, and fits a [`Matcher`]: a linear score on the pooled
//! activations of patch dictionaries. A [`PeakStream`] runs it along a recording and gives the score's [`Peak`]s,
//! on which the trainer can fit again.

mod describe;
mod direction;
mod fit;
mod matcher;
mod mix;
mod ridge;
mod stream;
#[cfg(test)]
mod tests;
mod views;

pub use describe::WindowGrid;
pub use fit::{Candidate, MatcherTrainer};
pub use matcher::Matcher;
pub use mix::Example;
pub use stream::{Peak, PeakStream};
