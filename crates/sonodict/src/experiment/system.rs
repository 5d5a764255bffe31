//! Training and cross-validating a front end and a pipeline on a corpus.

use super::{evaluation::Evaluation, outcome::Outcome, stress};
use crate::data::confounds;
use crate::data::corpus::{Corpus, Spectrograms};
use rayon::prelude::*;
use sonodict_core::{Context, Result, Source, Split, check};
use sonodict_model::{FrontEnd, InputSpec, Model, TrainingData};
use sonodict_pipeline::conditions::Noises;
use sonodict_pipeline::{Fitter, MOST_TRAINING_FRAMES, Pipeline, Safeguard, SplitFit, folds};
use std::time::Instant;

/// A front end and a pipeline: all that lies between a recording and its label.
///
/// A [`Recipe`](crate::Recipe) builds one. Build your own to use pieces that recipes do not know.
///
/// ```
/// use sonodict::{Context, FrontEnd, Pipeline, Pool, System, linear::Logistic, synthetic};
///
/// let (corpus, ctx) = (synthetic::Sounds::default().clips_per_class(3).corpus(0)?, Context::default());
/// let pipeline = Pipeline::new().featurizer(Pool::default()).classifier(Logistic::default());
/// let evaluation = System::new(FrontEnd::default(), pipeline).evaluate(&corpus, &ctx)?;
/// assert_eq!(evaluation.predictions.len(), corpus.len());
/// # Ok::<(), sonodict::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct System {
    pub(crate) front_end: FrontEnd,
    pub(crate) pipeline: Pipeline,
    pub(crate) recipe: Option<String>,
    stress: bool,
}

impl System {
    /// Joins a front end and a pipeline, and ends that in every [`Safeguard`].
    pub fn new(front_end: impl Into<FrontEnd>, pipeline: Pipeline) -> Self {
        let pipeline = pipeline.with_safeguards(Safeguard::ALL);
        Self { front_end: front_end.into(), pipeline, recipe: None, stress: false }
    }

    /// Keeps only these safeguards: `&[]` for none.
    #[must_use]
    pub fn with_safeguards(self, safeguards: &[Safeguard]) -> Self {
        Self { pipeline: self.pipeline.with_safeguards(safeguards), ..self }
    }

    /// Refuses steps that give no probabilities or are in a wrong order, before any clip is read.
    fn check(&self) -> Result<()> {
        self.pipeline.check().and_then(|()| self.pipeline.require_classifier())
    }

    pub(crate) fn described(self, recipe: String) -> Self {
        Self { recipe: Some(recipe), ..self }
    }

    /// Fits on all of `corpus`.
    pub fn train(&self, corpus: &Corpus, ctx: &Context) -> Result<Model> {
        self.check()?;
        let (model, warnings) = ctx.recording(|ctx| {
            let spectrograms = corpus.spectrograms(&self.front_end, ctx)?;
            let fitter = self.fitter(corpus, &spectrograms, ctx)?;
            let model = self.fit(&fitter, &spectrograms, corpus.classes(), &all(corpus.len()), true)?.model;
            model.with_gallery(&*spectrograms, corpus.names(), ctx)
        })?;
        Ok(model.with_warnings(warnings))
    }

    /// Fits on labelled spectrograms from any source, such as a cluster. `spec` describes them. If their bands have
    /// frequencies, they are taken to come from this system's front end.
    pub fn train_on(
        &self,
        data: &dyn Source<f32>,
        classes: &[String],
        spec: InputSpec,
        ctx: &Context,
    ) -> Result<Model> {
        self.check()?;
        let front_end = spec.axes.frequencies_hz.is_some().then(|| self.front_end.clone());
        let white = front_end.as_ref().filter(|_| self.pipeline.needs_noises()).map(FrontEnd::white_noise);
        let noises = Noises { white: white.transpose()?, backgrounds: None };
        let (fit, warnings) = ctx.recording(|ctx| {
            Fitter::new(data, ctx).with_noises(noises).on(&all(data.len())).fit(&self.pipeline)
        })?;
        let model = Model::new(fit.pipeline, classes.to_vec(), spec.front_end(front_end))?;
        let model = model.with_training_data(amounts(data, &all(data.len()).train)?);
        Ok(model.with_recipe(self.recipe.clone()).with_warnings(warnings))
    }

