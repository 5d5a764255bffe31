//! A dictionary of small time-frequency patches, shared by all frequencies.

mod encode;
mod grid;
mod learn;
mod locate;
mod pass;
mod sample;
mod sheet;
#[cfg(test)]
mod tests;
mod tiles;
mod trainable;

pub use {pass::PatchPass, sample::PatchSample, trainable::PatchAtoms};

use grid::Grid;
use sonodict_core::{
    Clips, Context, DMatrix, Dictionary, Fit, Fitted, Real, Restore, Result, Save, Settings, Source, Stage,
    State, check, limits, parameters,
};

parameters! {
    optional_serde;
    /// Learns a dictionary of small patches of a log spectrogram, and finds its atoms at every time and
    /// frequency.
    ///
    /// Each band first loses its mean over the training clips. A patch then loses its own mean, so the
    /// clip's level does not matter, and is divided by `sqrt(variance + contrast_floor)`. The patches `x`
    /// are whitened, and unit atoms `w` minimise `sum over x of min over w, h >= 0 of |x - w h|^2` by
    /// spherical k-means. An atom's activation is `max(0, w'x)`, averaged over the positions in each of
    /// `regions` ranges of frequency. See Coates and Ng (2012), "Learning feature representations with
    /// k-means".
    ///
    /// Learning reads a sample of bounded size. Encoding costs `2 atoms patch_bands patch_frames`
    /// operations a patch.
    ///
    /// ```
    /// # use sonodict_core::*;
    /// # use sonodict_factorize::PatchDictionary;
    /// let data = conformance::sample::<f32>(24, 6, 3);
    /// let model = PatchDictionary::default().atoms(8).regions(2).fit(&data, &Context::default())?.model;
    /// assert_eq!(model.transform(data.clips())?.rows(), 2 * 8);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct PatchDictionary {
        /// The number of atoms.
        atoms: usize = 128,
        /// The height of a patch. Input with fewer bands gets patches of its full height.
        patch_bands: usize = 12,
        /// The length of a patch. A clip's first and last frames are repeated to fill those at its ends.
        patch_frames: usize = 8,
        /// The step from one patch to the next in frequency.
        stride_bands: usize = 2,
        /// The step from one patch to the next in time.
        stride_frames: usize = 2,
        /// The number of frequency ranges that have activations of their own, if there are as many positions.
        regions: usize = 8,
        /// Whether each atom's negative is an atom too, which doubles the activations at almost no cost.
        both_signs: bool = false,
        /// Whether to add each activation's mean and maximum over all frequencies, which ignore pitch.
        whole_spectrum: bool = false,
        /// The variance, in the input's units, below which a patch is too faint to be given full contrast.
        contrast_floor: f64 = 0.1,
        /// What whitening adds to each eigenvalue, as a share of the mean one. More whitens less.
        whitening_floor: f64 = 1.0,
        /// The number of patches to learn from. Above 131,072 it is lowered to what the clips hold.
        patches: usize = 30_000,
        /// The most rounds of k-means. With none, the atoms are patches drawn at random.
        iterations: usize = 10,
        /// Stop when a round lowers the objective by less than this share of it.
        tolerance: f64 = 5e-3,
    }
}

impl Settings for PatchDictionary {
    fn check(&self) -> Result<()> {
        check::atoms("atoms", self.atoms)?;
        check::within("patch-bands", self.patch_bands, 1..=128)?;
        check::within("patch-frames", self.patch_frames, 1..=32)?;
        check::within("stride-bands", self.stride_bands, 1..=limits::BANDS)?;
        check::within("stride-frames", self.stride_frames, 1..=64)?;
        check::within("regions", self.regions, 1..=limits::BANDS)?;
        check::within("contrast-floor", self.contrast_floor, 1e-12..=1e12)?;
        check::within("whitening-floor", self.whitening_floor, 1e-6..=1e6)?;
        check::within("patches", self.patches, 1..=10_000_000)?;
        check::not_negative("tolerance", self.tolerance)
    }
}

impl<T: Real> Fit<T> for PatchDictionary {
    type Model = PatchDictionaryModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        PatchAtoms::learn(self, data, ctx).map(|fitted| Fitted::new(fitted.model.model(), fitted.trace))
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

/// A fitted [`PatchDictionary`]. Its output has a row for each atom in the lowest region, then in the next.
/// The negatives of a region's atoms follow them, and the mean and the maximum over the whole spectrum
/// follow as two more regions.
///
/// [`Stage::atoms`] gives an atom for each of those rows, placed at the middle of its region.
///
/// ```
/// # use sonodict_core::*;
/// # use sonodict_factorize::PatchDictionary;
/// let data = conformance::sample::<f32>(24, 6, 3);
/// let model = PatchDictionary::default().atoms(5).fit(&data, &Context::default())?.model;
/// assert_eq!(model.dictionary().shape(), (12 * 8, 5));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PatchDictionaryModel<T = f32> {
    settings: PatchDictionary,
    band_means: Vec<T>,
    dictionary: DMatrix<T>,
    /// Atoms x patch values: the atoms with whitening folded in. Each row sums to zero, so a patch's mean
    /// need not be removed.
    filters: DMatrix<T>,
    /// Each filter's response to the mean training patch.
    thresholds: Vec<T>,
}

impl<T: Real> PatchDictionaryModel<T> {
    /// The unit atoms before whitening, one a column, with their frames stacked, earliest first.
    pub fn dictionary(&self) -> &DMatrix<T> {
        &self.dictionary
    }

    fn grid(&self) -> Grid {
        Grid::new(&self.settings, self.band_means.len())
    }
}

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

impl<T: Real> Stage<T> for PatchDictionaryModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::rows(clips.rows(), self.band_means.len())?;
        encode::activations(self, clips)
    }

    fn receptive_field(&self) -> Option<usize> {
        Some(self.grid().frames)
    }

    fn locate(&self, clip: &Clips<T>, output: &Clips<T>, evidence: &DMatrix<T>) -> Option<DMatrix<T>> {
        Some(locate::evidence(self, clip.as_slice(), output.as_slice(), evidence.as_slice()))
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        Some(self)
    }
}

impl<T: Real> Save for PatchDictionaryModel<T> {
    fn save(&self) -> Result<State> {
        Ok(State::new(Self::KIND)
            .with("settings", &self.settings)
            .with_vector("band-means", &self.band_means)
            .with_matrix("dictionary", &self.dictionary)
            .with_matrix("filters", &self.filters)
            .with_vector("thresholds", &self.thresholds))
    }
}

impl<T: Real> Restore for PatchDictionaryModel<T> {
    const KIND: &'static str = "patch-dictionary";

    fn restore(state: &State) -> Result<Self> {
        let model = Self {
            settings: state.get("settings")?,
            band_means: state.vector("band-means")?,
            dictionary: state.matrix("dictionary")?,
            filters: state.matrix("filters")?,
            thresholds: state.vector("thresholds")?,
        };
        model.settings.check().map_err(|cause| state.damaged(cause))?;
        let (size, atoms) = (model.grid().patch_values(), model.settings.atoms);
        let shapes = (model.dictionary.shape(), model.filters.shape(), model.thresholds.len());
        state.check_shapes(size > 0 && shapes == ((size, atoms), (atoms, size), atoms))?;
        Ok(model)
    }
}
