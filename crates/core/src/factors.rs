use crate::{Clips, Context, DMatrix, Error, Fit, Real, Result, Stage, Trace};

/// The result of [`Factorize::factorize`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Factors<M, T = f32> {
    /// The fitted model, which holds the dictionary and encodes new data.
    pub model: M,
    /// Atoms x columns: exactly what `model` gives for the same data later.
    pub activations: DMatrix<T>,
    /// How the objective fell.
    pub trace: Trace,
}

/// Learners that work on a plain matrix. Each dictionary of `sonodict-factorize` has an example.
pub trait Factorize<T: Real>: Fit<T, Model: Stage<T>> {
    /// Learns a dictionary from the columns of `data` as they are, and encodes them on it.
    fn factorize(&self, data: DMatrix<T>, ctx: &Context) -> Result<Factors<Self::Model, T>> {
        Factors::of(self, &Clips::from_columns(data)?, ctx)
    }

    /// A model that encodes with these settings on a given dictionary (rows x atoms).
    fn with_dictionary(&self, _dictionary: DMatrix<T>) -> Result<Self::Model> {
        Err(Error::data("this method has no dictionary of rows x atoms", "fit it to data instead"))
    }
}

impl<M: Stage<T>, T: Real> Factors<M, T> {
    /// For a learner that overrides [`Factorize::factorize`].
    pub fn new(model: M, activations: DMatrix<T>, trace: Trace) -> Self {
        Self { model, activations, trace }
    }

    #[doc(hidden)]
    pub fn of<F: Fit<T, Model = M> + ?Sized>(learner: &F, clips: &Clips<T>, ctx: &Context) -> Result<Self> {
        let fitted = learner.fit(clips, ctx)?;
        let activations = fitted.model.transform(clips)?.into_matrix();
        Ok(Self { model: fitted.model, activations, trace: fitted.trace })
    }
}