    /// Makes [`evaluate`](Self::evaluate) also score each fold's model on its test clips with noise, a room, a
    /// filter, a lower rate, clipping and silence. The changes are worked out on the spectrograms.
    ///
    /// ```
    /// use sonodict::{Context, Recipe, synthetic};
    ///
    /// let corpus = synthetic::Sounds::default().clips_per_class(3).corpus(0)?;
    /// let system = Recipe::named("statistics")?.system(&corpus)?.with_stress(true);
    /// let evaluation = system.evaluate(&corpus, &Context::default())?;
    /// assert_eq!(evaluation.stress[0].accuracy, evaluation.pooled.accuracy);
    /// # Ok::<(), sonodict::Error>(())
    /// ```
    #[must_use]
    pub fn with_stress(self, stress: bool) -> Self {
        Self { stress, ..self }
    }

    /// Trains and scores on each split of `corpus`.
    pub fn evaluate(&self, corpus: &Corpus, ctx: &Context) -> Result<Evaluation> {
        Ok(self
            .recorded(ctx, |ctx| self.evaluate_each(corpus, &[corpus.splits(ctx)?], self.stress, ctx))?
            .remove(0))
    }

    /// For each count in `clips_per_class`, the evaluation with at most that many training clips of a
    /// class. The test clips stay the same, so the scores show what more labels would bring.
    pub fn learning_curve(
        &self,
        corpus: &Corpus,
        clips_per_class: &[usize],
        ctx: &Context,
    ) -> Result<Vec<Evaluation>> {
        self.recorded(ctx, |ctx| {
            let whole = corpus.splits(ctx)?;
            let round = |&clips: &usize| {
                check::within("learning-curve", clips, 1..=1 << 30)?;
                Ok(whole.iter().map(|split| folds::subsampled(split, corpus.targets(), clips, ctx)).collect())
            };
            self.evaluate_each(
                corpus,
                &clips_per_class.iter().map(round).collect::<Result<Vec<_>>>()?,
                false,
                ctx,
            )
        })
    }

    /// Checks the steps, and gives each evaluation the warnings of the run that made it.
    fn recorded(
        &self,
        ctx: &Context,
        run: impl FnOnce(&Context) -> Result<Vec<Evaluation>>,
    ) -> Result<Vec<Evaluation>> {
        self.check()?;
        let (mut evaluations, warnings) = ctx.recording(run)?;
        evaluations.iter_mut().for_each(|evaluation| evaluation.warnings = warnings.clone());
        Ok(evaluations)
    }

    fn evaluate_each(
        &self,
        corpus: &Corpus,
        rounds: &[Vec<Split>],
        stress: bool,
        ctx: &Context,
    ) -> Result<Vec<Evaluation>> {
        let spectrograms = corpus.spectrograms(&self.front_end, ctx)?;
        let mut start = Instant::now();
        let fitter = self.fitter(corpus, &spectrograms, ctx)?;
        fitter.prepare(&self.pipeline)?;
        confounds::warnings(&spectrograms.properties(&fitter.bandwidths_hz()?)?, corpus.classes())
            .iter()
            .for_each(|warning| ctx.warn(warning));
        let mut evaluations = Vec::new();
        for splits in rounds {
            // The model of a single split may be kept for use.
            let all_heads = stress || splits.len() == 1;
            let outcomes = side_by_side("folds", splits, ctx, |split| {
                let mut outcome = self.fit(&fitter, &spectrograms, corpus.classes(), split, all_heads)?;
                if splits.len() == 1 {
                    outcome.model = outcome.model.with_gallery(&*spectrograms, corpus.names(), ctx)?;
                }
                Ok(outcome)
            })?;
            let seconds = start.elapsed().as_secs_f64();
            let stressed = stress
                .then(|| stress::scores(&spectrograms, splits, &outcomes, &noises(&spectrograms)?, ctx))
                .transpose()?;
            let mut evaluation = Evaluation::new(corpus, splits, outcomes, seconds)?;
            evaluation.stress = stressed.unwrap_or_default();
            evaluations.push(evaluation);
            start = Instant::now();
        }
        Ok(evaluations)
    }

