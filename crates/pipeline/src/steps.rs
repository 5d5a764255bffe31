//! Steps from spectrograms to probabilities, which can branch and join.

use crate::augment::Augment;
use crate::chain::{Fusion, Merge, no_classifier};
use crate::safeguards::Safeguard;
use sonodict_core::{
    Classifier, Context, Error, Featurizer, Fit, Fitted, Piece, Real, Result, Settings, Source, Stage, check,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Steps to fit and apply in order: stages, then usually a featurizer, then a classifier, then
/// any [safeguards](Safeguard).
///
/// Each learner is fitted on what the fitted steps before it give for the training clips. Steps in
/// another order are refused before anything is fitted.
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
    Learn { name: String, uses_labels: bool, classifies: bool, fit: Arc<Learn<T>> },
    Branch { branches: Vec<Pipeline<T>>, merge: Merge },
    Calibrate { steps: Pipeline<T>, folds: usize },
    Augment(Augment),
    Safeguard(Safeguard),
}

impl<T> Action<T> {
    fn gives_probabilities(&self) -> bool {
        matches!(
            self,
            Self::Learn { classifies: true, .. }
                | Self::Calibrate { .. }
                | Self::Branch { merge: Merge::Fuse { .. }, .. }
        )
    }
}

impl<T: Real> std::fmt::Debug for Pipeline<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut list = f.debug_list();
        for step in &self.steps {
            match &step.action {
                Action::Apply(piece) => list.entry(piece),
                Action::Learn { name, .. } => list.entry(&format_args!("{name}")),
                Action::Branch { branches, merge } => list.entry(&(merge, branches)),
                Action::Calibrate { steps, .. } => list.entry(&format_args!("Calibrated {steps:?}")),
                Action::Augment(augment) => list.entry(augment),
                Action::Safeguard(safeguard) => list.entry(safeguard),
            };
        }
        list.finish()
    }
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
        self.learner(settings, Piece::stage, false)
    }

    /// Adds a featurizer to be fitted.
    #[must_use]
    pub fn learned_featurizer<F: Fit<T, Model: Featurizer<T> + 'static> + 'static>(
        self,
        settings: F,
    ) -> Self {
        self.learner(settings, Piece::featurizer, false)
    }

    /// Adds a classifier to be fitted. If clips still have several columns, it classifies each.
    #[must_use]
    pub fn classifier<F: Fit<T, Model: Classifier<T> + 'static> + 'static>(self, settings: F) -> Self {
        self.learner(settings, Piece::classifier, true)
    }

    /// Runs each branch on the same clips and stacks their rows. Branches must agree on the number of
    /// columns, which they do when each ends in a featurizer.
    #[must_use]
    pub fn join(self, branches: Vec<Self>) -> Self {
        self.with(Action::Branch { branches, merge: Merge::Stack })
    }

    /// Runs weighted branches that each end in a classifier, and combines their probabilities.
    #[must_use]
    pub fn fuse(self, fusion: Fusion, branches: Vec<(f64, Self)>) -> Self {
        let (weights, branches) = branches.into_iter().unzip();
        self.with(Action::Branch { branches, merge: Merge::Fuse { fusion, weights } })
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

    /// Adds a safeguard. Safeguards are the last steps, after the classifier.
    #[must_use]
    pub fn safeguard(self, safeguard: Safeguard) -> Self {
        self.with(Action::Safeguard(safeguard))
    }

    /// Ends in exactly these safeguards, in place of any that it has.
    #[must_use]
    pub fn with_safeguards(mut self, safeguards: &[Safeguard]) -> Self {
        self.steps.truncate(self.steps.len() - self.safeguards().len());
        safeguards.iter().copied().fold(self, Self::safeguard)
    }

    /// The safeguards that it ends in.
    pub fn safeguards(&self) -> Vec<Safeguard> {
        let safeguard =
            |step: &Step<T>| if let Action::Safeguard(own) = step.action { Some(own) } else { None };
        let mut safeguards = Vec::from_iter(self.steps.iter().rev().map_while(safeguard));
        safeguards.reverse();
        safeguards
    }

    /// The steps before the classifier, which give its features. Branches that were fused are joined.
    #[must_use]
    pub fn before_classifier(&self) -> Self {
        let mut features = Self::new();
        for step in &self.steps {
            match &step.action {
                Action::Calibrate { steps, .. } => return features.then(steps.before_classifier()),
                Action::Branch { branches, merge: Merge::Fuse { .. } } => {
                    return features.join(branches.iter().map(Self::before_classifier).collect());
                }
                Action::Learn { classifies: true, .. } | Action::Safeguard(_) => break,
                _ => features.steps.push(step.clone()),
            }
        }
        features
    }

    /// Adds the steps of `other`.
    #[must_use]
    pub fn then(mut self, other: Self) -> Self {
        self.steps.extend(other.steps);
        self
    }

    fn learner<F: Fit<T> + 'static>(
        self,
        settings: F,
        role: fn(F::Model) -> Piece<T>,
        classifies: bool,
    ) -> Self {
        let name =
            std::any::type_name::<F>().trim_end_matches('>').rsplit("::").next().unwrap_or_default().into();
        let uses_labels = settings.uses_labels();
        let fit = move |data: &dyn Source<T>, ctx: &Context| {
            settings.fit(data, ctx).map(|fitted| Fitted::new(role(fitted.model), fitted.trace))
        };
        self.with(Action::Learn { name, uses_labels, classifies, fit: Arc::new(fit) })
    }

    fn with(mut self, action: Action<T>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        self.steps.push(Step { identity: COUNT.fetch_add(1, Ordering::Relaxed).to_string(), action });
        self
    }

    /// Names the last step, for its trace. Steps with one `kind` and the same text for their `settings` count as
    /// equal, so a [`Fitter`](crate::Fitter) fits them once for all the pipelines that start with them.
    #[must_use]
    pub fn named(mut self, kind: &str, settings: String) -> Self {
        if let Some(step) = self.steps.last_mut() {
            step.identity = format!("{kind} {settings}");
            if let Action::Learn { name, .. } = &mut step.action {
                *name = kind.into();
            }
        }
        self
    }

    /// Checks the order and the nesting of the steps. Fitting does this first.
    pub fn check(&self) -> Result<()> {
        let (safeguards, steps) = (self.safeguards(), self.clone().with_safeguards(&[]));
        if let Some(at) = (1..safeguards.len()).find(|&at| safeguards[..at].contains(&safeguards[at])) {
            let problem = format!("`{}` is there twice", safeguards[at].kind());
            return Err(Error::setting("steps", problem, "remove one"));
        }
        steps.check_steps(1)?;
        if safeguards.is_empty() { Ok(()) } else { steps.require_classifier() }
    }

    /// Fails unless the last step, safeguards aside, gives probabilities.
    pub fn require_classifier(&self) -> Result<()> {
        let last = self.steps.iter().rfind(|step| !matches!(step.action, Action::Safeguard(_)));
        last.is_some_and(|step| step.action.gives_probabilities()).then_some(()).ok_or_else(no_classifier)
    }

    /// Whether an `augment` step adds noise or reverberation, and so wants [`Noises`](crate::conditions::Noises).
    pub fn needs_noises(&self) -> bool {
        self.steps.iter().any(|step| match &step.action {
            Action::Branch { branches, .. } => branches.iter().any(Self::needs_noises),
            Action::Calibrate { steps, .. } => steps.needs_noises(),
            Action::Augment(augment) => augment.noise_share > 0.0 || augment.room_share > 0.0,
            Action::Apply(_) | Action::Learn { .. } | Action::Safeguard(_) => false,
        })
    }

    /// `repeats` is how often the steps around these ones multiply the work on a clip.
    fn check_steps(&self, mut repeats: usize) -> Result<()> {
        const MOST_REPEATS: usize = 2048;
        let multiplied = |key: &str, repeats: usize| {
            let problem = format!(
                "with the steps around it, each clip would be fitted {repeats} times, over the limit of {MOST_REPEATS}"
            );
            let remedy = "use fewer copies, folds or nested `calibrate` and `augment` steps";
            (repeats <= MOST_REPEATS).then_some(repeats).ok_or_else(|| Error::setting(key, problem, remedy))
        };
        for (at, step) in self.steps.iter().enumerate() {
            let is_safeguard = matches!(step.action, Action::Safeguard(_));
            if at > 0 && self.steps[at - 1].action.gives_probabilities() && !is_safeguard {
                let problem = format!("step {} follows a classifier", at + 1);
                let remedy = "move it before the classifier; to learn from probabilities, put the classifier in a `join`";
                return Err(Error::setting("steps", problem, remedy));
            }
            match &step.action {
                Action::Safeguard(safeguard) => {
                    let problem = format!("the safeguard `{}` is not among the last", safeguard.kind());
                    return Err(Error::setting("steps", problem, "move it to the end, outside any branch"));
                }
                Action::Branch { branches, merge } => {
                    merge.check(branches.len())?;
                    if let Merge::Fuse { .. } = merge {
                        branches.iter().try_for_each(Self::require_classifier)?;
                    }
                    branches.iter().try_for_each(|branch| branch.check_steps(repeats))?;
                }
                Action::Calibrate { steps, folds } => {
                    check::within("calibration-folds", *folds, 2..=100)?;
                    steps.require_classifier()?;
                    steps.check_steps(multiplied("calibration-folds", repeats * (1 + folds))?)?;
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
