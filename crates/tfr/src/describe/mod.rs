//! Stages that describe how a spectrogram changes over time, and that remove what should not count.

mod coarsen;
mod context;
mod descriptors;
mod level;
mod segments;
mod silence;
#[cfg(test)]
mod tests;
mod weigh;

pub use coarsen::Coarsen;
pub use context::{Patches, TimeScales};
pub use descriptors::{Describe, Descriptor};
pub use level::Level;
pub use segments::Segments;
pub use silence::DropSilence;
pub use weigh::Weigh;
