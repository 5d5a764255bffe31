//! Features of the spectrogram as an image.

use super::compress::decibels;
use super::resize::resize;
use sonodict_core::{Axes, Clips, DMatrix, Featurizer, Real, Result, Settings, check};
use std::f64::consts::TAU;

/// The most that one direction counts in a normalised block, as in Dalal and Triggs (2005).
const CLIP: f64 = 0.2;
/// The gradient, in decibels a pixel, below which a block counts as flat and is not amplified.
const FLAT: f64 = 0.01;

sonodict_core::parameters! {
    optional_serde;
    /// Histograms of oriented gradients (HOG) and the subband power distribution (SPD) of a clip.
    ///
    /// The magnitudes are taken to decibels, resized to a fixed image and smoothed. HOG: each cell of the
    /// image has a histogram of gradient direction, weighted by gradient size and normalised in each block
    /// of 2 x 2 cells; the histograms are averaged over time. SPD: each band has a histogram of its level
    /// over time, between the clip's peak and `floor_db` below it. Neither depends on the clip's gain.
    ///
    /// The features are `ceil(image_bands / cell_pixels) directions` of HOG, then `image_bands levels` of
    /// SPD, each from the lowest band up. The cost is linear in the pixels.
    pub struct HogSpd {
        /// The height of the image.
        image_bands: usize = 64,
        /// The width of the image.
        image_frames: usize = 256,
        /// How many times the image is smoothed over 3 x 3 pixels.
        smoothing_passes: usize = 1,
        /// The side of a cell.
        cell_pixels: usize = 4,
        /// The number of gradient directions in a full turn.
        directions: usize = 16,
        /// The number of levels in a band's histogram.
        levels: usize = 12,
        /// How far below the clip's largest value its bands are floored.
        floor_db: f64 = 80.0,
    }
}
sonodict_core::saved_as_settings!(HogSpd, "hog-spd", optional_serde);

impl Settings for HogSpd {
    fn check(&self) -> Result<()> {
        check::within("image-bands", self.image_bands, 1..=1024)?;
        check::within("image-frames", self.image_frames, 1..=1024)?;
        check::within("smoothing-passes", self.smoothing_passes, 0..=100)?;
        check::within("cell-pixels", self.cell_pixels, 2..=1024)?;
        check::within("directions", self.directions, 2..=64)?;
        check::within("levels", self.levels, 2..=256)?;
        check::within("floor-db", self.floor_db, 1.0..=300.0)
    }
}

impl<T: Real> Featurizer<T> for HogSpd {
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        self.check()?;
        check::nonnegative("HOG", clips.as_slice(), clips.rows())?;
        let features = clips.map(Axes::default(), |index| {
            let (levels, floor) = decibels(clips.clip_slice(index), self.floor_db);
            let above_floor: Vec<f64> = levels.iter().map(|&level| (level - floor).as_f64()).collect();
            check::size(self.image_bands, clips.span(index).len())?;
            let bands = resize(&above_floor, clips.rows(), (self.image_bands, clips.span(index).len()));
            let image = resize(bands.as_slice(), self.image_bands, (self.image_bands, self.image_frames));
            let image = (0..self.smoothing_passes).fold(image, |image, _| smooth(&smooth(&image)));
            let features = [self.gradient_histograms(&image), self.level_histograms(&bands)].concat();
            Ok(DMatrix::from_iterator(features.len(), 1, features.into_iter().map(T::of)))
        })?;
        Ok(features.into_matrix())
    }

    /// Each histogram belongs to some bands of the image, and to no time.
    fn locate_features(&self, _: &Clips<T>, _: &[T], evidence: &[T]) -> Option<DMatrix<T>> {
        let (gradients, levels) = evidence.split_at(evidence.len() - self.image_bands * self.levels);
        let sum = |histograms: &[T], size: usize, at: usize| {
            histograms[at * size..][..size].iter().copied().sum::<T>()
        };
        Some(DMatrix::from_fn(self.image_bands, 1, |band, _| {
            let cell = band / self.cell_pixels;
            let height = self.cell_pixels.min(self.image_bands - cell * self.cell_pixels);
            sum(gradients, self.directions, cell) / T::of(height as f64) + sum(levels, self.levels, band)
        }))
    }
}

/// The indices before and after `index` among `count`, where an end stands for what lies past it.
fn neighbours(index: usize, count: usize) -> (usize, usize) {
    (index.saturating_sub(1), (index + 1).min(count - 1))
}

/// Smooths down the columns and transposes, so that two calls smooth both ways.
fn smooth(image: &DMatrix<f64>) -> DMatrix<f64> {
    DMatrix::from_fn(image.ncols(), image.nrows(), |column, row| {
        let (below, above) = neighbours(row, image.nrows());
        0.5 * image[(row, column)] + 0.25 * (image[(below, column)] + image[(above, column)])
    })
}

/// Shares `weight` between the two bins around `position`. The last bin is followed by the first.
fn vote(histogram: &mut [f64], position: f64, weight: f64) {
    let bin = position as usize;
    let share = position - bin as f64;
    histogram[bin % histogram.len()] += weight * (1.0 - share);
    histogram[(bin + 1) % histogram.len()] += weight * share;
}

impl HogSpd {
    fn gradient_histograms(&self, image: &DMatrix<f64>) -> Vec<f64> {
        let (side, directions) = (self.cell_pixels, self.directions);
        let (high, wide) = (image.nrows().div_ceil(side), image.ncols().div_ceil(side));
        let mut cells = vec![vec![0.0; directions]; high * wide];
        for frame in 0..image.ncols() {
            let (before, after) = neighbours(frame, image.ncols());
            for band in 0..image.nrows() {
                let (below, above) = neighbours(band, image.nrows());
                let in_time = image[(band, after)] - image[(band, before)];
                let in_pitch = image[(above, frame)] - image[(below, frame)];
                let turns = in_pitch.atan2(in_time) / TAU + 1.0;
                let size = (in_time * in_time + in_pitch * in_pitch).sqrt() / 2.0;
                vote(&mut cells[frame / side * high + band / side], turns * directions as f64, size);
            }
        }

        let energies = cells.iter().map(|cell| cell.iter().map(|count| count * count).sum::<f64>());
        let energy = DMatrix::from_iterator(high, wide, energies);
        let flat = 4.0 * (FLAT * (side * side) as f64).powi(2);
        let mut means = vec![0.0; high * directions];
        for (index, cell) in cells.iter().enumerate() {
            let (row, column) = (index % high, index / high);
            let ((below, above), (before, after)) = (neighbours(row, high), neighbours(column, wide));
            for corner in [(below, before), (below, after), (above, before), (above, after)] {
                let block =
                    energy[index] + energy[corner] + energy[(corner.0, column)] + energy[(row, corner.1)];
                let scale = (block + flat).sqrt().recip();
                for (mean, count) in means[row * directions..].iter_mut().zip(cell) {
                    *mean += (count * scale).min(CLIP) / (4 * wide) as f64;
                }
            }
        }
        means
    }

    fn level_histograms(&self, bands: &DMatrix<f64>) -> Vec<f64> {
        let mut histograms = vec![0.0; bands.nrows() * self.levels];
        for frame in bands.as_slice().chunks_exact(bands.nrows()) {
            for (histogram, level) in histograms.chunks_exact_mut(self.levels).zip(frame) {
                let position = (level / self.floor_db).clamp(0.0, 1.0) * (self.levels - 1) as f64;
                vote(histogram, position, 1.0 / bands.ncols() as f64);
            }
        }
        histograms
    }
}
