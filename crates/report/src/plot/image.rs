//! Matrices as pixels, with the lowest band at the bottom.

use super::colours::{AGAINST, FOR, mix, of_level, rgb};
use sonodict_core::{DMatrixView, Error, Result, check};

/// The range of levels that the colours cover.
pub(crate) const RANGE_DB: f32 = 80.0;

/// Rows of pixels, from the top.
#[derive(Clone, Debug)]
pub(crate) struct Image {
    width: usize,
    height: usize,
    pixels: Pixels,
}

#[derive(Clone, Debug)]
enum Pixels {
    /// From silent, at 0, to loudest.
    Levels(Vec<u8>),
    Colours(Vec<[u8; 3]>),
}

/// A magnitude spectrogram (bands x frames) as a bare PNG file, with the lowest band at the bottom.
/// [`spectrogram`](super::spectrogram) draws one with axes.
///
/// Colours cover the 80 dB below the loudest value. A pixel is one band and one frame; past 8192 frames it
/// is the loudest of several, so that no click is lost.
pub fn spectrogram_png(magnitudes: DMatrixView<'_, f32>) -> Result<Vec<u8>> {
    /// Viewers refuse much wider pictures.
    const WIDEST: usize = 8192;
    let (bands, frames) = magnitudes.shape();
    let magnitudes = magnitudes.into_owned();
    check_magnitudes(magnitudes.as_slice())?;
    check::within("bands", bands, 1..=sonodict_core::limits::BANDS)?;
    let each = frames.div_ceil(WIDEST);
    let starts = Vec::from_iter((0..frames).step_by(each).chain([frames]));
    let loudest = Cells::within(magnitudes.as_slice(), &starts, &edges(bands, bands), f32::max);
    Ok(loudest.image_of_levels().png())
}

pub(super) fn check_magnitudes(values: &[f32]) -> Result<()> {
    if values.is_empty() || !values.iter().all(|value| (0.0..=f32::MAX).contains(value)) {
        return Err(Error::data(
            "the spectrogram is empty, or has values that are negative or not finite",
            "give magnitudes (decibels are not)",
        ));
    }
    Ok(())
}

/// The borders that cut `count` things into at most `most` even runs.
fn edges(count: usize, most: usize) -> Vec<usize> {
    let runs = count.min(most);
    (0..=runs).map(|run| run * count / runs).collect()
}

/// A value for each pixel, in rows from the top.
struct Cells {
    values: Vec<f32>,
    width: usize,
}

impl Cells {
    /// Frames of `bands` values each, in no more cells than `size` has pixels. `merge` makes one value of two.
    fn new(frames: &[f32], bands: usize, size: (f64, f64), merge: impl Fn(f32, f32) -> f32) -> Self {
        Self::within(
            frames,
            &edges(frames.len() / bands, size.0 as usize),
            &edges(bands, size.1 as usize),
            merge,
        )
    }

    fn within(frames: &[f32], columns: &[usize], rows: &[usize], merge: impl Fn(f32, f32) -> f32) -> Self {
        let (width, height, bands) = (columns.len() - 1, rows.len() - 1, rows[rows.len() - 1]);
        let (mut values, mut merged) = (vec![0.0; width * height], vec![0.0; bands]);
        for (x, span) in columns.windows(2).enumerate() {
            merged.fill(0.0);
            for frame in frames[span[0] * bands..span[1] * bands].chunks_exact(bands) {
                merged.iter_mut().zip(frame).for_each(|(all, &value)| *all = merge(*all, value));
            }
            for (y, span) in rows.windows(2).rev().enumerate() {
                values[y * width + x] = merged[span[0]..span[1]].iter().copied().fold(0.0, &merge);
            }
        }
        Self { values, width }
    }

    /// From 0, at `RANGE_DB` below the loudest cell, to 1.
    fn levels(&self) -> impl Iterator<Item = f32> {
        let loudest = self.values.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        self.values.iter().map(move |value| (1.0 + 20.0 * (value / loudest).log10() / RANGE_DB).max(0.0))
    }

    fn image(&self, pixels: Pixels) -> Image {
        Image { width: self.width, height: self.values.len() / self.width, pixels }
    }

    fn image_of_levels(&self) -> Image {
        self.image(Pixels::Levels(self.levels().map(|level| (255.0 * level) as u8).collect()))
    }
}

impl Image {
    /// The `frames` of a spectrogram, for a place of `size` pixels. A pixel is the loudest of its cells.
    pub(crate) fn of_levels(frames: &[f32], bands: usize, size: (f64, f64)) -> Self {
        Cells::new(frames, bands, size, f32::max).image_of_levels()
    }

    /// A spectrogram in grey, under the colours of its `evidence`.
    pub(crate) fn of_evidence(frames: &[f32], evidence: &[f32], bands: usize, size: (f64, f64)) -> Self {
        let sums = Cells::new(evidence, bands, size, |a, b| a + b);
        // A few cells are far above the rest, and would leave all others pale.
        let mut strengths = Vec::from_iter(sums.values.iter().map(|sum| sum.abs()));
        let strongest = strengths.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let full = strengths
            .select_nth_unstable_by(sums.values.len() * 99 / 100, f32::total_cmp)
            .1
            .max(0.15 * strongest);
        let (loudest, inks) = (Cells::new(frames, bands, size, f32::max), [AGAINST, FOR].map(rgb));
        let pixel = |(level, &sum): (f32, &f32)| {
            let grey = [(250.0 - 140.0 * level * level) as u8; 3];
            mix(grey, inks[usize::from(sum > 0.0)], (sum.abs() / full).min(1.0))
        };
        sums.image(Pixels::Colours(loudest.levels().zip(&sums.values).map(pixel).collect()))
    }

    /// An atom's `frames` on a linear scale, from its lowest value to its highest.
    pub(crate) fn of_atom(frames: &[f32], bands: usize, size: (f64, f64)) -> Self {
        let lowest = frames.iter().copied().fold(f32::MAX, f32::min);
        let cells =
            Cells::new(&Vec::from_iter(frames.iter().map(|value| value - lowest)), bands, size, f32::max);
        let highest = cells.values.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        cells.image(Pixels::Levels(
            cells.values.iter().map(|value| (255.0 * (value / highest)) as u8).collect(),
        ))
    }

    /// The colours of all levels, with the quietest on the left.
    pub(crate) fn scale() -> Self {
        Self { width: 256, height: 1, pixels: Pixels::Levels((0..=255).collect()) }
    }

    pub(crate) fn of_colours(colours: Vec<[u8; 3]>, width: usize) -> Self {
        Self { width, height: colours.len() / width, pixels: Pixels::Colours(colours) }
    }

    pub(super) fn png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        let bytes = match &self.pixels {
            Pixels::Levels(levels) => {
                encoder.set_color(png::ColorType::Indexed);
                encoder.set_palette((0..=255).flat_map(of_level).collect::<Vec<u8>>());
                levels
            }
            Pixels::Colours(colours) => {
                encoder.set_color(png::ColorType::Rgb);
                // The usual setting takes several times as long as explaining a clip does.
                encoder.set_compression(png::Compression::Fast);
                colours.as_flattened()
            }
        };
        let written =
            encoder.write_header().and_then(|mut writer| writer.write_image_data(bytes).and(writer.finish()));
        written.expect("an image has a pixel, its bytes fit its size, and memory takes any write");
        file
    }
}
