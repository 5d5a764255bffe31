//! The ways to fit NMF: to clips, from given atoms, and to a matrix with weights or earlier factors.

use super::data::{Data, check_shape, check_values};
use super::given::Given;
use super::model::NmfModel;
use super::settings::Nmf;
use super::start::NmfStart;
use super::train::{FirstAtoms, Training};
use crate::atoms::check_nonnegative_dictionary;
use crate::solvers::budget::best_of;
use crate::solvers::descent::Solution;
use sonodict_core::{
    Axes, Budget, ClipsView, Context, CowMatrix, DMatrix, DMatrixView, Error, Factorize, Factors, Fit,
    Fitted, FromAtoms, Real, Result, Settings, Source, check,
};
use sonodict_kernels::copied;

impl Nmf {
    /// Factorises `data`, as one clip, with what is [`Given`]: weights, missing entries, or factors to continue from.
    ///
    /// The activations are those that training ended with, so the trace ends on the objective of the factors,
    /// and a later call can continue from them. Weights take multiplicative updates at every `beta`.
    ///
    /// ```
    /// # use sonodict_factorize::{Context, DMatrix, Given, Nmf};
    /// let whole = DMatrix::from_fn(6, 40, |row, column| ((row + 1) * (column % 5 + 1)) as f32);
    /// let observed = DMatrix::from_fn(6, 40, |row, column| f32::from((row + column) % 3 > 0));
    /// let holed = whole.zip_map(&observed, |value, weight| if weight > 0.0 { value } else { f32::NAN });
    ///
    /// let (nmf, ctx, given) = (Nmf::default().atoms(1).beta(1.0), Context::default(), Given::default().weights(&observed));
    /// let rough = nmf.clone().iterations(2).factorize_with(&holed, &given, &ctx)?;
    /// let given = given.dictionary(rough.model.dictionary()).activations(&rough.activations);
    /// let fine = nmf.factorize_with(&holed, &given, &ctx)?;
    /// assert!(fine.trace.objective.first() <= rough.trace.objective.last());
    /// assert!((fine.model.dictionary() * fine.activations - whole).amax() < 0.05);
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub fn factorize_with<'a, T: Real>(
        &self,
        data: impl Into<CowMatrix<'a, T>>,
        given: &Given<T>,
        ctx: &Context,
    ) -> Result<Factors<NmfModel<T>, T>> {
        self.check()?;
        let data = data.into();
        let data = Data::of_matrix(&data, given.weights.as_ref())?;
        let first = self.first_atoms(data.rows, given.dictionary.as_ref().map(CowMatrix::view), 0)?;
        if let Some(activations) = &given.activations {
            let shape = (data.rows, first.values.len() / data.rows);
            check_shape(
                "starting atoms",
                shape,
                (data.rows, self.atoms),
                "give the activations' whole dictionary",
            )?;
            check_shape(
                "activations",
                activations.shape(),
                (self.atoms, data.columns()),
                "give atoms x columns",
            )?;
            check_values("activations", activations)?;
        }
        let (mut factors, warnings) = ctx.recording(|ctx| {
            self.warn_of_unobserved(&data, ctx);
            self.factors_of(&data, &first, given.activations.as_ref().map(CowMatrix::view), ctx)
        })?;
        factors.warnings = warnings;
        Ok(factors)
    }

    /// Fits as [`Fit::fit`] does, with `atoms` (rows x at most [`atoms`](Self::atoms)) as the first
    /// atoms of the start. The first `frozen` of them are fixed, and come back bit for bit.
    pub fn fit_from<T: Real>(
        &self,
        data: &dyn Source<T>,
        atoms: &DMatrix<T>,
        frozen: usize,
        ctx: &Context,
    ) -> Result<Fitted<NmfModel<T>>> {
        check::within("frozen", frozen, 0..=atoms.ncols())?;
        self.fit_clips(data, Some(atoms.as_view()), frozen, 0.0, ctx)
    }

    /// Fits with `sparsity * sum(H)` added to the objective, for atoms of unit norm.
    pub(crate) fn fit_penalised<T: Real>(
        &self,
        data: &dyn Source<T>,
        sparsity: f64,
        ctx: &Context,
    ) -> Result<Fitted<NmfModel<T>>> {
        self.fit_clips(data, None, 0, sparsity, ctx)
    }

    fn fit_clips<T: Real>(
        &self,
        data: &dyn Source<T>,
        start: Option<DMatrixView<'_, T>>,
        fixed: usize,
        sparsity: f64,
        ctx: &Context,
    ) -> Result<Fitted<NmfModel<T>>> {
        self.objective(sparsity)?;
        let clips = data.read_all()?;
        let (data, first) = (Data::of_clips(&clips)?, self.first_atoms(clips.rows(), start, fixed)?);
        let training = self.training(&data, &first, sparsity)?;
        Fitted::recording(ctx, |ctx| {
            let best = self.best_run(&training, ctx)?;
            if sparsity > 0.0 && training.has_vanished(&best) {
                ctx.warn(format!("`sparsity` = {sparsity} is so high that all activations vanish; lower it"));
            }
            Ok(Fitted::new(NmfModel::new(self, training.dictionary(&best), sparsity)?, training.trace(&best)))
        })
    }

    /// The factors that training ends with, from a cold start or from the `activations` of the `first` atoms.
    pub(super) fn factors_of<T: Real>(
        &self,
        data: &Data<T>,
        first: &FirstAtoms<T>,
        activations: Option<DMatrixView<'_, T>>,
        ctx: &Context,
    ) -> Result<Factors<NmfModel<T>, T>> {
        let training = self.training(data, first, 0.0)?;
        let best = match activations {
            Some(_) => training.resume(activations, self.budget(), ctx)?,
            None => self.best_run(&training, ctx)?,
        };
        let (dictionary, trace) = (training.dictionary(&best), training.trace(&best));
        let activations = training.activations(&best, &dictionary);
        if !trace.objective.iter().all(|value| value.is_finite())
            || !activations.iter().all(|value| value.is_finite())
        {
            return Err(Error::data(
                "the fit overflows",
                "scale the data, the weights and any starting factors nearer to one",
            ));
        }
        Ok(Factors::new(Fitted::new(NmfModel::new(self, dictionary, 0.0)?, trace), activations))
    }

    /// The fixed atoms of the settings, or the atoms to `start` from, of which the first `fixed` are fixed too.
    pub(super) fn first_atoms<T: Real>(
        &self,
        rows: usize,
        start: Option<DMatrixView<'_, T>>,
        fixed: usize,
    ) -> Result<FirstAtoms<T>> {
        let (mut values, fixed) = (self.fixed_atoms.values(rows)?, fixed.max(self.fixed_atoms.len()));
        if let Some(start) = start {
            let start = copied(start);
            check_nonnegative_dictionary(&start)?;
            check::rows(rows, start.nrows())?;
            if start.ncols() > self.atoms {
                let problem = format!("{} is fewer than the {} starting atoms", self.atoms, start.ncols());
                return Err(Error::setting("atoms", problem, "raise it, or give fewer starting atoms"));
            }
            if !start.as_slice().starts_with(&values) {
                let problem = "the starting atoms do not begin with them";
                return Err(Error::setting(
                    "fixed-atoms",
                    problem,
                    "put them first in the starting dictionary",
                ));
            }
            values = start.data.into();
        }
        Ok(FirstAtoms { values, fixed })
    }

    fn training<'a, T: Real>(
        &self,
        data: &'a Data<T>,
        first: &'a FirstAtoms<T>,
        sparsity: f64,
    ) -> Result<Training<'a, T>> {
        let (objective, atoms, rows, columns) =
            (self.objective(sparsity)?, self.atoms, data.rows, data.columns());
        check::supported("atoms", atoms, columns, "columns")?;
        // HALS works on Gram matrices; both solvers keep the activations of three iterations.
        let (grams, copies) =
            (4 * usize::from(objective.is_least_squares()), 1 + usize::from(data.weights.is_some()));
        check::memory::<T>(
            "atoms",
            &[&[copies, rows, columns], &[3, atoms, columns], &[6, rows, atoms], &[grams, atoms, atoms]],
        )?;
        Ok(Training::new(data, objective, first))
    }

    fn best_run<T: Real>(&self, training: &Training<T>, ctx: &Context) -> Result<Solution<T>> {
        let start = |restart| if restart == 0 { self.start } else { NmfStart::Random };
        let run = |restart, ctx: &Context| training.run(start(restart), self.atoms, self.budget(), ctx);
        best_of(self.restarts, ctx, |solution: &Solution<T>| &solution.trace, run)
    }

    fn warn_of_unobserved<T: Real>(&self, data: &Data<T>, ctx: &Context) {
        let (rows, columns) = data.unobserved();
        let columns = if self.smoothness > 0.0 { 0 } else { columns };
        if rows + columns > 0 {
            ctx.warn(format!(
                "{rows} rows and {columns} columns are missing whole, so nothing is known of their fit; \
                 leave them out, or set `smoothness` to fill columns from their neighbours"
            ));
        }
    }

    fn budget(&self) -> Budget {
        Budget { iterations: self.iterations, tolerance: self.tolerance }
    }
}

impl<T: Real> Fit<T> for Nmf {
    type Model = NmfModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<NmfModel<T>>> {
        self.fit_penalised(data, 0.0, ctx)
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

impl<T: Real> Factorize<T> for Nmf {
    fn factorize<'a>(
        &self,
        data: impl Into<CowMatrix<'a, T>>,
        ctx: &Context,
    ) -> Result<Factors<NmfModel<T>, T>> {
        Factors::fit(self, &*ClipsView::single(data, Axes::default())?, ctx)
    }
}

impl<T: Real> FromAtoms<T> for Nmf {
    fn model_from_atoms(&self, dictionary: DMatrix<T>) -> Result<NmfModel<T>> {
        NmfModel::new(self, dictionary, 0.0)
    }
}
