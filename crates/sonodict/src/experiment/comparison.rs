//! Several recipes on the same folds.

use super::evaluation::Evaluation;
use serde::Serialize;
use sonodict_core::{Error, Result};
use sonodict_linear::PairedTest;

/// One row of a comparison.
///
/// ```
/// use sonodict::{Context, Recipe, Standing, synthetic};
///
/// let (corpus, ctx) = (synthetic::Sounds::default().clips_per_class(3).corpus(0)?, Context::default());
/// let evaluate = |name: &str| Ok((name.to_string(), Recipe::named(name)?.evaluate(&corpus, &ctx)?));
/// let evaluations: sonodict::Result<_> = ["statistics", "pca"].into_iter().map(evaluate).collect();
/// let table = Standing::rank(evaluations?)?;
/// assert!(table[0].against_best.is_none() && table[1].against_best.is_some());
/// # Ok::<(), sonodict::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// What was evaluated.
    pub recipe: String,
    /// The t-tests of its folds' macro-F1 against the best's. The best has none, nor has a single split.
    pub against_best: Option<PairedTest>,
    /// Its scores.
    #[serde(flatten)]
    pub evaluation: Evaluation,
}

impl Standing {
    /// Sorts named evaluations by macro-F1, best first, and tests each against the best.
    ///
    /// Evaluations of one [`Corpus`](crate::Corpus) with one seed have the same folds, as the tests
    /// need, and share their spectrograms.
    pub fn rank(mut evaluations: Vec<(String, Evaluation)>) -> Result<Vec<Self>> {
        evaluations.sort_by(|a, b| b.1.macro_f1.total_cmp(&a.1.macro_f1));
        let scores =
            |evaluation: &Evaluation| evaluation.folds.iter().map(|fold| fold.macro_f1).collect::<Vec<_>>();
        let tested = |evaluation: &Evaluation| -> Vec<_> {
            evaluation.predictions.iter().map(|answer| (answer.fold.clone(), answer.clip)).collect()
        };
        let mut table: Vec<Self> = Vec::new();
        for (recipe, evaluation) in evaluations {
            let mut against_best = None;
            if let Some(best) = table.first() {
                if tested(&best.evaluation) != tested(&evaluation) {
                    let problem = format!("`{recipe}` and `{}` were tested on different folds", best.recipe);
                    return Err(Error::data(problem, "evaluate both on one corpus with one seed"));
                }
                let (test, train) = evaluation
                    .folds
                    .iter()
                    .fold((0, 0), |sum, fold| (sum.0 + fold.test_clips, sum.1 + fold.train_clips));
                let test = || {
                    PairedTest::new(
                        &scores(&evaluation),
                        &scores(&best.evaluation),
                        test as f64 / train as f64,
                    )
                };
                against_best = (evaluation.folds.len() > 1).then(test).transpose()?;
            }
            table.push(Self { recipe, against_best, evaluation });
        }
        Ok(table)
    }
}
