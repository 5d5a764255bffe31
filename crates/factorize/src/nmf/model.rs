//! A fitted dictionary, and the activations that it gives.

use super::data::Data;
use super::encode::Coder;
use super::settings::Nmf;
use super::train::{FirstAtoms, Training};
use crate::atoms::check_nonnegative_dictionary;
use crate::fixed::FixedAtoms;
use sonodict_core::{
    Axes, Budget, Clips, Context, CowMatrix, DMatrix, Dictionary, Error, PoolsByMean, Real, Result, Stage,
    check, saved_as_fields,
};
use sonodict_kernels::{product, view};

/// The dictionary that [`Nmf`] learns. As a [`Stage`], it turns columns into their activations.
#[derive(Clone, Debug, PartialEq)]
pub struct NmfModel<T: Real = f32> {
    dictionary: DMatrix<T>,
    settings: Nmf,
    sparsity: f64,
}

impl<T: Real> NmfModel<T> {
    /// A model that encodes on `dictionary` with `sparsity * norm(atom) * activation` as the L1 penalty.
    pub(crate) fn new(settings: &Nmf, dictionary: DMatrix<T>, sparsity: f64) -> Result<Self> {
        let settings = settings.clone().atoms(dictionary.ncols()).fixed_atoms(FixedAtoms::default());
        check_nonnegative_dictionary(&dictionary)?;
        settings.objective(sparsity)?;
        Ok(Self { dictionary, settings, sparsity })
    }

    /// Rows x atoms. Learned atoms have unit norm; fixed and given ones are as they were given.
    pub fn dictionary(&self) -> &DMatrix<T> {
        &self.dictionary
    }

    /// The activations (atoms x columns) of `data`, as one clip whose entries have these `weights`. An entry of
    /// weight 0 is missing, and may hold anything. The columns are solved together, and stop together.
    pub fn transform_weighted<'a>(
        &self,
        data: impl Into<CowMatrix<'a, T>>,
        weights: impl Into<CowMatrix<'a, T>>,
    ) -> Result<DMatrix<T>> {
        let (data, weights) = (data.into(), weights.into());
        let data = Data::of_matrix(&data, Some(&weights))?;
        check::rows(data.rows, self.dictionary.nrows())?;
        check::size(self.dictionary.ncols(), data.columns())?;
        self.encode_together(&data)
    }

    /// `data`, with each entry of weight 0 replaced by the fit to the others. A column with no other entry reads
    /// zero, unless [`Nmf::smoothness`] fills it from its neighbours.
    ///
    /// ```
    /// # use sonodict_factorize::{DMatrix, Factorize, Nmf};
    /// let model = Nmf::default().with_dictionary(DMatrix::from_vec(3, 1, vec![4.0, 2.0, 1.0]))?;
    /// let clipped = DMatrix::from_vec(3, 1, vec![f32::NAN, 6.0, 3.0]);
    /// let whole = model.impute(&clipped, &clipped.map(|value| f32::from(value.is_finite())))?;
    /// assert!((whole[0] - 12.0).abs() < 1e-3);
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub fn impute<'a>(
        &self,
        data: impl Into<CowMatrix<'a, T>>,
        weights: impl Into<CowMatrix<'a, T>>,
    ) -> Result<DMatrix<T>> {
        let (data, weights) = (data.into(), weights.into());
        let fit =
            product(view(&self.dictionary), view(&self.transform_weighted(data.view(), weights.view())?));
        Ok(fit.zip_zip_map(
            &data.view(),
            &weights.view(),
            |fit, value, weight| if weight.is_zero() { fit } else { value },
        ))
    }

    pub(crate) fn sparsity(&self) -> f64 {
        self.sparsity
    }

    /// The solver for single columns.
    pub(crate) fn coder(&self) -> Result<Coder<T>> {
        if self.settings.smoothness > 0.0 {
            let problem = "it ties each column to those that are still to come";
            return Err(Error::setting(
                "smoothness",
                problem,
                "to encode a stream, give the dictionary to settings without it",
            ));
        }
        Ok(Coder::new(&self.dictionary, self.settings.objective(self.sparsity)?, self.budget()))
    }

    fn budget(&self) -> Budget {
        Budget { iterations: self.settings.encoding_iterations, tolerance: self.settings.encoding_tolerance }
    }

    /// Runs the solver of training with every atom fixed.
    fn encode_together(&self, data: &Data<T>) -> Result<DMatrix<T>> {
        let first =
            FirstAtoms { values: self.dictionary.as_slice().to_vec(), fixed: self.dictionary.ncols() };
        let training = Training::new(data, self.settings.objective(self.sparsity)?, &first);
        // These steps are shorter than those on a single plain column, and so gain less however much is left.
        let budget = Budget { tolerance: 0.1 * self.budget().tolerance, ..self.budget() };
        Ok(training.activations(&training.resume(None, budget, &Context::default())?, &self.dictionary))
    }
}

impl<T: Real> Stage<T> for NmfModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::rows(clips.rows(), self.dictionary.nrows())?;
        check::nonnegative("NMF", clips.as_slice(), clips.rows())?;
        check::size(self.dictionary.ncols(), clips.columns())?;
        if self.settings.smoothness > 0.0 {
            let encode = |index| self.encode_together(&Data::of_clip(clips.clip_slice(index), clips.rows()));
            return clips.map(Axes::new(clips.axes().hop_seconds), encode);
        }
        clips.with_columns(self.coder()?.encode(clips.as_slice()))
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        Some(self)
    }
}

impl<T: Real> PoolsByMean for NmfModel<T> {}

impl<T: Real> Dictionary<T> for NmfModel<T> {
    fn atoms(&self) -> DMatrix<T> {
        self.dictionary.clone()
    }
}

saved_as_fields!(NmfModel, "nmf", |state, settings: setting, sparsity: setting, dictionary: matrix| {
    Self::new(&settings, dictionary, sparsity).map_err(|cause| state.damaged(cause))
});
