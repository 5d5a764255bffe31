use crate::options::{Common, Data, EventOptions, RecipeChoice, Search, Splitting};
use crate::{output, progress, tables};
use sonodict::io::OutputKind;
use sonodict::{Context, Result, Trial};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    recipe: RecipeChoice,
    /// Write the recipe here instead of to standard output
    #[arg(long, value_name = "FILE.toml")]
    out: Option<PathBuf>,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    events: EventOptions,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let (tuning, splitting) = (self.search.tuning(), Splitting::default());
        let plan = common
            .plan()
            .reads(self.data.paths().chain([&self.recipe.recipe]))
            .writes(OutputKind::Recipe, &self.out);
        let (tuned, score, outputs) = match self.events.open(&self.data.path, &self.data.columns)? {
            Some(annotations) => {
                let detector = self.recipe.detector()?;
                let (corpus, outputs) =
                    self.data.load_events(&annotations, &self.events, &splitting, plan, common, ctx)?;
                (detector.tune(&tuning, &corpus, ctx), "average precision", outputs)
            }
            None => {
                let (recipe, outputs) = (self.recipe.open()?, plan.check()?);
                tuning.check(&recipe, ctx)?;
                (
                    tuning.tune(&recipe, &self.data.load(&splitting, &recipe, common, ctx)?, ctx),
                    "macro-F1",
                    outputs,
                )
            }
        };
        let tuned = tuned.map_err(|error| error.in_file(&self.data.path))?;
        let row = |trial: &Trial| {
            let changes = if trial.changes.is_empty() { "as given".into() } else { trial.changes.join(" ") };
            [tables::row(&changes, &[trial.mean_macro_f1()]), vec![trial.macro_f1.len().to_string()]].concat()
        };
        progress::note(&tables::table(&["candidate", score, "inner folds"], tuned.trials.iter().map(row)));
        progress::note(
            "These scores chose the winner, so they flatter it. `evaluate --tune`, or a test set, gives an honest one.",
        );
        match &self.out {
            Some(path) => output::write(&outputs, path, tuned.recipe.to_toml()),
            None => output::print(tuned.recipe.to_toml()),
        }
    }
}
