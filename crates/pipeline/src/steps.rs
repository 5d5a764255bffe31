//! Steps from spectrograms to probabilities, which can branch and join.

use crate::augment::Augment;
use crate::fitted::{self, FittedPipeline, Fusion};
use crate::{flow::Memo, run::Session};
use sonodict_core::{
    Classifier, Context, Error, Featurizer, Fit, Fitted, Piece, Real, Result, Settings, Source, Stage, Trace,
    check,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Steps to fit and apply in order: stages, then usually a featurizer, then a classifier.
///
/// Each learner is fitted on what the fitted steps before it give for the training clips.
///
/// ```
/// use sonodict_core::{Context, Fit, Pool, conformance};
/// use sonodict_linear::Logistic;
/// use sonodict_pipeline::Pipeline;
///
/// let data = conformance::sample::<f32>(8, 12, 2);
/// let pipeline = Pipeline::new().featurizer(Pool::default()).classifier(Logistic::default());
/// let fitted = pipeline.fit(&data, &Context::default())?.model;
/// assert_eq!(fitted.predict(data.clips())?[..4], [0, 1, 0, 1]);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Pipeline<T = f32> {
    pub(crate) steps: Vec<Step<T>>,
}

#[derive(Clone)]
pub(crate) struct Step<T> {
    /// Equal for steps that do the same thing, so that folds and trials can share their results.
    pub(crate) identity: String,
    pub(crate) action: Action<T>,
}

type Learn<T> = dyn Fn(&dyn Source<T>, &Context) -> Result<Fitted<Piece<T>>> + Send + Sync;

#[derive(Clone)]
pub(crate) enum Action<T> {
    Apply(Piece<T>),
    Learn { name: String, uses_labels: bool, fit: Arc<Learn<T>> },
    Branch { branches: Vec<Pipeline<T>>, merge: fitted::Merge },
    Calibrate { steps: Pipeline<T>, folds: usize },
    Augment(Augment),
}

impl<T: Real> Default for Pipeline<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Real> Pipeline<T> {
    /// A pipeline with no steps.
    pub fn new() -> Self {
        Self { steps: Vec::new() }
    }

    /// Adds a stage that needs no fitting.
    #[must_use]
    pub fn stage(self, stage: impl Stage<T> + 'static) -> Self {
        self.with(Action::Apply(Piece::stage(stage)))
    }

    /// Adds a featurizer that needs no fitting.
    #[must_use]
    pub fn featurizer(self, featurizer: impl Featurizer<T> + 'static) -> Self {
        self.with(Action::Apply(Piece::featurizer(featurizer)))
    }

    /// Adds a stage to be fitted, such as a dictionary.
    #[must_use]
    pub fn learned_stage<F: Fit<T, Model: Stage<T> + 'static> + 'static>(self, settings: F) -> Self {
        self.learner(settings, Piece::stage)
    }

    /// Adds a featurizer to be fitted.
    #[must_use]
    pub fn learned_featurizer<F: Fit<T, Model: Featurizer<T> + 'static> + 'static>(
        self,
        settings: F,
    ) -> Self {
        self.learner(settings, Piece::featurizer)
    }

    /// Adds a classifier to be fitted. If clips still have several columns, it classifies each.
    #[must_use]
    pub fn classifier<F: Fit<T, Model: Classifier<T> + 'static> + 'static>(self, settings: F) -> Self {
        self.learner(settings, Piece::classifier)
    }

    /// Runs each branch on the same clips and stacks their rows. Branches must agree on the number of
    /// columns, which they do when each ends in a featurizer.
    #[must_use]
    pub fn join(self, branches: Vec<Self>) -> Self {
        self.with(Action::Branch { branches, merge: fitted::Merge::Stack })
    }

    /// Runs weighted branches that each end in a classifier, and combines their probabilities.
    #[must_use]
    pub fn fuse(self, fusion: Fusion, branches: Vec<(f64, Self)>) -> Self {
        let (weights, branches) = branches.into_iter().unzip();
        self.with(Action::Branch { branches, merge: fitted::Merge::Fuse { fusion, weights } })
    }

