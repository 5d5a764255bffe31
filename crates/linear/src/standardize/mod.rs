//! Scaling rows to unit variance.

#[cfg(test)]
mod tests;

use crate::moments::{Moments, power_sums};
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Clips, Context, DMatrix, Error, Fit, Fitted, PoolsByMean, Real, Restore, Result, Save, Settings, Source,
    Stage, Statistics, Trace, Trainer, check, parameters, train,
};
use sonodict_kernels::parallel::*;

/// The clips read in one step.
const BATCH: usize = 64;

parameters! {
    optional_serde;
    /// Scales each row to unit variance over all training columns, in one streamed pass.
    ///
    /// A row that is constant in training is divided by the mean deviation of the rows.
    ///
    /// ```
    /// use sonodict_linear::*;
    /// let clips = Clips::from_columns(DMatrix::from_row_slice(1, 2, &[2.0f32, 6.0]))?;
    /// let model = Standardize::default().fit(&clips, &Context::default())?.model;
    /// assert_eq!(model.transform(&clips)?.as_slice(), [-1.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct Standardize {
        /// Whether to subtract each row's mean. Nonnegative methods need their input left uncentred.
        center: bool = true,
        /// The least deviation, as a share of the mean one, so that a rarely active row is not blown up.
        floor: f64 = 0.01,
    }
}

impl Settings for Standardize {
    fn check(&self) -> Result<()> {
        check::within("floor", self.floor, 0.0..=1e6)
    }
}

impl<T: Real> Fit<T> for Standardize {
    type Model = StandardizeModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        let trainer = train(StandardizeTrainer::new(self.clone(), data.len())?, data, ctx)?;
        Ok(Fitted::new(trainer.model()?, Trace::default()))
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

/// The running sums behind [`Standardize`], for a caller who drives the [`Trainer`] loop.
#[derive(Clone, Debug)]
pub struct StandardizeTrainer {
    settings: Standardize,
    clips: usize,
    done: usize,
    totals: Statistics,
}

impl StandardizeTrainer {
    /// A trainer for a source of `clips` clips.
    pub fn new(settings: Standardize, clips: usize) -> Result<Self> {
        settings.check()?;
        Ok(Self { settings, clips, done: 0, totals: Statistics::default() })
    }

    /// The model of the clips seen so far.
    pub fn model<T: Real>(&self) -> Result<StandardizeModel<T>> {
        let (sums, count) = match (self.totals.sum("powers"), self.totals.sum("columns")) {
            (Ok(sums), Ok(count)) if sums.ncols() == 2 && count.sum() > 0.0 => (sums, count.sum()),
            _ => return Err(Error::data("there is no clip to standardise", "give at least one")),
        };
        check::finite(sums.as_slice(), sums.nrows())?;
        let Moments { means, variances } = Moments::from_power_sums(sums, count);
        let usable = |deviation: f64| T::of(deviation).is_normal();
        let typical = variances.iter().map(|variance| variance.sqrt()).sum::<f64>() / variances.len() as f64;
        let typical = if usable(typical) { typical } else { 1.0 };
        let deviation = |variance: &f64| {
            let own = if usable(variance.sqrt()) { variance.sqrt() } else { typical };
            T::of(own.max(self.settings.floor * typical))
        };
        Ok(StandardizeModel {
            means: means.iter().map(|&mean| T::of(if self.settings.center { mean } else { 0.0 })).collect(),
            deviations: variances.iter().map(deviation).collect(),
        })
    }

    fn batch(&self) -> std::ops::Range<usize> {
        self.done..self.clips.min(self.done.saturating_add(BATCH))
    }
}

impl<T: Real> Trainer<T> for StandardizeTrainer {
    fn next_batch(&self) -> Option<Vec<usize>> {
        (self.done < self.clips).then(|| self.batch().collect())
    }

    fn statistics(&self, _: &[usize], clips: &Clips<T>) -> Result<Statistics> {
        Ok(Statistics::default()
            .with_sum("powers", power_sums(clips.as_slice(), clips.rows()))
            .with_sum("columns", DMatrix::from_element(1, 1, clips.columns() as f64)))
    }

    fn step(&mut self, statistics: Statistics, _: &Context) -> Result<()> {
        if let Ok(before) = self.totals.sum("powers") {
            check::rows(statistics.sum("powers")?.nrows(), before.nrows())?;
        }
        self.done = self.batch().end;
        self.totals.merge(statistics)
    }

    fn progress(&self) -> (usize, usize) {
        (self.done.div_ceil(BATCH), self.clips.div_ceil(BATCH))
    }
}

impl Save for StandardizeTrainer {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND).with("settings", &self.settings);
        Ok(state.with("clips", &self.clips).with("done", &self.done).with_part(self.totals.save()?))
    }
}

impl Restore for StandardizeTrainer {
    const KIND: &'static str = "standardize-trainer";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let fresh = Self::new(state.get("settings")?, state.get("clips")?)?;
        Ok(Self { done: state.get("done")?, totals: Statistics::restore(state.part(0)?)?, ..fresh })
    }
}

/// A fitted [`Standardize`], which maps `x` to `(x - means) / deviations` and keeps the axes.
#[derive(Clone, Debug, PartialEq)]
pub struct StandardizeModel<T = f32> {
    means: Vec<T>,
    deviations: Vec<T>,
}

impl<T: Real> StandardizeModel<T> {
    /// What is subtracted from each row: zeros without centring.
    pub fn means(&self) -> &[T] {
        &self.means
    }

    /// What each row is divided by. All are above zero.
    pub fn deviations(&self) -> &[T] {
        &self.deviations
    }
}

impl<T: Real> Stage<T> for StandardizeModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::rows(clips.rows(), self.means.len())?;
        let mut values = clips.as_slice().to_vec();
        values.par_chunks_mut(clips.rows()).with_min_len(256).for_each(|column| {
            sonodict_kernels::vectorized!(|| {
                for ((value, &mean), &deviation) in column.iter_mut().zip(&self.means).zip(&self.deviations) {
                    *value = (*value - mean) / deviation;
                }
            });
        });
        Clips::new(
            DMatrix::from_vec(clips.rows(), clips.columns(), values),
            clips.lengths(),
            clips.axes().clone(),
        )
    }
}

impl<T> PoolsByMean for StandardizeModel<T> {}

sonodict_core::saved_as_fields!(
    StandardizeModel,
    "standardize",
    |state, means: vector, deviations: vector| {
        state.check_shapes(means.len() == deviations.len())?;
        if !deviations.iter().all(|&deviation| deviation > T::zero()) {
            return Err(state.damaged("a deviation is not above zero"));
        }
        Ok(Self { means, deviations })
    }
);
