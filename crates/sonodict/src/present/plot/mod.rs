//! Pictures: line charts as SVG, and spectrograms as PNG.

pub(crate) mod axis;
pub(crate) mod canvas;
mod chart;
mod raster;
pub(crate) mod spectrum;
#[cfg(test)]
mod tests;

pub use chart::Chart;
pub use raster::spectrogram_png;
