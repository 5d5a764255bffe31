//! Fitting pipelines: on all clips of a source, or on its splits.

use crate::chain::Node;
use crate::conditions::Noises;
use crate::excerpts::{EXCERPTS, Excerpts, MOST_TRAINING_FRAMES};
use crate::fit::{FittedSteps, Run};
use crate::fitted::FittedPipeline;
use crate::flow::{Flow, Memo};
use crate::safeguards::survey::{BANDWIDTH, FRAMES, Survey};
use crate::steps::Pipeline;
use crate::training::Training;
use sonodict_core::{Clips, Context, DMatrix, Fit, Fitted, Piece, Real, Result, Source, Split, Trace};
use std::sync::Once;

/// Fits pipelines on splits of one source, and does only once the work that they share.
///
/// ```
/// use sonodict_core::{Context, Pool, Source, conformance};
/// use sonodict_linear::Logistic;
/// use sonodict_pipeline::{Fitter, Pipeline, stratified_folds};
///
/// let (data, ctx) = (conformance::sample::<f32>(8, 12, 2), Context::default());
/// let pipeline = Pipeline::new().featurizer(Pool::default()).classifier(Logistic::default());
/// let fitter = Fitter::new(&data, &ctx);
/// for fold in stratified_folds(data.targets().unwrap(), 3, &ctx)? {
///     // The clips are pooled for the first fold only.
///     assert_eq!(fitter.on(&fold).fit(&pipeline)?.output.shape(), (2, 4));
/// }
/// # Ok::<(), sonodict_core::Error>(())
/// ```
pub struct Fitter<'a, T = f32> {
    data: &'a dyn Source<T>,
    ctx: &'a Context,
    shared: Memo<'a, T>,
    noises: Noises,
    names: &'a [String],
    warned_of_length: Once,
}

/// A [`Fitter`] on one split. Pipelines that it fits share their leading steps where those are
/// [equal](Pipeline::named), as the trials of a search do.
pub struct SplitFitter<'f, 'a, T = f32> {
    fitter: &'f Fitter<'a, T>,
    split: &'f Split,
    memo: Memo<'a, T>,
    all_heads: bool,
}

/// A pipeline that was fitted on the training clips of a split, and what it gives for the test clips.
#[derive(Clone)]
#[non_exhaustive]
pub struct SplitFit<T = f32> {
    /// The fitted steps.
    pub pipeline: FittedPipeline<T>,
    /// The output for the test clips, side by side: classes x clips after a classifier.
    pub output: DMatrix<T>,
    /// The novelty of each test clip, if the pipeline can tell.
    pub novelty: Option<Vec<f32>>,
}

impl<'a, T: Real> Fitter<'a, T> {
    /// A fitter for the clips of `data`.
    pub fn new(data: &'a dyn Source<T>, ctx: &'a Context) -> Self {
        let (shared, noises) = Default::default();
        Self { data, ctx, shared, noises, names: &[], warned_of_length: Once::new() }
    }

    /// Gives augmentation its noises.
    #[must_use]
    pub fn with_noises(self, noises: Noises) -> Self {
        Self { noises, ..self }
    }

    /// Gives the clips the names that warnings call them by.
    #[must_use]
    pub fn with_names(self, names: &'a [String]) -> Self {
        Self { names, ..self }
    }

    /// Does the work that all splits share, so that splits which run side by side do not each do it.
    pub fn prepare(&self, pipeline: &Pipeline<T>) -> Result<()> {
        pipeline.check()?;
        self.run(&self.shared).prepare(pipeline, self.input(pipeline)?)
    }

