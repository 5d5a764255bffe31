//! Line charts as SVG, and spectrograms as SVG or PNG.

mod axis;
pub(crate) mod canvas;
mod chart;
pub(crate) mod colours;
pub(crate) mod image;
pub(crate) mod panel;
pub(crate) mod picture;
#[cfg(test)]
mod tests;

pub use chart::Chart;
pub use image::spectrogram_png;
pub use picture::{Picture, spectrogram};
