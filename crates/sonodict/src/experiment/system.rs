//! Training and cross-validating a front end and a pipeline on a corpus.

use super::{evaluation::Evaluation, stress};
use crate::data::confounds;
use crate::data::corpus::{Corpus, Spectrograms};
use rayon::prelude::*;
use sonodict_core::{Context, DMatrix, Result, Source, Split, check};
use sonodict_model::{FrontEnd, Model};
use sonodict_pipeline::conditions::Noises;
use sonodict_pipeline::safeguards::{Guarded, Heads};
use sonodict_pipeline::{Pipeline, Session, folds};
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
#[derive(Clone)]
pub struct System {
    pub(crate) front_end: FrontEnd,
    pub(crate) pipeline: Pipeline,
    pub(crate) recipe: Option<String>,
    stress: bool,
}

/// A split's model, and what it says of the test clips.
pub(crate) struct Outcome {
    pub(super) model: Model,
    pub(super) probabilities: DMatrix<f32>,
    /// Empty if the model cannot tell.
    pub(super) novelty: Vec<f32>,
}

impl System {
    /// Joins the two halves.
    pub fn new(front_end: impl Into<FrontEnd>, pipeline: Pipeline) -> Self {
        Self { front_end: front_end.into(), pipeline, recipe: None, stress: false }
    }

    pub(crate) fn described(self, recipe: String) -> Self {
        Self { recipe: Some(recipe), ..self }
    }

    /// Fits on all of `corpus`.
    pub fn train(&self, corpus: &Corpus, ctx: &Context) -> Result<Model> {
        let spectrograms = corpus.spectrograms(&self.front_end, ctx)?;
        let (session, everything) =
            (self.session(&spectrograms, ctx)?, Split::new("all", (0..corpus.len()).collect(), Vec::new()));
        let model = self.fit(&session, &spectrograms, corpus.classes(), &everything, Heads::All)?.model;
        model.with_gallery(&*spectrograms, corpus.names(), ctx)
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
        Ok(self.evaluate_each(corpus, &[corpus.splits(ctx)?], self.stress, ctx)?.remove(0))
    }

    /// For each count in `clips_per_class`, the evaluation with at most that many training clips of a
    /// class. The test clips stay the same, so the scores show what more labels would bring.
    pub fn learning_curve(
        &self,
        corpus: &Corpus,
        clips_per_class: &[usize],
        ctx: &Context,
    ) -> Result<Vec<Evaluation>> {
        let whole = corpus.splits(ctx)?;
        let thinned = |&clips: &usize| {
            check::within("learning-curve", clips, 1..=1 << 30)?;
            Ok(whole.iter().map(|split| folds::thinned(split, corpus.targets(), clips, ctx)).collect())
        };
        self.evaluate_each(
            corpus,
            &clips_per_class.iter().map(thinned).collect::<Result<Vec<_>>>()?,
            false,
            ctx,
        )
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
        let session = self.session(&spectrograms, ctx)?;
        session.prepare(&self.pipeline)?;
        confounds::warnings(&spectrograms.properties(&session.bandwidths_hz()?)?, corpus.classes())
            .iter()
            .for_each(|warning| ctx.warn(warning));
        let mut evaluations = Vec::new();
        for splits in rounds {
            // The model of a single split may be kept for use.
            let heads = if stress || splits.len() == 1 { Heads::All } else { Heads::ForTestClips };
            let outcomes = side_by_side("folds", splits, ctx, |split| {
                let mut outcome = self.fit(&session, &spectrograms, corpus.classes(), split, heads)?;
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

    pub(crate) fn session<'a>(
        &self,
        spectrograms: &'a Spectrograms,
        ctx: &'a Context,
    ) -> Result<Session<'a, f32>> {
        let session = Session::new(spectrograms as &dyn Source<f32>, ctx);
        if self.pipeline.needs_noises() {
            return Ok(session.with_noises(noises(spectrograms)?));
        }
        if spectrograms.backgrounds.is_some() && !self.stress {
            ctx.warn("the recipe adds no noise, so it does not learn from the backgrounds; choose `robust`");
        }
        Ok(session)
    }

    pub(crate) fn fit(
        &self,
        session: &Session<f32>,
        spectrograms: &Spectrograms,
        classes: &[String],
        split: &Split,
        heads: Heads,
    ) -> Result<Outcome> {
        let Guarded { pipeline, safeguards, verdicts } =
            session.fit_guarded(&self.pipeline, &split.train, &split.test, heads)?;
        let footprint = spectrograms.footprint(&split.train)?;
        let model =
            Model::assemble(pipeline, footprint, classes.to_vec(), self.recipe.clone())?.guarded(safeguards);
        let (mut probabilities, mut novelty) =
            verdicts.map_or((DMatrix::zeros(classes.len(), 0), None), |all| (all.probabilities, all.novelty));
        check::rows(probabilities.nrows(), classes.len())?;
        // The score must be that of the model in use, which cuts long clips and leaves out silence.
        let predict = |&clip: &usize| {
            let frames = spectrograms.whole(clip)?;
            let is_scored = !spectrograms.is_excerpted(clip) && model.takes_whole(frames.as_slice());
            (!is_scored).then(|| model.predict_frames(frames.as_slice())).transpose()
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
