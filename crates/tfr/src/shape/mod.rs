//! Steps that change the scale or the shape of spectrograms, and the classic features made from them.

mod compress;
mod hog;
mod mfcc;
mod resize;
mod slice;
#[cfg(test)]
mod tests;

pub use compress::{Compress, Compression};
pub use hog::HogSpd;
pub use mfcc::Mfcc;
pub use resize::Resize;
pub use slice::Slice;
pub(crate) use slice::slice_spans;
