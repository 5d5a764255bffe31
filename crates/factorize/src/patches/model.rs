//! A fitted patch dictionary, and its saved form.

use super::grid::Grid;
use super::settings::PatchDictionary;
use super::winograd::Filters;
use sonodict_core::{DMatrix, Real, Restore, Save, serialized_as_state};
#[cfg(feature = "serde")]
use sonodict_core::{Result, Settings, State};
use std::sync::{Arc, OnceLock};

/// A fitted [`PatchDictionary`]. Its output has a row for each atom in the lowest region, then in the next.
/// The negatives of a region's atoms follow them, and the mean and the maximum over the whole spectrum
/// follow as two more regions.
///
/// [`Dictionary::atoms`](crate::Dictionary::atoms) gives an atom for each of those rows, placed at the middle of its region.
#[derive(Clone, Debug, PartialEq)]
pub struct PatchDictionaryModel<T = f32> {
    pub(super) settings: PatchDictionary,
    pub(super) band_means: Vec<T>,
    pub(super) dictionary: DMatrix<T>,
    /// Atoms x patch values: the atoms with whitening folded in. Each row sums to zero, so a patch's mean
    /// need not be removed.
    pub(super) filters: DMatrix<T>,
    /// Each filter's response to the mean training patch.
    pub(super) thresholds: Vec<T>,
    pub(super) prepared: Prepared<T>,
}

/// The filters as the encoder takes them, once it has run. They follow from the rest of the model.
#[derive(Clone, Default)]
pub(super) struct Prepared<T>(OnceLock<Arc<Filters<T>>>);

impl<T> PartialEq for Prepared<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> std::fmt::Debug for Prepared<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

impl<T: Real> PatchDictionaryModel<T> {
    /// The unit atoms before whitening, one a column, with their frames stacked, earliest first.
    pub fn dictionary(&self) -> &DMatrix<T> {
        &self.dictionary
    }

    pub(super) fn prepared(&self) -> &Filters<T> {
        self.prepared.0.get_or_init(|| Arc::new(Filters::new(self, &self.grid())))
    }

    pub(super) fn grid(&self) -> Grid {
        Grid::new(&self.settings, self.band_means.len())
    }
}

impl<T: Real> Save for PatchDictionaryModel<T> {
    #[cfg(feature = "serde")]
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

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let model = Self {
            settings: state.get("settings")?,
            band_means: state.vector("band-means")?,
            dictionary: state.matrix("dictionary")?,
            filters: state.matrix("filters")?,
            thresholds: state.vector("thresholds")?,
            prepared: Prepared::default(),
        };
        model.settings.check().map_err(|cause| state.damaged(cause))?;
        let (size, atoms) = (model.grid().patch_values(), model.settings.atoms);
        let shapes = (model.dictionary.shape(), model.filters.shape(), model.thresholds.len());
        state.check_shapes(size > 0 && shapes == ((size, atoms), (atoms, size), atoms))?;
        Ok(model)
    }
}

serialized_as_state!(PatchDictionaryModel<T>);
