//! The atoms as parameters that a gradient can move.

use super::gradient::PatchGradient;
#[cfg(feature = "serde")]
use super::grid::Grid;
use super::model::PatchDictionaryModel;
use super::settings::PatchDictionary;
use sonodict_core::{DMatrix, Real};
#[cfg(feature = "serde")]
use sonodict_core::{Result, Settings, State};
use sonodict_kernels::{gemm_add, normalize_columns, product, view, view_mut};

/// A patch dictionary before whitening is folded into its atoms, which is the form that gradient descent moves.
/// [`learn`](Self::learn) gives a start, [`model`](Self::model) encodes, and [`gradient`](Self::gradient) turns the sums of
/// a [`PatchGradient`] into a step.
#[derive(Clone, Debug)]
pub struct TrainablePatches<T> {
    pub(super) settings: PatchDictionary,
    pub(super) band_means: Vec<T>,
    pub(super) mean_patch: DMatrix<T>,
    pub(super) whiten: DMatrix<T>,
    pub(super) color: DMatrix<T>,
    /// The whitened atoms, one a column.
    pub atoms: DMatrix<T>,
    /// How far above its response to the mean patch each atom's threshold lies, as one column.
    pub biases: DMatrix<T>,
}

impl<T: Real> TrainablePatches<T> {
    /// The stage that encodes with these atoms and biases.
    pub fn model(&self) -> PatchDictionaryModel<T> {
        let mut filters = product(view(&self.whiten), view(&self.atoms));
        filters.as_mut_slice().chunks_exact_mut(self.atoms.nrows()).for_each(remove_mean);
        let thresholds = product(view(&filters).transpose(), view(&self.mean_patch)) + &self.biases;
        let mut dictionary = product(view(&self.color), view(&self.atoms));
        normalize_columns(&mut dictionary);
        PatchDictionaryModel {
            settings: self.settings.clone(),
            band_means: self.band_means.clone(),
            dictionary,
            filters: filters.transpose(),
            thresholds: thresholds.data.into(),
            prepared: Default::default(),
        }
    }

    /// The gradient in the atoms and in the biases, from the sums of a [`PatchGradient`].
    pub fn gradient(&self, sums: PatchGradient<'_, T>) -> [DMatrix<T>; 2] {
        let mut filters = sums.filter_gradient.transpose();
        gemm_add(
            view_mut(&mut filters),
            T::one(),
            view(&self.mean_patch),
            view(&sums.bias_gradient).transpose(),
        );
        filters.as_mut_slice().chunks_exact_mut(self.atoms.nrows()).for_each(remove_mean);
        [product(view(&self.whiten), view(&filters)), sums.bias_gradient]
    }

    /// The saved form, as a part of a trainer's state.
    #[cfg(feature = "serde")]
    pub fn save(&self) -> State {
        State::new("patch-atoms")
            .with("settings", &self.settings)
            .with_vector("band-means", &self.band_means)
            .with_matrix("mean-patch", &self.mean_patch)
            .with_matrix("whiten", &self.whiten)
            .with_matrix("color", &self.color)
            .with_matrix("atoms", &self.atoms)
            .with_matrix("biases", &self.biases)
    }

    /// The inverse of [`save`](Self::save).
    #[cfg(feature = "serde")]
    pub fn restore(state: &State) -> Result<Self> {
        let (settings, band_means): (PatchDictionary, _) =
            (state.get("settings")?, state.vector("band-means")?);
        settings.check().map_err(|cause| state.damaged(cause))?;
        let size = Grid::new(&settings, band_means.len()).patch_values();
        let matrix = |name, shape| {
            let matrix = state.matrix(name)?;
            state.check_shapes(size > 0 && matrix.shape() == shape).map(|()| matrix)
        };
        Ok(Self {
            mean_patch: matrix("mean-patch", (size, 1))?,
            whiten: matrix("whiten", (size, size))?,
            color: matrix("color", (size, size))?,
            atoms: matrix("atoms", (size, settings.atoms))?,
            biases: matrix("biases", (settings.atoms, 1))?,
            settings,
            band_means,
        })
    }
}

fn remove_mean<T: Real>(values: &mut [T]) {
    let mean = T::of(values.iter().map(|value| value.as_f64()).sum::<f64>() / values.len() as f64);
    values.iter_mut().for_each(|value| *value -= mean);
}
