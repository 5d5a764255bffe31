//! Sound event detection by a small convolutional network, on spectra of powers. Time is counted in frames, and
//! frame `i` is centred on time `i`. `sonodict::Detector` does the same from audio files, in seconds.
//!
//! [`EventModel::fit`] learns from [`Excerpt`]s with marked events, and an [`EventStream`] runs the model along a
//! recording.

mod crops;
mod decode;
mod excerpt;
mod features;
mod leveller;
mod model;
mod network;
mod rules;
mod stream;
#[cfg(test)]
mod tests;
mod train;

pub use excerpt::{Excerpt, FrameEvent};
pub use leveller::Leveller;
pub use model::EventModel;
pub use stream::EventStream;
pub use train::EventTraining;
