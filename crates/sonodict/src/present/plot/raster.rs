//! Spectrograms as PNG.

use sonodict_core::{DMatrixView, Error, Result, check};

/// The most columns in a picture. Viewers refuse much wider ones.
const WIDEST: usize = 8192;
/// The range of levels that the colours cover.
const RANGE_DB: f32 = 80.0;
/// From silent to loud, with a lightness that rises steadily.
const STOPS: [[f32; 3]; 6] = [
    [6., 6., 24.],
    [52., 22., 104.],
    [138., 38., 124.],
    [220., 76., 92.],
    [250., 158., 84.],
    [252., 250., 200.],
];

/// A magnitude spectrogram (bands x frames) as a PNG file, with the lowest band at the bottom.
///
/// Colours cover the 80 dB below the loudest value. A pixel is one band and one frame; past 8192 frames it
/// is the loudest of several, so that no click is lost.
///
/// ```
/// let magnitudes = sonodict::DMatrix::from_fn(40, 100, |band, frame| (band * frame) as f32);
/// assert!(sonodict::plot::spectrogram_png(magnitudes.as_view())?.starts_with(b"\x89PNG"));
/// # Ok::<(), sonodict::Error>(())
/// ```
pub fn spectrogram_png(magnitudes: DMatrixView<'_, f32>) -> Result<Vec<u8>> {
    let (bands, frames) = magnitudes.shape();
    if magnitudes.is_empty() || !magnitudes.iter().all(|value| (0.0..=f32::MAX).contains(value)) {
        return Err(Error::data(
            "the spectrogram is empty, or has values that are negative or not finite",
            "give magnitudes (decibels are not)",
        ));
    }
    check::within("bands", bands, 1..=sonodict_core::limits::BANDS)?;
    let (loudest, each) = (magnitudes.max().max(f32::MIN_POSITIVE), frames.div_ceil(WIDEST));
    let mut pixels = Vec::with_capacity(bands * frames.div_ceil(each));
    for band in (0..bands).rev() {
        pixels.extend((0..frames).step_by(each).map(|first| {
            let value = magnitudes.view((band, first), (1, each.min(frames - first))).max();
            (255.0 * (1.0 + 20.0 * (value / loudest).log10() / RANGE_DB)) as u8
        }));
    }
    encode(&pixels, frames.div_ceil(each), bands).map_err(|cause| {
        Error::data(format!("the picture cannot be encoded ({cause})"), "draw a smaller one")
    })
}

fn encode(pixels: &[u8], width: usize, height: usize) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette((0..=255).flat_map(colour).collect::<Vec<u8>>());
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(file)
}

fn colour(level: u8) -> [u8; 3] {
    let place = f32::from(level) / 256.0 * (STOPS.len() - 1) as f32;
    let (below, above) = (STOPS[place as usize], STOPS[place as usize + 1]);
    [0, 1, 2].map(|channel| (below[channel] + place.fract() * (above[channel] - below[channel])) as u8)
}
