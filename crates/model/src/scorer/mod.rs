//! Scores along time, from which tags, events and hits are all decoded. `docs/methods/detector.md` has the method.
//!
//! ```text
//! frames -> Encoder -> windows -> Head -> scores -> Decoder -> events, or the highest score of each class
//! ```

mod decoder;
mod encoder;
mod history;
mod parts;
mod saved;
pub(crate) mod stream;

pub use decoder::{Decoder, Found};
pub use encoder::{Encoder, WindowStream};
pub use history::{History, Naming};
pub use parts::{Decoding, Scorer, SoundClass};
