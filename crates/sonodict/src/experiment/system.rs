//! Training and cross-validating a front end and a pipeline on a corpus.

use super::evaluation::{Evaluation, Outcome};
use crate::data::corpus::Corpus;
use rayon::prelude::*;
use sonodict_core::{Context, Fit, Result, Source, Split, check};
use sonodict_model::{FrontEnd, Model};
use sonodict_pipeline::{Memo, Pipeline, Session, folds};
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
}

impl System {
    /// Joins the two halves.
    pub fn new(front_end: impl Into<FrontEnd>, pipeline: Pipeline) -> Self {
        Self { front_end: front_end.into(), pipeline, recipe: None }
    }

    pub(crate) fn described(self, recipe: String) -> Self {
        Self { recipe: Some(recipe), ..self }
    }

    /// Fits on all of `corpus`.
    pub fn train(&self, corpus: &Corpus, ctx: &Context) -> Result<Model> {
        let spectrograms = corpus.spectrograms(&self.front_end, ctx)?;
        let fitted = self.pipeline.fit(&*spectrograms, ctx)?.model;
        let everything: Vec<usize> = (0..corpus.len()).collect();
        Model::assemble(
            fitted,
            spectrograms.footprint(&everything)?,
            corpus.classes().to_vec(),
            self.recipe.clone(),
        )
    }

    /// Trains and scores on each split of `corpus`.
    pub fn evaluate(&self, corpus: &Corpus, ctx: &Context) -> Result<Evaluation> {
        Ok(self.evaluate_each(corpus, &[corpus.splits(ctx)?], ctx)?.remove(0))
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
        self.evaluate_each(corpus, &clips_per_class.iter().map(thinned).collect::<Result<Vec<_>>>()?, ctx)
    }

    fn evaluate_each(
        &self,
        corpus: &Corpus,
        rounds: &[Vec<Split>],
        ctx: &Context,
    ) -> Result<Vec<Evaluation>> {
        let spectrograms = corpus.spectrograms(&self.front_end, ctx)?;
        let mut start = Instant::now();
        let session = Session::new(&*spectrograms as &dyn Source<f32>, ctx);
        session.prepare(&self.pipeline)?;
        let mut evaluations = Vec::new();
        for splits in rounds {
            let outcomes = side_by_side("folds", splits, ctx, |split| {
                let (fitted, probabilities) =
                    session.fit(&self.pipeline, &split.train, &split.test, &Memo::default())?;
                Outcome::new(self, corpus, &spectrograms, split, fitted, probabilities)
            })?;
            evaluations.push(Evaluation::new(corpus, splits, outcomes, start.elapsed().as_secs_f64())?);
            start = Instant::now();
        }
        Ok(evaluations)
    }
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