    /// A fitter for one split.
    pub fn on<'f>(&'f self, split: &'f Split) -> SplitFitter<'f, 'a, T> {
        SplitFitter { fitter: self, split, memo: Memo::default(), all_heads: true }
    }

    /// Each clip's [bandwidth](crate::safeguards::bandwidth_hz), or zeros if the bands have no frequencies.
    pub fn bandwidths_hz(&self) -> Result<Vec<f64>> {
        Ok(self.surveys()?.matrix().row(BANDWIDTH).iter().map(|hz| hz.as_f64()).collect())
    }

    fn run<'r>(&'r self, memo: &'r Memo<'a, T>) -> Run<'r, 'a, T> {
        Run { shared: &self.shared, memo, noises: &self.noises, ctx: self.ctx }
    }

    /// The [`Survey`] of every clip, which all splits share.
    fn surveys(&self) -> Result<Clips<T>> {
        let flow = Flow::start(self.data, self.ctx);
        let key = flow.key_after("survey", &[]);
        let flow = flow.then(Node::Piece(Piece::featurizer(Survey::default())), key, false);
        Ok(self.run(&self.shared).materialise(flow)?.read_all()?.into_owned())
    }

    /// The clips as `pipeline` gets them: if it ends in a classifier, very long ones are cut to excerpts.
    fn input(&self, pipeline: &Pipeline<T>) -> Result<Flow<'a, T>> {
        let flow = Flow::start(self.data, self.ctx);
        if pipeline.require_classifier().is_err() || self.data.is_empty() {
            return Ok(flow);
        }
        let surveys = self.surveys()?;
        let is_long = |&clip: &usize| surveys.clip_slice(clip)[FRAMES].as_f64() > MOST_TRAINING_FRAMES as f64;
        let long = Vec::from_iter((0..surveys.len()).filter(is_long));
        let Some(&first) = long.first() else { return Ok(flow) };
        let key = flow.key_after("excerpts", &[]);
        let flow = flow.then(Node::Piece(Piece::stage(Excerpts::default())), key, false);
        if !self.warned_of_length.is_completed() {
            let seconds = MOST_TRAINING_FRAMES as f64 * flow.read(&[first])?.axes().hop_seconds;
            let name = self.names.get(first).cloned().unwrap_or_else(|| format!("clip {first}"));
            self.warned_of_length.call_once(|| self.ctx.warn(format!(
                "{name}: it is longer than {seconds:.0} s, so training takes only that much of it, in {EXCERPTS} excerpts (such clips: {}); to learn from all of it, cut it into clips or mark its events",
                long.len()
            )));
        }
        Ok(flow)
    }
}

impl<T: Real> SplitFitter<'_, '_, T> {
    /// With `false`, [`Safeguard::Bandwidth`](crate::Safeguard::Bandwidth) fits only the heads that the test clips
    /// need. That is all that their scores depend on, but too little for a model that will meet new input.
    #[must_use]
    pub fn all_heads(self, all_heads: bool) -> Self {
        Self { all_heads, ..self }
    }

    /// Fits `pipeline` on the training clips, as if there were no others, and applies it to the test clips.
    pub fn fit(&self, pipeline: &Pipeline<T>) -> Result<SplitFit<T>> {
        let Self { fitter, split, memo, all_heads } = self;
        pipeline.check()?;
        let mut training = Training::new(&split.train, fitter.data.targets())?;
        let (run, input, nothing) = (fitter.run(memo), fitter.input(pipeline)?, || DMatrix::zeros(0, 0));
        if pipeline.safeguards().is_empty() {
            let FittedSteps { chain, traces, output } = run.steps(pipeline, input, &mut training)?;
            let output = output.collect(&split.test)?.map_or_else(nothing, Clips::into_matrix);
            let pipeline = FittedPipeline { chain, traces, safeguards: None };
            return Ok(SplitFit { pipeline, output, novelty: None });
        }
        let surveys = fitter.surveys()?;
        let (pipeline, answers) =
            run.with_safeguards(pipeline, input, &surveys, split, training, *all_heads)?;
        let (output, novelty) =
            answers.map_or_else(|| (nothing(), None), |all| (all.probabilities, all.novelty));
        Ok(SplitFit { pipeline, output, novelty })
    }
}

impl<T: Real> Fit<T> for Pipeline<T> {
    type Model = FittedPipeline<T>;

    /// The trace is that of the first iterative step; [`FittedPipeline::traces`] has them all.
    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<FittedPipeline<T>>> {
        Fitted::recording(ctx, |ctx| {
            let everything = Split::new("all", (0..data.len()).collect(), Vec::new());
            let model = Fitter::new(data, ctx).on(&everything).fit(self)?.pipeline;
            let trace = model.traces().first().map_or_else(Trace::default, |step| step.trace.clone());
            Ok(Fitted::new(model, trace))
        })
    }
}
