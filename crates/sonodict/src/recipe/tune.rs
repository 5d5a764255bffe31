//! Choosing settings by inner cross-validation.

use super::Recipe;
use crate::data::corpus::{Corpus, Spectrograms};
use crate::experiment::evaluation::Evaluation;
use sonodict_core::{Context, Error, Result, Source, Split, Targets, check, most_probable};
use sonodict_linear::Scores;
use sonodict_pipeline::{Fitter, folds};
use std::time::Instant;

sonodict_core::parameters! {
    /// A search over a recipe's `[tune]` table by successive halving: every candidate is scored on one
    /// grouped inner fold, the better half goes on to the next, and so on. Candidates share the steps
    /// in which they agree. A recipe without the table is searched around its `atoms`, `sparsity` and `c`.
    ///
    /// ```
    /// use sonodict::{Context, Recipe, Tuning, synthetic};
    ///
    /// let corpus = synthetic::Sounds::default().clips_per_class(4).corpus(0)?;
    /// let tuned = Tuning::default().tune(&Recipe::named("statistics")?, &corpus, &Context::default())?;
    /// assert_eq!(tuned.recipe, tuned.trials[0].recipe);
    /// println!("{:.2} for {}", tuned.trials[0].mean_macro_f1(), tuned.recipe.to_toml());
    /// # Ok::<(), sonodict::Error>(())
    /// ```
    pub struct Tuning {
        /// The most candidates to start with. A larger grid is sampled.
        trials: usize = 24,
        /// The number of inner folds.
        inner_folds: usize = 4,
        /// No trial starts after this time. A search that it cuts short depends on the machine's speed.
        budget_seconds: f64 = 300.0,
    }
}

/// One candidate of a search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// What differs from the starting recipe, as `KEY=VALUE`.
    pub changes: Vec<String>,
    /// The recipe with those changes.
    pub recipe: Recipe,
    /// The score on each inner fold that it reached.
    pub macro_f1: Vec<f64>,
}

/// The result of a search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuned {
    /// The winner.
    pub recipe: Recipe,
    /// All candidates, best first. Their scores chose the winner, so they flatter it.
    pub trials: Vec<Trial>,
    /// What was suspect in the search. The observer was told the same.
    pub warnings: Vec<String>,
}

impl Trial {
    /// The mean over the inner folds that it reached.
    pub fn mean_macro_f1(&self) -> f64 {
        self.macro_f1.iter().sum::<f64>() / self.macro_f1.len().max(1) as f64
    }
}

/// Scores the given recipes on one split, in order. It may stop early and return fewer scores.
pub type Scorer<'a> = dyn FnMut(&[&Recipe], &Split) -> Result<Vec<f64>> + 'a;

impl Tuning {
    /// Refuses a search that has an unusable setting or candidate. It reads no clip.
    pub fn check(&self, recipe: &Recipe, ctx: &Context) -> Result<()> {
        self.candidates(recipe, ctx).map(drop)
    }

    /// Searches on all of `corpus`.
    pub fn tune(&self, recipe: &Recipe, corpus: &Corpus, ctx: &Context) -> Result<Tuned> {
        let (tuned, warnings) = ctx.recording(|ctx| self.tune_on(recipe, corpus, ctx))?;
        Ok(Tuned { warnings, ..tuned })
    }

    fn tune_on(&self, recipe: &Recipe, corpus: &Corpus, ctx: &Context) -> Result<Tuned> {
        self.check(recipe, ctx)?;
        let recipe = recipe.adapted(corpus)?;
        let spectrograms = corpus.spectrograms(&recipe.front_end()?, ctx)?;
        let everything: Vec<usize> = (0..corpus.len()).collect();
        self.search_here(
            &recipe,
            &recipe.system(corpus)?.fitter(corpus, &spectrograms, ctx)?,
            &spectrograms,
            &everything,
            ctx,
        )
    }

    /// Cross-validates the search itself: each split's settings are chosen on its training clips alone.
    /// The budget is that of each split.
    pub fn evaluate(&self, recipe: &Recipe, corpus: &Corpus, ctx: &Context) -> Result<Evaluation> {
        let (mut evaluation, warnings) = ctx.recording(|ctx| self.cross_validate(recipe, corpus, ctx))?;
        evaluation.warnings = warnings;
        Ok(evaluation)
    }

    fn cross_validate(&self, recipe: &Recipe, corpus: &Corpus, ctx: &Context) -> Result<Evaluation> {
        self.check(recipe, ctx)?;
        let recipe = recipe.adapted(corpus)?;
        let (spectrograms, splits) = (corpus.spectrograms(&recipe.front_end()?, ctx)?, corpus.splits(ctx)?);
        let (start, fitter) = (Instant::now(), recipe.system(corpus)?.fitter(corpus, &spectrograms, ctx)?);
        let mut outcomes = Vec::new();
        for split in &splits {
            let system = self
                .search_here(&recipe, &fitter, &spectrograms, &split.train, ctx)?
                .recipe
                .system(corpus)?;
            outcomes.push(system.fit(&fitter, &spectrograms, corpus.classes(), split, false)?);
            ctx.progress("folds", outcomes.len(), splits.len())?;
        }
        Evaluation::new(corpus, &splits, outcomes, start.elapsed().as_secs_f64())
    }

