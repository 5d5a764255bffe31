//! Fitting convolutive NMF.

use super::model::ConvNmfModel;
use super::sequences::Sequences;
use super::settings::ConvNmf;
use super::shift;
use super::train::Training;
use crate::solvers::budget::best_of;
use sonodict_core::{
    Axes, Budget, ClipsView, Context, CowMatrix, DMatrix, Factorize, Factors, Fit, Fitted, FromAtoms, Real,
    Result, Settings, Source, check,
};

impl ConvNmf {
    /// Atoms with their frames stacked, from clips of nonnegative, column-major values.
    pub(super) fn learn<T: Real>(
        &self,
        clips: &[&[T]],
        rows: usize,
        ctx: &Context,
    ) -> Result<Fitted<DMatrix<T>>> {
        let divergence = self.divergence()?;
        let columns = clips.iter().map(|clip| shift::padded_columns(clip.len() / rows)).sum();
        check::supported("atoms", self.atoms, columns, "columns")?;
        let dictionaries = [6, self.atoms, self.atom_frames, shift::padded_columns(rows)];
        check::memory::<T>("atoms", &[&[2, rows, columns], &[3, self.atoms, columns], &dictionaries])?;
        let fixed = &self.fixed_atoms.values(rows * self.atom_frames)?;
        let training =
            Training { sequences: Sequences::new(clips, rows, self.atom_frames, divergence), fixed };
        let budget = Budget { iterations: self.iterations, tolerance: self.tolerance };
        let run = |_, ctx: &Context| training.run(self.atoms, budget, ctx);
        best_of(self.restarts, ctx, |fitted: &Fitted<_>| &fitted.trace, run)
    }
}

impl<T: Real> Fit<T> for ConvNmf {
    type Model = ConvNmfModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<ConvNmfModel<T>>> {
        self.check()?;
        let clips = data.read_all()?;
        check::some_clips(clips.len())?;
        check::nonnegative("convolutive NMF", clips.as_slice(), clips.rows())?;
        let values: Vec<_> = (0..clips.len()).map(|index| clips.clip_slice(index)).collect();
        let fitted = self.learn(&values, clips.rows(), ctx)?;
        Ok(Fitted::new(self.with_dictionary(fitted.model)?, fitted.trace))
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

impl<T: Real> Factorize<T> for ConvNmf {
    fn factorize<'a>(
        &self,
        data: impl Into<CowMatrix<'a, T>>,
        ctx: &Context,
    ) -> Result<Factors<ConvNmfModel<T>, T>> {
        Factors::fit(self, &*ClipsView::single(data, Axes::default())?, ctx)
    }
}

impl<T: Real> FromAtoms<T> for ConvNmf {
    /// Each column of `dictionary` is an atom's frames stacked, earliest first.
    fn model_from_atoms(&self, dictionary: DMatrix<T>) -> Result<ConvNmfModel<T>> {
        ConvNmfModel::new(self, dictionary)
    }
}