    pub(crate) fn fitter<'a>(
        &self,
        corpus: &'a Corpus,
        spectrograms: &'a Spectrograms,
        ctx: &'a Context,
    ) -> Result<Fitter<'a>> {
        let fitter = Fitter::new(spectrograms as &dyn Source<f32>, ctx).with_names(corpus.names());
        if self.pipeline.needs_noises() {
            return Ok(fitter.with_noises(noises(spectrograms)?));
        }
        if spectrograms.backgrounds.is_some() && !self.stress {
            ctx.warn("the recipe adds no noise, so it does not learn from the backgrounds; choose `robust`");
        }
        Ok(fitter)
    }

    pub(crate) fn fit(
        &self,
        fitter: &Fitter,
        spectrograms: &Spectrograms,
        classes: &[String],
        split: &Split,
        all_heads: bool,
    ) -> Result<Outcome> {
        let SplitFit { pipeline, output: mut probabilities, mut novelty, .. } =
            fitter.on(split).all_heads(all_heads).fit(&self.pipeline)?;
        let bandwidths_hz = fitter.bandwidths_hz()?;
        let spec = spectrograms
            .spec(&split.train)?
            .bandwidths_hz(split.train.iter().map(|&clip| bandwidths_hz[clip]));
        let model = Model::new(pipeline, classes.to_vec(), spec)?;
        let model =
            model.with_recipe(self.recipe.clone()).with_training_data(amounts(spectrograms, &split.train)?);
        // The score must be that of the model in use, which cuts long clips and leaves out silence.
        let predict = |&clip: &usize| {
            let whole = spectrograms.read(&[clip])?;
            let is_scored = whole.columns() <= MOST_TRAINING_FRAMES && model.takes_whole(&whole);
            (!is_scored).then(|| model.predict_spectrogram(&whole)).transpose()
        };
        for (column, prediction) in
            split.test.par_iter().map(predict).collect::<Vec<_>>().into_iter().enumerate()
        {
            if let Some(prediction) = prediction? {
                probabilities.column_mut(column).copy_from_slice(&prediction.probabilities);
                novelty.iter_mut().zip(prediction.novelty).for_each(|(all, own)| all[column] = own);
            }
        }
        Ok(Outcome { model, probabilities, novelty: novelty.unwrap_or_default() })
    }
}

fn amounts(data: &dyn Source<f32>, training: &[usize]) -> Result<TrainingData> {
    Ok(TrainingData::new(
        training.len(),
        data.targets()
            .map(|all| all.select(training))
            .transpose()?
            .map(|own| own.counts())
            .unwrap_or_default(),
    ))
}

fn all(clips: usize) -> Split {
    Split::new("all", (0..clips).collect(), Vec::new())
}

fn noises(spectrograms: &Spectrograms) -> Result<Noises> {
    let white = spectrograms.front_end().map(FrontEnd::white_noise).transpose()?;
    Ok(Noises { white, backgrounds: spectrograms.backgrounds.clone() })
}

/// Runs `job` on a few items at a time. Whole folds keep threads busier than the steps within one do,
/// and the cap bounds the memory that they hold together.
pub(crate) fn side_by_side<I: Sync, O: Send>(
    task: &str,
    items: &[I],
    ctx: &Context,
    job: impl Fn(&I) -> Result<O> + Sync + Send,
) -> Result<Vec<O>> {
    const MOST_AT_ONCE: usize = 4;
    let mut done = Vec::new();
    for wave in items.chunks(rayon::current_num_threads().min(MOST_AT_ONCE)) {
        ctx.progress(task, done.len(), items.len())?;
        for result in wave.par_iter().map(&job).collect::<Vec<_>>() {
            done.push(result?);
        }
    }
    ctx.progress(task, done.len(), items.len())?;
    Ok(done)
}