    fn search_here(
        &self,
        recipe: &Recipe,
        fitter: &Fitter,
        spectrograms: &Spectrograms,
        training: &[usize],
        ctx: &Context,
    ) -> Result<Tuned> {
        let (start, targets) = (Instant::now(), (spectrograms as &dyn Source<f32>).require_targets()?);
        self.search(recipe, targets, training, ctx, &mut |recipes, split| {
            let (fitter, truth, mut scores) = (fitter.on(split), targets.select(&split.test)?, Vec::new());
            for recipe in recipes.iter().take_while(|_| start.elapsed().as_secs_f64() < self.budget_seconds) {
                // Safeguards change few labels, and none of clips like the training ones.
                let pipeline = recipe.pipeline()?.with_safeguards(&[]);
                let probabilities =
                    pipeline.require_classifier().and_then(|()| fitter.fit(&pipeline))?.output;
                let predicted: Vec<_> =
                    probabilities.as_slice().chunks(targets.classes()).map(most_probable).collect();
                scores.push(Scores::new(truth.labels(), &predicted, targets.classes())?.macro_f1);
                ctx.progress("trials", scores.len(), recipes.len())?;
            }
            Ok(scores)
        })
    }

    /// The search within the clips `training`, with the trials run by `score`: on a cluster, say.
    /// The search ends when `score` stops early, which is how it keeps to the budget.
    pub fn search(
        &self,
        recipe: &Recipe,
        targets: &Targets,
        training: &[usize],
        ctx: &Context,
        score: &mut Scorer,
    ) -> Result<Tuned> {
        let mut trials = self.candidates(recipe, ctx)?;
        let folds = folds::inner_folds(targets, training, self.inner_folds, ctx)?;
        if folds.is_empty() {
            return Err(Error::data(
                "there are too few groups to hold any out",
                "add clips from other recordings",
            ));
        }
        let (mut alive, mut warnings) = (trials.len(), Vec::new());
        for fold in &folds {
            let recipes: Vec<&Recipe> = trials[..alive].iter().map(|trial| &trial.recipe).collect();
            let scores = score(&recipes, fold)?;
            let cut_short = scores.len() < alive;
            trials.iter_mut().zip(scores).for_each(|(trial, score)| trial.macro_f1.push(score));
            // The sort is stable, so the starting recipe wins ties.
            trials.sort_by(|a, b| {
                b.macro_f1.len().cmp(&a.macro_f1.len()).then(b.mean_macro_f1().total_cmp(&a.mean_macro_f1()))
            });
            if cut_short {
                warnings.push(format!(
                    "the search used up its {} s; raise `budget-seconds` to finish it",
                    self.budget_seconds
                ));
                break;
            }
            alive = alive.div_ceil(2);
            // One fold is noisy, so the starting recipe stays in as the one to beat.
            if let Some(at) =
                trials.iter().position(|trial| trial.changes.is_empty()).filter(|&at| at >= alive)
            {
                trials[alive..=at].rotate_right(1);
                alive += 1;
            }
        }
        warnings.iter().for_each(|warning| ctx.warn(warning));
        Ok(Tuned { recipe: trials[0].recipe.clone(), trials, warnings })
    }

    /// The starting recipe, then distinct points of the grid.
    fn candidates(&self, recipe: &Recipe, ctx: &Context) -> Result<Vec<Trial>> {
        check::within("trials", self.trials, 1..=100_000)?;
        check::within("inner-folds", self.inner_folds, 2..=100)?;
        check::positive("budget-seconds", self.budget_seconds)?;
        let space = recipe.search_space();
        let points = space.values().fold(1usize, |points, values| points.saturating_mul(values.len()));
        if space.is_empty() {
            return Err(Error::setting(
                "tune",
                "there is nothing to search",
                "list values for some keys under `[tune]`",
            ));
        }
        let mut trials = vec![Trial { changes: Vec::new(), recipe: recipe.clone(), macro_f1: Vec::new() }];
        for mut point in ctx.random(u64::from_le_bytes(*b"tuning  ")).sample(points, self.trials) {
            let mut trial = trials[0].clone();
            for (key, values) in &space {
                let value = &values[point % values.len()];
                point /= values.len();
                // A trial with another classifier lacks the keys of the recipe's own.
                if recipe.has_key(key) && !trial.recipe.has_key(key) {
                    continue;
                }
                let changed = trial.recipe.with_value(key, value)?;
                changed.pipeline::<f32>()?;
                if changed.front_end()? != recipe.front_end()? {
                    let remedy = "compare recipes with different front ends instead";
                    return Err(Error::setting(
                        key,
                        "trials share their spectrograms, so it cannot be tuned",
                        remedy,
                    ));
                }
                if changed != trial.recipe {
                    trial.changes.push(format!("{key}={value}"));
                    trial.recipe = changed;
                }
            }
            if trials.len() < self.trials && trials.iter().all(|other| other.recipe != trial.recipe) {
                trials.push(trial);
            }
        }
        Ok(trials)
    }
}
