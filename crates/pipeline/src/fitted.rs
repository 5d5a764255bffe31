//! A pipeline after fitting.

use crate::chain::{self, Chain, Node, no_classifier};
use crate::excerpts::Excerpts;
use crate::safeguards::Safeguards;
use crate::safeguards::head::Classification;
use crate::safeguards::survey::{LowPass, Survey};
use serde::{Deserialize, Serialize};
use sonodict_core::{Classifier, most_probable};
use sonodict_core::{Clips, DMatrix, Featurizer, Piece, Real, Registry, Result, Save, Stage, State, Trace};
use std::ops::Range;
use std::sync::Arc;

/// The training record of one step of a pipeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepTrace {
    /// The step's kind.
    pub step: String,
    /// How its objective fell.
    #[serde(flatten)]
    pub trace: Trace,
}

/// A [`Pipeline`](crate::Pipeline) after fitting. As a [`Stage`] it gives the output of its last step.
///
/// ```
/// use sonodict_core::{Context, Fit, Pool, conformance};
/// use sonodict_factorize::{Nmf, NmfModel};
/// use sonodict_linear::Logistic;
/// use sonodict_pipeline::Pipeline;
///
/// let data = conformance::sample::<f32>(8, 12, 3);
/// let features = Pipeline::new().learned_stage(Nmf::default().atoms(4)).featurizer(Pool::default());
/// let fitted = features.classifier(Logistic::default()).fit(&data, &Context::default())?.model;
/// assert_eq!(fitted.probabilities(data.clips())?.shape(), (3, 12));
/// assert_eq!(fitted.step::<NmfModel>().unwrap().dictionary().shape(), (8, 4));
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone)]
pub struct FittedPipeline<T = f32> {
    pub(crate) chain: Chain<T>,
    pub(crate) traces: Vec<StepTrace>,
    pub(crate) safeguards: Option<Arc<Safeguards<T>>>,
}

impl<T: Real> std::fmt::Debug for FittedPipeline<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("FittedPipeline");
        fields.field("steps", &self.chain).field("safeguards", &self.safeguards).finish_non_exhaustive()
    }
}

impl<T: Real> Default for FittedPipeline<T> {
    /// A pipeline with no steps, which gives clips as they are.
    fn default() -> Self {
        Self { chain: Chain(Vec::new()), traces: Vec::new(), safeguards: None }
    }
}

impl<T: Real> FittedPipeline<T> {
    /// Classes x clips.
    pub fn probabilities(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        Ok(self.classify(clips)?.probabilities)
    }

    /// The most probable class of each clip.
    pub fn predict(&self, clips: &Clips<T>) -> Result<Vec<usize>> {
        let probabilities = self.probabilities(clips)?;
        Ok(probabilities.as_slice().chunks(probabilities.nrows()).map(most_probable).collect())
    }

    /// The probabilities of each clip, and its novelty.
    pub fn classify(&self, clips: &Clips<T>) -> Result<Classification<T>> {
        self.classify_by(clips, &clips.spans(), |steps| steps.transform(clips))
    }

    /// Classifies `windows`, which are ranges of the columns of a clip and have nearly its peak.
    ///
    /// The leading stages that state a [receptive field](Stage::receptive_field) take the whole clip once, so
    /// windows that overlap share that work. A window's edges then see the frames beside it.
    /// With several `clips`, the windows count the columns of all, and share work only with those of their own clip.
    pub fn classify_windows(&self, clips: &Clips<T>, windows: &[Range<usize>]) -> Result<Classification<T>> {
        sonodict_core::check::windows(windows, clips.columns())?;
        self.classify_by(clips, windows, |steps| steps.transform_windows_by_clip(clips, windows))
    }

