use crate::options::{Common, RecipeChoice};
use crate::{output, progress, samples, tables};
use sonodict::{Context, Result, synthetic::Sounds};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    recipe: RecipeChoice,
    #[command(flatten)]
    reports: super::evaluate::Reports,
    /// Only write generated sounds into this folder, to try the other commands on
    #[arg(long, value_name = "DIR", conflicts_with_all = ["json", "report", "recipe", "set"])]
    write: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        if let Some(folder) = &self.write {
            return samples::write(folder, common, ctx.seed());
        }
        let (recipe, corpus) = (self.recipe.open()?, Sounds::default().corpus(ctx.seed())?);
        let outputs = self.reports.plan(common).reads([&self.recipe.recipe]).check()?;
        progress::note(&format!("Cross-validating on {} generated sounds.", corpus.len()));
        let evaluation = recipe.evaluate(&corpus, ctx)?;
        self.reports.write(&outputs, &evaluation, None, &corpus, "Generated sounds", ctx)?;
        output::print(tables::evaluation(&evaluation))?;
        progress::note(
            "\nFor your own sounds, put each class in a subfolder and run `sonodict evaluate FOLDER`.",
        );
        Ok(())
    }
}
