//! The saved searches of model format 2, which only predict. [`windows`](crate::windows) learns new ones.
//!
//! A [`Matcher`] is a linear score on the pooled activations of patch dictionaries. A [`PeakStream`] runs it along
//! frames of powers, and gives the score's [`Peak`]s.

mod describe;
mod model;
mod stream;
mod views;

pub use model::Matcher;
pub use stream::{Peak, PeakStream};