    /// `apply` takes the `windows` of `clips` through some steps.
    fn classify_by(
        &self,
        clips: &Clips<T>,
        windows: &[Range<usize>],
        apply: impl Fn(&Chain<T>) -> Result<Clips<T>>,
    ) -> Result<Classification<T>> {
        self.require_classifier()?;
        match &self.safeguards {
            Some(own) => own.classify(&apply(&own.features)?, &own.bandwidths_hz(clips, windows)),
            None => Ok(Classification { probabilities: apply(&self.chain)?.into_matrix(), novelty: None }),
        }
    }

    /// Every stage, featurizer and classifier, those in branches too, in the order of fitting.
    pub fn steps(&self) -> Vec<&Piece<T>> {
        self.chain.pieces()
    }

    /// The [steps](Self::steps) of type `M`: a learner's fitted model, or a step that needs no fitting.
    pub fn steps_of<M: 'static>(&self) -> impl Iterator<Item = &M> {
        self.steps().into_iter().filter_map(Piece::downcast_ref)
    }

    /// The first step of type `M`.
    pub fn step<M: 'static>(&self) -> Option<&M> {
        self.steps_of().next()
    }

    /// What the safeguards learned, if the pipeline has any.
    pub fn safeguards(&self) -> Option<&Safeguards<T>> {
        self.safeguards.as_deref()
    }

    /// The training record of each iterative step, in the order of fitting.
    pub fn traces(&self) -> &[StepTrace] {
        &self.traces
    }

    /// Its [features](Featurizer::features), then `stage`, and then `classifier` in place of its own.
    #[must_use]
    pub fn with_head(&self, stage: impl Stage<T>, classifier: impl Classifier<T>) -> Self {
        let mut chain = self.chain.up_to_classifiers();
        chain.0.extend([Piece::stage(stage), Piece::classifier(classifier)].map(Node::Piece));
        Self { chain, ..Self::default() }
    }

    /// Fails unless the steps end in probabilities.
    pub fn require_classifier(&self) -> Result<()> {
        self.chain.gives_probabilities().then_some(()).ok_or_else(no_classifier)
    }

    /// Rebuilds a pipeline from its saved state. `sonodict::registry` knows all of our types.
    pub fn restore(state: &State, registry: &Registry<T>) -> Result<Self> {
        let saved = state.parts.last().filter(|last| last.kind == Safeguards::<T>::KIND);
        let chain = Chain::restore(&state.parts[..state.parts.len() - saved.iter().len()], registry)?;
        let safeguards = saved.map(|saved| Safeguards::restore(saved, &chain, registry)).transpose()?;
        Ok(Self { chain, traces: state.get("traces")?, safeguards: safeguards.map(Arc::new) })
    }

    /// A registry of the types that this crate saves: a pipeline, so that one can be a stage of another, and the
    /// steps that fitting sends to clips on other machines.
    pub fn registry() -> Registry<T> {
        let mut registry = Registry::empty();
        registry.composite(chain::KIND, |state, registry| Self::restore(state, registry).map(Piece::stage));
        registry.featurizer::<Survey>().stage::<LowPass>().stage::<Excerpts>();
        registry
    }
}

impl<T: Real> Save for FittedPipeline<T> {
    fn save(&self) -> Result<State> {
        let mut state = self.chain.save()?.with("traces", &self.traces);
        state.parts.extend(self.safeguards().map(Safeguards::save).transpose()?);
        Ok(state)
    }
}

impl<T: Real> Stage<T> for FittedPipeline<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        match self.safeguards {
            Some(_) => Clips::from_columns(self.probabilities(clips)?),
            None => self.chain.transform(clips),
        }
    }
}

impl<T: Real> Featurizer<T> for FittedPipeline<T> {
    /// What the classifiers are given: stacked over fused branches, and averaged over a clip's slices.
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        Ok(self.chain.up_to_classifiers().transform(clips)?.into_matrix())
    }

    fn features_of_windows(&self, clip: &Clips<T>, windows: &[Range<usize>]) -> Result<DMatrix<T>> {
        sonodict_core::check::windows(windows, clip.columns())?;
        Ok(self.chain.up_to_classifiers().transform_windows(clip, windows)?.into_matrix())
    }
}
