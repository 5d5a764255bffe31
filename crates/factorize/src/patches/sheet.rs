//! A stretch of a clip, laid out so that the same value of neighbouring patches is adjacent.
//!
//! Each band has a *line* for each frame within a stride. No patch is ever copied, and the contrasts of many
//! columns are computed at once.

use super::grid::Grid;
use super::model::PatchDictionaryModel;
use super::tiles::MOST_COLUMNS;
use crate::layout::aligned::Aligned;
use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector, dispatched, transpose};
use std::ops::Range;

/// The most lanes in a vector.
const LANES: usize = 16;

pub(super) struct Sheet<T> {
    /// The lines, less their band's mean.
    values: Aligned<T>,
    /// The distance between bands.
    pitch: usize,
    /// Where each value of a patch lies, from its first.
    pub offsets: Vec<usize>,
    /// For each position and then each column, one over the patch's contrast.
    scales: Aligned<T>,
    /// The columns, with room for a last tile.
    width: usize,
}

impl<T: Real> Sheet<T> {
    pub fn new(model: &PatchDictionaryModel<T>, grid: &Grid, clip: &[T], columns: Range<usize>) -> Self {
        let (stride, width) =
            (grid.stride_frames, (columns.len() + MOST_COLUMNS / 2).next_multiple_of(LANES));
        let line = (width + (grid.frames - 1) / stride).next_multiple_of(LANES);
        let pitch = stride.min(grid.frames) * line;
        let frame = |frame: usize| {
            (0..grid.height).map(move |band| band * pitch + frame % stride * line + frame / stride)
        };
        let mut sheet = Self {
            values: Aligned::zeros(grid.bands * pitch),
            pitch,
            offsets: (0..grid.frames).flat_map(frame).collect(),
            scales: Aligned::zeros(grid.positions * width),
            width,
        };
        fill(&mut sheet, model, grid, clip, columns.start);
        sheet
    }

    /// The values from the first of a patch on.
    #[inline(always)]
    pub fn patch(&self, lowest_band: usize, column: usize) -> &[T] {
        &self.values[lowest_band * self.pitch + column..]
    }

    /// The scales of the patches at `position`, from `column` on.
    #[inline(always)]
    pub fn scales(&self, position: usize, column: usize) -> &[T] {
        &self.scales[position * self.width + column..]
    }
}

dispatched! {
    fn fill<T: Real, S: Simd>(
        simd: S,
        sheet: &mut Sheet<T>,
        model: &PatchDictionaryModel<T>,
        grid: &Grid,
        clip: &[T],
        first: usize,
    ) {
        let (lines, last) = (grid.stride_frames.min(grid.frames), clip.len() / grid.bands - 1);
        let (line, lanes) = (sheet.pitch / lines, Vector::<T, S>::LANES);
        for offset in 0..lines {
            let frame = |column: usize| &clip[grid.frame(first + column, offset).min(last) * grid.bands..];
            transpose::<T, S>(frame, (grid.bands, line), &mut sheet.values[offset * line..], sheet.pitch);
        }
        for (band, &mean) in sheet.values.chunks_exact_mut(sheet.pitch).zip(&model.band_means) {
            for values in band.chunks_exact_mut(lanes) {
                (Vector::load(simd, values) - Vector::splat(simd, mean)).store(values);
            }
        }

        // A patch's variance is the mean of its bands' variances, plus the variance of their means.
        let [zero, one, floor, per_frame, per_band] =
            [0.0, 1.0, model.settings.contrast_floor, 1.0 / grid.frames as f64, 1.0 / grid.height as f64];
        let (zero, one) = (Vector::splat(simd, T::of(zero)), Vector::splat(simd, T::of(one)));
        let (per_frame, per_band) = (Vector::splat(simd, T::of(per_frame)), Vector::splat(simd, T::of(per_band)));
        let frames = Vec::from_iter(sheet.offsets.iter().step_by(grid.height).copied());
        let mut moments = Aligned::<T>::zeros(2 * lanes * grid.bands);
        for column in (0..sheet.width).step_by(lanes) {
            for band in 0..grid.bands {
                // Measuring from the first frame keeps the two sums from cancelling, however loud the band is.
                let (values, mut sum, mut squares) = (&sheet.values[band * sheet.pitch + column..], zero, zero);
                let origin = Vector::load(simd, values);
                for &frame in &frames[1..] {
                    let rise = Vector::load(simd, &values[frame..frame + lanes]) - origin;
                    (sum, squares) = (sum + rise, rise.mul_add(rise, squares));
                }
                let mean = sum * per_frame;
                let moments = &mut moments[2 * lanes * band..][..2 * lanes];
                (origin + mean).store(moments);
                mean.neg_mul_add(mean, squares * per_frame).store(&mut moments[lanes..]);
            }
            for (position, &lowest) in grid.lowest_bands.iter().enumerate() {
                let (bands, mut sum, mut squares) = (&moments[2 * lanes * lowest..][..2 * lanes * grid.height], zero, zero);
                let origin = Vector::load(simd, bands);
                for band in bands.chunks_exact(2 * lanes) {
                    let (rise, variance) = (Vector::load(simd, band) - origin, Vector::load(simd, &band[lanes..]));
                    (sum, squares) = (sum + rise, squares + rise.mul_add(rise, variance));
                }
                let variance = (sum * per_band).neg_mul_add(sum * per_band, squares * per_band).max(zero);
                let contrast = (variance + Vector::splat(simd, T::of(floor))).sqrt();
                (one / contrast).store(&mut sheet.scales[position * sheet.width + column..]);
            }
        }
    }
}
