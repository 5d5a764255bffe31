//! Fitting k-means.

use super::lloyd;
use super::model::KMeansModel;
use super::settings::KMeans;
use crate::solvers::budget::best_of;
use sonodict_core::{
    Context, DMatrix, Error, Factorize, Fit, Fitted, FromAtoms, Real, Result, Settings, Source,
};

impl<T: Real> Fit<T> for KMeans {
    type Model = KMeansModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<KMeansModel<T>>> {
        self.check()?;
        let clips = data.read_all()?;
        if self.atoms > clips.columns() {
            let problem = format!("{} is more than the {} columns to cluster", self.atoms, clips.columns());
            return Err(Error::setting("atoms", problem, "lower it, or give more data"));
        }
        let points = self.points(clips.as_slice(), clips.rows());
        let run = |_, ctx: &Context| lloyd::cluster(self, &points, clips.rows(), ctx);
        let best = best_of(self.restarts, ctx, |fitted: &Fitted<_>| &fitted.trace, run)?;
        Ok(Fitted::new(KMeansModel::new(self, best.model)?, best.trace))
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

impl<T: Real> Factorize<T> for KMeans {}

impl<T: Real> FromAtoms<T> for KMeans {
    fn model_from_atoms(&self, dictionary: DMatrix<T>) -> Result<KMeansModel<T>> {
        KMeansModel::new(self, dictionary)
    }
}
