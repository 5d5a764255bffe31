//! Where the patches of a spectrogram lie.

use super::settings::PatchDictionary;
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
    /// The lowest band of each position. They are spread evenly, so that the first and the last band are both covered.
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

    /// The cells that the bands at `position` have in a clip of `frames` frames, frame after frame from where the patch
    /// of `column` starts. The last frame repeats without end.
    #[inline(always)]
    pub fn cells(&self, position: usize, column: usize, frames: usize) -> impl Iterator<Item = Range<usize>> {
        (0..).map(move |offset| {
            let first = self.frame(column, offset).min(frames - 1) * self.bands + self.lowest_bands[position];
            first..first + self.height
        })
    }

    /// The frame `offset` frames after the start of the patch of `column`.
    #[inline(always)]
    pub fn frame(&self, column: usize, offset: usize) -> usize {
        (column * self.stride_frames + offset).saturating_sub((self.frames - 1) / 2)
    }
}
