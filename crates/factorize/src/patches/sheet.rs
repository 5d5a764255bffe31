//! A stretch of a clip, laid out so that the same value of patches four columns apart is adjacent.
//!
//! Four neighbouring columns are a *quad*. Each band has a *line* for each frame from one quad to the next. No patch is
//! ever copied, and the contrasts of many columns are computed at once.

use super::grid::Grid;
use super::model::PatchDictionaryModel;
use crate::layout::aligned::Aligned;
use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector, dispatched, transpose};
use std::ops::Range;

/// The most lanes in a vector.
pub(super) const LANES: usize = 16;
/// The columns in a quad.
pub(super) const QUAD: usize = 4;

pub(super) struct Sheet<T> {
    /// The lines, less their band's mean.
    values: Aligned<T>,
    /// The distances between lines and between bands.
    line: usize,
    pitch: usize,
    stride_frames: usize,
    /// For each column of a quad, where each value of its patch lies from the start of the quad's lowest band.
    pub offsets: [Vec<usize>; QUAD],
    /// For each position, column of a quad and quad, one over the patch's contrast.
    scales: Aligned<T>,
    /// The quads, rounded up to whole vectors.
    pub quads: usize,
}

impl<T: Real> Sheet<T> {
    pub fn new(model: &PatchDictionaryModel<T>, grid: &Grid, clip: &[T], columns: Range<usize>) -> Self {
        let (stride_frames, used) = (grid.stride_frames, columns.len().div_ceil(QUAD));
        // The last run of taps may be filled up with three more.
        let (quads, beyond) = (used.next_multiple_of(LANES), ((grid.frames - 1) / stride_frames + 6) / QUAD);
        // The lanes of unused quads read on into the next line.
        let line = (used + beyond).next_multiple_of(LANES / 2);
        let pitch = QUAD * stride_frames.min(grid.frames) * line;
        let (values, scales) =
            (Aligned::zeros(grid.bands * pitch + LANES), Aligned::zeros(grid.positions * QUAD * quads));
        let mut sheet =
            Self { values, line, pitch, stride_frames, offsets: Default::default(), scales, quads };
        sheet.offsets = std::array::from_fn(|column| {
            let mut offsets = Vec::with_capacity(grid.patch_values());
            for first in (0..grid.frames).map(|frame| sheet.offset(column * stride_frames + frame)) {
                offsets.extend((0..grid.height).map(|band| band * pitch + first));
            }
            offsets
        });
        fill(&mut sheet, model, grid, clip, columns.start, used + beyond);
        sheet
    }

    /// Where a band has the value that comes `frames` after the first of a quad.
    #[inline(always)]
    pub fn offset(&self, frames: usize) -> usize {
        let (column, phase) = (frames / self.stride_frames, frames % self.stride_frames);
        (phase * QUAD + column % QUAD) * self.line + column / QUAD
    }

    /// The values from the first of `quad` in `band` on.
    #[inline(always)]
    pub fn band(&self, band: usize, quad: usize) -> &[T] {
        &self.values[band * self.pitch + quad..]
    }

    /// The scales of the patches at `position`, in `column` and in every fourth after it.
    #[inline(always)]
    pub fn scales(&self, position: usize, column: usize) -> &[T] {
        &self.scales[(position * QUAD + column % QUAD) * self.quads + column / QUAD..]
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
        quads: usize,
    ) {
        let (last, lanes) = (clip.len() / grid.bands - 1, Vector::<T, S>::LANES);
        for line in 0..sheet.pitch / sheet.line {
            let frame = |quad: usize| {
                &clip[grid.frame(first + quad * QUAD + line % QUAD, line / QUAD).min(last) * grid.bands..]
            };
            transpose::<T, S>(frame, (grid.bands, quads), &mut sheet.values[line * sheet.line..], sheet.pitch);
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
        let frames = sheet.offsets.each_ref().map(|own| Vec::from_iter(own.iter().step_by(grid.height).copied()));
        let mut moments = Aligned::<T>::zeros(2 * lanes * grid.bands);
        for at in (0..QUAD * sheet.quads).step_by(lanes) {
            let (frames, quad) = (&frames[at / sheet.quads], at % sheet.quads);
            for band in 0..grid.bands {
                // Measuring from the first frame keeps the two sums from cancelling, however loud the band is.
                let (values, mut sum, mut squares) = (&sheet.values[band * sheet.pitch + quad..], zero, zero);
                let origin = Vector::load(simd, &values[frames[0]..]);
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
                (one / contrast).store(&mut sheet.scales[position * QUAD * sheet.quads + at..]);
            }
        }
    }
}
