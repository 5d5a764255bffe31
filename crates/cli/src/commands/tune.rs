use crate::options::{Common, Data, RecipeChoice, Search, Splitting};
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
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let recipe = self.recipe.open()?;
        let outputs = common
            .plan()
            .reads(self.data.paths().chain([&self.recipe.recipe]))
            .writes(OutputKind::Recipe, &self.out)
            .check()?;
        self.search.tuning().check(&recipe, ctx)?;
        let corpus = self.data.load(&Splitting::default(), &recipe, common, ctx)?;
        let tuned = self
            .search
            .tuning()
            .tune(&recipe, &corpus, ctx)
            .map_err(|error| error.in_file(&self.data.path))?;
        let row = |trial: &Trial| {
            let changes = if trial.changes.is_empty() { "as given".into() } else { trial.changes.join(" ") };
            [tables::row(&changes, &[trial.mean_macro_f1()]), vec![trial.macro_f1.len().to_string()]].concat()
        };
        progress::note(&tables::table(
            &["candidate", "macro-F1", "inner folds"],
            tuned.trials.iter().map(row),
        ));
        progress::note(
            "These scores chose the winner, so they flatter it. `evaluate --tune` gives an honest one.",
        );
        match &self.out {
            Some(path) => output::write(&outputs, path, tuned.recipe.to_toml()),
            None => output::print(tuned.recipe.to_toml()),
        }
    }
}
