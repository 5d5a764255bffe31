//! Where the patches of a spectrogram lie.

use super::PatchDictionary;
use sonodict_core::Real;
use std::ops::Range;

/// Patches lie at `positions` heights in each column of the output.
pub(super) struct Grid {
    /// The bands of the input.
    pub bands: usize,
    /// The bands of a patch.
    pub height: usize,
    /// The frames of a patch.
    pub frames: usize,
    pub stride_frames: usize,
    pub positions: usize,
    /// Of each position. They are spread evenly, so that the first and the last band are both covered.
    pub lowest_bands: Vec<usize>,
    pub regions: usize,
    /// The first position of each region, and then their number.
    borders: Vec<usize>,
    /// The rows that an atom has in a region: two if its negative counts.
    pub signs: usize,
    pub whole_spectrum: bool,
}

impl Grid {
    pub fn new(settings: &PatchDictionary, bands: usize) -> Self {
        let height = settings.patch_bands.min(bands);
        let positions = (bands - height).div_ceil(settings.stride_bands) + 1;
        let (frames, stride_frames) = (settings.patch_frames, settings.stride_frames);
        let (regions, whole_spectrum) = (settings.regions.min(positions), settings.whole_spectrum);
        let signs = 1 + usize::from(settings.both_signs);
        let lowest_bands =
            (0..positions).map(|position| position * (bands - height) / (positions - 1).max(1)).collect();
        let borders = (0..=regions).map(|region| region * positions / regions).collect();
        Self {
            bands,
            height,
            frames,
            stride_frames,
            positions,
            lowest_bands,
            regions,
            borders,
            signs,
            whole_spectrum,
        }
    }

    /// The rows of output.
    #[inline(always)]
    pub fn rows(&self, atoms: usize) -> usize {
        (self.regions + if self.whole_spectrum { 2 } else { 0 }) * self.signs * atoms
    }

    #[inline(always)]
    pub fn patch_values(&self) -> usize {
        self.height * self.frames
    }

    /// The columns of output for a clip of `frames` frames.
    pub fn columns(&self, frames: usize) -> usize {
        frames.div_ceil(self.stride_frames)
    }

    /// The positions in a region.
    #[inline(always)]
    pub fn region(&self, region: usize) -> Range<usize> {
        self.borders[region]..self.borders[region + 1]
    }

    /// The rows of output of a region, or of one of the two blocks after the regions.
    #[inline(always)]
    pub fn block(&self, block: usize, atoms: usize) -> Range<usize> {
        block * self.signs * atoms..(block + 1) * self.signs * atoms
    }

    /// Fills `strip` with the bands at `position`, less their `means`, frame after frame from where the
    /// patch of `column` starts.
    #[inline(always)]
    pub fn cut<T: Real>(&self, clip: &[T], means: &[T], position: usize, column: usize, strip: &mut [T]) {
        let (lowest, last) = (self.lowest_bands[position], clip.len() / self.bands - 1);
        let means = &means[lowest..lowest + self.height];
        for (offset, out) in strip.chunks_exact_mut(self.height).enumerate() {
            let frame = self.frame(column, offset).min(last);
            let values = &clip[frame * self.bands + lowest..][..self.height];
            out.iter_mut().zip(values).zip(means).for_each(|((out, &value), &mean)| *out = value - mean);
        }
    }

    /// The adjoint of [`cut`](Self::cut): adds each value of `strip` to the cell that it was cut from.
    #[inline(always)]
    pub fn add_back<T: Real>(&self, strip: &[T], position: usize, column: usize, cells: &mut [T]) {
        let (lowest, last) = (self.lowest_bands[position], cells.len() / self.bands - 1);
        for (offset, values) in strip.chunks_exact(self.height).enumerate() {
            let cells = &mut cells[self.frame(column, offset).min(last) * self.bands + lowest..];
            cells.iter_mut().zip(values).for_each(|(cell, &value)| *cell += value);
        }
    }

    /// The frame `offset` frames after the start of the patch of `column`.
    #[inline(always)]
    pub fn frame(&self, column: usize, offset: usize) -> usize {
        (column * self.stride_frames + offset).saturating_sub((self.frames - 1) / 2)
    }
}