    /// Adds `steps`, which end in probabilities, and a temperature that makes their confidence honest.
    ///
    /// The temperature is fitted on `folds` inner folds that keep each group whole. Only the steps
    /// that use labels are refitted for them. Once 1200 clips have been held out, the other folds are skipped.
    #[must_use]
    pub fn calibrated(self, steps: Self, folds: usize) -> Self {
        self.with(Action::Calibrate { steps, folds })
    }

    /// Makes the following steps also train on altered copies of the training clips.
    #[must_use]
    pub fn augment(self, augment: Augment) -> Self {
        self.with(Action::Augment(augment))
    }

    /// Adds the steps of `other`.
    #[must_use]
    pub fn then(mut self, other: Self) -> Self {
        self.steps.extend(other.steps);
        self
    }

    fn learner<F: Fit<T> + 'static>(self, settings: F, role: fn(F::Model) -> Piece<T>) -> Self {
        let name =
            std::any::type_name::<F>().trim_end_matches('>').rsplit("::").next().unwrap_or_default().into();
        let uses_labels = settings.uses_labels();
        let fit = move |data: &dyn Source<T>, ctx: &Context| {
            settings.fit(data, ctx).map(|fitted| Fitted::new(role(fitted.model), fitted.trace))
        };
        self.with(Action::Learn { name, uses_labels, fit: Arc::new(fit) })
    }

    fn with(mut self, action: Action<T>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        self.steps.push(Step { identity: COUNT.fetch_add(1, Ordering::Relaxed).to_string(), action });
        self
    }

    /// Names the last step after the recipe table that built it.
    #[doc(hidden)]
    pub fn identified(mut self, kind: &str, settings: String) -> Self {
        if let Some(step) = self.steps.last_mut() {
            step.identity = format!("{kind} {settings}");
            if let Action::Learn { name, .. } = &mut step.action {
                *name = kind.into();
            }
        }
        self
    }

    /// Checks the structure, so that a mistake in it shows before any long work.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        self.check_repeated(1)
    }

    /// Whether an `augment` step adds noise or reverberation.
    #[doc(hidden)]
    pub fn needs_noises(&self) -> bool {
        self.steps.iter().any(|step| match &step.action {
            Action::Branch { branches, .. } => branches.iter().any(Self::needs_noises),
            Action::Calibrate { steps, .. } => steps.needs_noises(),
            Action::Augment(augment) => augment.noise_share > 0.0 || augment.room_share > 0.0,
            Action::Apply(_) | Action::Learn { .. } => false,
        })
    }

    /// `repeats` is how often the steps around these ones multiply the work on a clip.
    fn check_repeated(&self, mut repeats: usize) -> Result<()> {
        const MOST_REPEATS: usize = 2048;
        let multiplied = |key: &str, repeats: usize| {
            let problem = format!(
                "with the steps around it, each clip would be fitted {repeats} times, over the limit of {MOST_REPEATS}"
            );
            let remedy = "use fewer copies, folds or nested `calibrate` and `augment` steps";
            (repeats <= MOST_REPEATS).then_some(repeats).ok_or_else(|| Error::setting(key, problem, remedy))
        };
        for step in &self.steps {
            match &step.action {
                Action::Branch { branches, merge } => {
                    merge.check(branches.len())?;
                    branches.iter().try_for_each(|branch| branch.check_repeated(repeats))?;
                }
                Action::Calibrate { steps, folds } => {
                    check::within("calibration-folds", *folds, 2..=100)?;
                    steps.check_repeated(multiplied("calibration-folds", repeats * (1 + folds))?)?;
                }
                Action::Augment(augment) => {
                    augment.check()?;
                    repeats = multiplied("copies", repeats * (1 + augment.copies))?;
                }
                Action::Apply(_) | Action::Learn { .. } => {}
            }
        }
        Ok(())
    }
}

impl<T: Real> Fit<T> for Pipeline<T> {
    type Model = FittedPipeline<T>;

    /// The trace is that of the first iterative step; [`FittedPipeline::traces`] has them all.
    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<FittedPipeline<T>>> {
        let everything: Vec<usize> = (0..data.len()).collect();
        let (model, _) = Session::new(data, ctx).fit(self, &everything, &[], &Memo::default())?;
        let trace = model.traces().first().map_or_else(Trace::default, |step| step.trace.clone());
        Ok(Fitted::new(model, trace))
    }
}
