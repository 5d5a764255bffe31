//! The classifier of a model that knows only normal recordings.

use sonodict_core::{
    Classifier, Context, DMatrix, DMatrixView, Error, Fit, Fitted, Real, Result, Settings, Source, Trace,
};

sonodict_core::parameters! {
    /// Gives every clip the one class that training had. What such a model tells is a clip's novelty.
    pub struct OneClass {}
}
sonodict_core::saved_as_settings!(OneClass, "one-class");

impl Settings for OneClass {}

impl<T: Real> Fit<T> for OneClass {
    type Model = Self;

    fn fit(&self, data: &dyn Source<T>, _: &Context) -> Result<Fitted<Self>> {
        match data.targets().map_or(1, |targets| targets.counts().iter().filter(|&&count| count > 0).count())
        {
            ..=1 => Ok(Fitted::new(self.clone(), Trace::default())),
            classes => Err(Error::data(
                format!("the recipe learns from normal clips alone, and these have {classes} labels"),
                "say which label is normal (`--normal LABEL`)",
            )),
        }
    }
}

impl<T: Real> Classifier<T> for OneClass {
    fn probabilities(&self, vectors: DMatrixView<'_, T>) -> Result<DMatrix<T>> {
        Ok(DMatrix::from_element(1, vectors.ncols(), T::one()))
    }
}
