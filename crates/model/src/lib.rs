//! Labels sounds with a trained [`Model`]: whole recordings, timelines and live input.
//!
//! Without default features it needs no decoder and no file system: the model comes from bytes, and the
//! sound from samples. Training is in the `sonodict` crate.
//!
//! ```
//! use sonodict_model::{Context, Input, Model};
//!
//! # let bytes = std::fs::read("../sonodict/tests/fixtures/format-1.sonodict").unwrap();
//! let model = Model::from_bytes(&bytes)?;
//! let hum = Input::samples((0..8000).map(|n| (0.1 * n as f32).sin()).collect(), 8000);
//! assert!(model.classes().contains(&model.predict(&hum, &Context::default())?.label));
//! # Ok::<(), sonodict_model::Error>(())
//! ```
#![forbid(unsafe_code)]

mod detection;
pub mod detector;
mod event;
mod explain;
mod foreground;
mod front_end;
mod gallery;
mod input;
mod input_spec;
mod kinds;
pub mod legacy;
mod live;
mod model;
mod monitor;
mod names;
mod reader;
mod saved;
pub mod scorer;
mod tags;
#[cfg(test)]
mod tests;
mod timeline;
mod training;
mod windows;

pub use event::{Detection, Event};
pub use explain::Explanation;
pub use front_end::FrontEnd;
pub use gallery::Neighbour;
pub use input::{Input, Reading};
pub use input_spec::InputSpec;
pub use kinds::{register_standard, registry};
pub use live::Predictor;
pub use model::{Model, Prediction};
pub use names::short_names;
pub use reader::Reader;
pub use sonodict_core::{Context, Error, Result};
pub use tags::TAG_SEPARATOR;
pub use training::TrainingData;
