//! Training on labelled clips, which may be so long that the labelled sound is rare in them.

use super::detector::Detector;
use super::thresholds;
use crate::data::corpus::Corpus;
use crate::experiment::{evaluation::Evaluation, outcome::Outcome};
use crate::recipe::Recipe;
use sonodict_core::{Context, Result};
use sonodict_model::Model;

/// From this length on, the mean over a clip hides a call.
const LONG_SECONDS: f64 = 60.0;

impl Recipe {
    /// Whether [`train`](Self::train) and [`evaluate`](Self::evaluate) take each label of `corpus` for a sound that is
    /// somewhere in its clip, and learn as a [`Detector`] does from tags. The default recipe, unchanged, does so
    /// where the median clip lasts a minute or more.
    pub fn looks_within(&self, corpus: &Corpus) -> bool {
        corpus.measures().clip_seconds >= Some(LONG_SECONDS)
            && Self::named("default").is_ok_and(|own| own == *self)
    }

    /// Cross-validates on the splits of `corpus`.
    pub fn evaluate(&self, corpus: &Corpus, ctx: &Context) -> Result<Evaluation> {
        let system = self.system(corpus)?;
        if !self.looks_within(corpus) {
            return system.evaluate(corpus, ctx);
        }
        let (mut evaluation, warnings) = ctx.recording(|ctx| {
            let (start, tagged, splits) =
                (std::time::Instant::now(), corpus.tagged(ctx)?, corpus.splits(ctx)?);
            let mut outcomes = Vec::new();
            for split in &splits {
                ctx.progress("folds", outcomes.len(), splits.len())?;
                let model = Detector::default().train_on(&tagged, &split.train, true, ctx)?;
                outcomes.push(Outcome::of(model, corpus, &split.test, ctx)?);
            }
            ctx.progress("folds", splits.len(), splits.len())?;
            Evaluation::new(corpus, &splits, outcomes, start.elapsed().as_secs_f64())
        })?;
        evaluation.warnings = warnings;
        Ok(evaluation)
    }

    /// Fits on all of `corpus`.
    pub fn train(&self, corpus: &Corpus, ctx: &Context) -> Result<Model> {
        self.train_for_precision(corpus, None, ctx)
    }

    /// As [`train`](Self::train), with a [threshold](Model::thresholds) for each class at which the share `precision`
    /// of its events should be right.
    pub fn train_for_precision(
        &self,
        corpus: &Corpus,
        precision: Option<f64>,
        ctx: &Context,
    ) -> Result<Model> {
        let system = thresholds::check_precision(precision).and_then(|()| self.system(corpus))?;
        let (model, warnings) = ctx.recording(|ctx| match self.looks_within(corpus) {
            true => {
                let everything = Vec::from_iter(0..corpus.len());
                Detector::default().precision(precision).train_on(
                    &corpus.tagged(ctx)?,
                    &everything,
                    true,
                    ctx,
                )
            }
            false => thresholds::store(system.train(corpus, ctx)?, &[], precision, ctx),
        })?;
        Ok(model.with_warnings(warnings))
    }
}
