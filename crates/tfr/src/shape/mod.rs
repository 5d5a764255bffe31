//! Stages that change the scale or the shape of spectrograms.

mod compress;
mod resize;
mod slice;
#[cfg(test)]
mod tests;

pub use compress::{Compress, Compression};
pub use resize::Resize;
pub use slice::Slice;
