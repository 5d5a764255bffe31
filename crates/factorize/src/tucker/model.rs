//! Fitted Tucker-2 dictionaries.

use super::coder::{Coder, Effort};
use super::dictionaries::{Dictionaries, SPECTRAL, TEMPORAL};
use super::settings::Tucker2;
use super::stack::{Block, LANES, Stack};
use crate::atoms::check_nonnegative_dictionary;
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Clips, DMatrix, Dictionary, Error, Featurizer, Real, Restore, Result, Save, Source, check,
    serialized_as_state,
};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{Filter, resample};

/// The two dictionaries that [`Tucker2`] learns. A clip's features are its core, column after column:
/// feature `time_atom * atoms + atom` is the weight of that pair of atoms.
///
/// ```
/// # use sonodict_factorize::{Clips, DMatrix, Featurizer, Tucker2};
/// let (spectral, temporal) = (DMatrix::<f32>::identity(2, 2), DMatrix::from_element(4, 1, 0.5));
/// let model = Tucker2::default().with_dictionaries(spectral, temporal)?;
/// let clip = Clips::single(DMatrix::from_element(2, 9, 1.0), Default::default())?;
/// assert!((model.features(&clip)?[0] - 2.0).abs() < 1e-5);
/// # Ok::<(), sonodict_factorize::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tucker2Model<T = f32> {
    settings: Tucker2,
    pub(super) dictionaries: Dictionaries<T>,
}

impl Tucker2 {
    /// A model that encodes with these settings on given dictionaries: bands x atoms, and frames x time
    /// atoms. Penalties that would be chosen from the data are zero.
    pub fn with_dictionaries<T: Real>(
        &self,
        spectral: DMatrix<T>,
        temporal: DMatrix<T>,
    ) -> Result<Tucker2Model<T>> {
        let atoms = [spectral, temporal];
        atoms.iter().try_for_each(check_nonnegative_dictionary)?;
        let penalties = [self.spectral_penalty, self.temporal_penalty].map(Option::unwrap_or_default);
        let model = Tucker2Model::new(self.clone(), Dictionaries { atoms, penalties });
        model.settings.check_ranges()?;
        Ok(model)
    }
}

impl<T: Real> Tucker2Model<T> {
    pub(super) fn new(settings: Tucker2, dictionaries: Dictionaries<T>) -> Self {
        let [spectral, temporal] = &dictionaries.atoms;
        let settings = Tucker2 {
            atoms: spectral.ncols(),
            time_atoms: temporal.ncols(),
            frames: Some(temporal.nrows()),
            sparsity: settings.sparsity.or(Some(0.0)),
            spectral_penalty: Some(dictionaries.penalties[SPECTRAL]),
            temporal_penalty: Some(dictionaries.penalties[TEMPORAL]),
            ..settings
        };
        Self { settings, dictionaries }
    }

    /// The settings of the fit, with the length and the penalties that it chose from the data.
    pub fn settings(&self) -> &Tucker2 {
        &self.settings
    }

    /// Bands x atoms.
    pub fn spectral_atoms(&self) -> &DMatrix<T> {
        &self.dictionaries.atoms[SPECTRAL]
    }

    /// Frames x time atoms.
    pub fn temporal_atoms(&self) -> &DMatrix<T> {
        &self.dictionaries.atoms[TEMPORAL]
    }

    /// Each clip's core: atoms x time atoms. The resized clip is near `spectral * core * temporal'`.
    pub fn cores(&self, clips: &Clips<T>) -> Result<Vec<DMatrix<T>>> {
        let (features, Tucker2 { atoms, time_atoms, .. }) = (self.features(clips)?, &self.settings);
        let cores = features.as_slice().chunks_exact(atoms * time_atoms);
        Ok(cores.map(|core| DMatrix::from_column_slice(*atoms, *time_atoms, core)).collect())
    }

    /// The objective of [`Tucker2`] on `data`, with every core encoded afresh.
    pub fn objective(&self, data: &dyn Source<T>) -> Result<f64> {
        let [spectral, temporal] = self.dictionaries.atoms.each_ref().map(|atoms| atoms.map(T::as_f64));
        let (sparsity, ridge) = self.core_penalties();
        let mut total = 0.0;
        data.for_each_batch(|_, clips| {
            for (index, core) in self.cores(clips)?.iter().enumerate() {
                let clip = resample(clips.clip_slice(index), clips.rows(), temporal.nrows(), Filter::Area);
                let core = core.map(T::as_f64);
                let residual = clip.map(T::as_f64) - &spectral * &core * temporal.transpose();
                total +=
                    0.5 * (residual.norm_squared() + ridge * core.norm_squared()) + sparsity * core.sum();
            }
            Ok(())
        })?;
        Ok(total / data.len().max(1) as f64 + self.dictionaries.penalty())
    }

    /// `sparsity` and `ridge`.
    pub(super) fn core_penalties(&self) -> (f64, f64) {
        (self.settings.sparsity.unwrap_or_default(), self.settings.ridge)
    }

    pub(super) fn coder(&self) -> Coder<T> {
        let (sparsity, ridge) = self.core_penalties();
        Coder::new(std::slice::from_ref(&self.dictionaries), sparsity, ridge)
    }

    /// `clips`, checked and resized for this model.
    pub(super) fn stack(&self, clips: &Clips<T>) -> Result<Stack<T>> {
        check::rows(clips.rows(), self.spectral_atoms().nrows())?;
        check::size(self.settings.atoms * self.settings.time_atoms, clips.len().max(4 * LANES))?;
        Stack::new(clips, self.temporal_atoms().nrows())
    }
}

impl<T: Real> Featurizer<T> for Tucker2Model<T> {
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        let (stack, coder, term) = (self.stack(clips)?, self.coder(), &self.dictionaries);
        let size = self.settings.atoms * self.settings.time_atoms;
        let mut features = DMatrix::zeros(size, clips.len());
        let encode = |(out, clips): (&mut [T], &Block<T>)| {
            let effort = Effort::Tolerance(self.settings.core_tolerance);
            let cores = coder.encode(&term.project(&term.pool_time(clips)), effort).transposed();
            for (lane, out) in out.chunks_exact_mut(size).enumerate() {
                out.copy_from_slice(cores.lane(lane).as_slice());
            }
        };
        features.as_mut_slice().par_chunks_mut(size * LANES).zip(&stack.blocks).for_each(encode);
        check::finite(features.as_slice(), size)
            .map_err(|_| Error::data("a Tucker-2 core overflowed", "scale the clips as in training"))?;
        Ok(features)
    }

    fn feature_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        Some(self)
    }
}

impl<T: Real> Dictionary<T> for Tucker2Model<T> {
    fn atoms(&self) -> DMatrix<T> {
        self.spectral_atoms().clone()
    }

    fn time_atoms(&self) -> Option<DMatrix<T>> {
        Some(self.temporal_atoms().clone())
    }
}

impl<T: Real> Save for Tucker2Model<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        Ok(State::new(Self::KIND)
            .with("settings", &self.settings)
            .with_matrix("spectral", self.spectral_atoms())
            .with_matrix("temporal", self.temporal_atoms()))
    }
}

impl<T: Real> Restore for Tucker2Model<T> {
    const KIND: &'static str = "tucker";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let settings: Tucker2 = state.get("settings")?;
        let model = settings.with_dictionaries(state.matrix("spectral")?, state.matrix("temporal")?);
        let model = model.map_err(|cause| state.damaged(cause))?;
        state.check_shapes(model.settings == settings)?;
        Ok(model)
    }
}

serialized_as_state!(Tucker2Model<T>);
