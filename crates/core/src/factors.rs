//! Learners on a plain matrix.

use crate::clips::Clips;
use crate::context::Context;
use crate::error::Result;
use crate::fit::{Fit, Fitted, Trace};
use crate::roles::Stage;
use crate::view::{ClipsView, CowMatrix};
use nalgebra::DMatrix;
use sonodict_kernels::Real;

/// The result of [`Factorize::factorize`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Factors<M, T = f32> {
    /// The fitted model, which holds the dictionary and encodes new data.
    pub model: M,
    /// Atoms x columns: what `model` gives for the same data later.
    pub activations: DMatrix<T>,
    /// How the objective fell.
    pub trace: Trace,
    /// What was suspect in the fit. The context's observer has been told the same.
    pub warnings: Vec<String>,
}

impl<M, T: Real> Factors<M, T> {
    /// Adds the activations of the training data to a fit.
    pub fn new(Fitted { model, trace, warnings }: Fitted<M>, activations: DMatrix<T>) -> Self {
        Self { model, activations, trace, warnings }
    }

    /// Fits `learner` to `clips`, and encodes them.
    pub fn fit<L: Fit<T, Model = M> + ?Sized>(learner: &L, clips: &Clips<T>, ctx: &Context) -> Result<Self>
    where
        M: Stage<T>,
    {
        let fitted = Fitted::recording(ctx, |ctx| learner.fit(clips, ctx))?;
        let activations = fitted.model.transform(clips)?.into_matrix();
        Ok(Self::new(fitted, activations))
    }

    /// The same factors with the model in another form.
    pub fn map<N>(self, convert: impl FnOnce(M) -> N) -> Factors<N, T> {
        let Self { model, activations, trace, warnings } = self;
        Factors { model: convert(model), activations, trace, warnings }
    }
}

/// Learners that work on a plain matrix.
pub trait Factorize<T: Real>: Fit<T, Model: Stage<T>> {
    /// Learns a dictionary from the columns of `data` as they are, and encodes them on it. `data` may be borrowed.
    fn factorize<'a>(
        &self,
        data: impl Into<CowMatrix<'a, T>>,
        ctx: &Context,
    ) -> Result<Factors<Self::Model, T>> {
        Factors::fit(self, &*ClipsView::from_columns(data)?, ctx)
    }

    /// A model that encodes with these settings on a given `dictionary` (rows x atoms).
    fn with_dictionary(&self, dictionary: DMatrix<T>) -> Result<Self::Model>
    where
        Self: FromAtoms<T>,
    {
        self.model_from_atoms(dictionary)
    }
}

/// Learners whose model is all given by its atoms. PCA is not one, since it also needs the mean of its data.
pub trait FromAtoms<T: Real>: Fit<T> {
    /// What [`Factorize::with_dictionary`] returns.
    fn model_from_atoms(&self, atoms: DMatrix<T>) -> Result<Self::Model>;
}
