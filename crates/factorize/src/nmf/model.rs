//! A fitted dictionary and its encoder.

use super::Nmf;
use super::encode::Encoder;
use super::schemes::Objective;
use crate::atoms::check_nonnegative_dictionary;
use sonodict_core::{Budget, Dictionary};
use sonodict_core::{Clips, DMatrix, Real, Result, Stage, check};

/// The dictionary that [`Nmf`] learns. As a [`Stage`], it turns columns into their activations.
///
/// ```
/// # use sonodict_factorize::{DMatrix, Factorize, Nmf, Stage};
/// let model = Nmf::default().with_dictionary(DMatrix::<f32>::identity(2, 2))?;
/// let activations = model.transform_matrix(DMatrix::from_vec(2, 1, vec![4.0, 1.0]).as_view())?;
/// assert_eq!(activations.as_slice(), [4.0, 1.0]);
/// # Ok::<(), sonodict_factorize::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct NmfModel<T: Real = f32> {
    dictionary: DMatrix<T>,
    settings: Nmf,
    sparsity: f64,
}

impl<T: Real> NmfModel<T> {
    pub(super) fn new(settings: &Nmf, dictionary: DMatrix<T>, sparsity: f64) -> Result<Self> {
        let settings = settings.clone().atoms(dictionary.ncols());
        settings.objective(sparsity)?;
        check_nonnegative_dictionary(&dictionary)?;
        Ok(Self { dictionary, settings, sparsity })
    }

    /// Rows x atoms. Learned atoms have unit norm; frozen and given ones are as they were given.
    pub fn dictionary(&self) -> &DMatrix<T> {
        &self.dictionary
    }

    fn encoder(&self, objective: Objective) -> Encoder<T> {
        let Nmf { encoding_iterations: iterations, encoding_tolerance: tolerance, .. } = self.settings;
        Encoder::new(&self.dictionary, objective, Budget { iterations, tolerance })
    }
}

impl<T: Real> Dictionary<T> for NmfModel<T> {
    fn atoms(&self) -> DMatrix<T> {
        self.dictionary.clone()
    }
}

impl<T: Real> Stage<T> for NmfModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::rows(clips.rows(), self.dictionary.nrows())?;
        check::nonnegative("NMF", clips.as_slice(), clips.rows())?;
        check::size(self.dictionary.ncols(), clips.columns())?;
        clips.with_columns(self.encoder(self.settings.objective(self.sparsity)?).encode(clips.as_slice()))
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        Some(self)
    }
}

sonodict_core::saved_as_fields!(
    NmfModel,
    "nmf",
    |state, settings: setting, sparsity: setting, dictionary: matrix| {
        Self::new(&settings, dictionary, sparsity).map_err(|cause| state.damaged(cause))
    }
);
