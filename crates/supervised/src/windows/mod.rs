//! A linear head that scores each class in each window of a recording, and the ways to fit it.
//! `docs/methods/detector.md` has the method.
//!
//! | What is known | Is given as | To |
//! |---|---|---|
//! | Marks, tags, or a label for a long recording | [`Stretch`]es | [`HeadFit::new`] |
//! | A few examples, and an archive | [`Example`]s | [`Background::fit_class`] |
//!
//! Both are ridge regressions on the [`Direction`] of a [`Window`]'s features, with a [`Calibration`] from scores
//! that were held out. [`Sound`] and [`Synthesizer`] make more to learn from.

mod background;
mod calibration;
mod direction;
mod fit;
mod head;
mod ridge;
mod sound;
mod stretch;
mod synthesizer;
#[cfg(test)]
mod tests;
mod window;

pub use background::{Background, Example};
pub use calibration::{Calibration, Observation, fit_logistic, sigmoid};
pub use direction::Direction;
pub use fit::HeadFit;
pub use head::{Head, Smoothing};
pub use ridge::MOST_FEATURES;
pub use sound::Sound;
pub use stretch::Stretch;
pub use synthesizer::Synthesizer;
pub use window::{Profile, Window};
