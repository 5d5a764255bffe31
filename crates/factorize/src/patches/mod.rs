//! A dictionary of small time-frequency patches, shared by all frequencies.

mod encode;
mod gradient;
mod grid;
mod learn;
mod locate;
mod model;
mod sample;
mod settings;
mod sheet;
mod stage;
#[cfg(test)]
mod tests;
mod tiles;
mod trainable;
mod winograd;

pub use gradient::PatchGradient;
pub use model::PatchDictionaryModel;
pub use sample::PatchSampler;
pub use settings::PatchDictionary;
pub use trainable::TrainablePatches;
