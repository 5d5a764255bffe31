//! A patch dictionary as a step: its activations, its atoms and where its evidence lies.

use super::model::PatchDictionaryModel;
use super::{encode, locate};
use sonodict_core::{Clips, DMatrix, Dictionary, PoolsByMean, Real, Result, Stage, check};

impl<T: Real> Stage<T> for PatchDictionaryModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::rows(clips.rows(), self.band_means.len())?;
        encode::activations(self, clips)
    }

    fn receptive_field(&self) -> Option<usize> {
        Some(self.settings.patch_frames)
    }

    fn locate(&self, clip: &Clips<T>, output: &Clips<T>, evidence: &DMatrix<T>) -> Option<DMatrix<T>> {
        Some(locate::evidence(self, clip.as_slice(), output.as_slice(), evidence.as_slice()))
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        // The atoms of every row, each of full height, can be far larger than the model.
        let grid = self.grid();
        check::size(grid.bands * grid.frames, grid.rows(self.dictionary.ncols())).is_ok().then_some(self)
    }
}

impl<T: Real> PoolsByMean for PatchDictionaryModel<T> {}

impl<T: Real> Dictionary<T> for PatchDictionaryModel<T> {
    fn atoms(&self) -> DMatrix<T> {
        let (grid, count) = (self.grid(), self.dictionary.ncols());
        DMatrix::from_fn(grid.bands * grid.frames, grid.rows(count), |row, atom| {
            let (block, negative) = (atom / (count * grid.signs), atom / count % grid.signs == 1);
            let region = if block < grid.regions { grid.region(block) } else { 0..grid.positions };
            let lowest = (grid.lowest_bands[region.start] + grid.lowest_bands[region.end - 1]) / 2;
            let band = (row % grid.bands).checked_sub(lowest).filter(|&band| band < grid.height);
            band.map_or(T::zero(), |band| {
                let value = self.dictionary[(row / grid.bands * grid.height + band, atom % count)];
                if negative { -value } else { value }
            })
        })
    }

    fn patches(&self) -> Option<Vec<DMatrix<T>>> {
        let grid = self.grid();
        let atoms = self.dictionary.as_slice().chunks_exact(grid.patch_values());
        let signed = |&sign: &f64| {
            atoms.clone().map(move |atom| {
                DMatrix::from_iterator(
                    grid.height,
                    grid.frames,
                    atom.iter().map(|&value| value * T::of(sign)),
                )
            })
        };
        Some([1.0, -1.0][..grid.signs].iter().flat_map(signed).collect())
    }
}
