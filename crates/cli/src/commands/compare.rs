use crate::options::{Changes, Common, Data, Splitting};
use crate::{output, tables};
use sonodict::io::OutputKind;
use sonodict::{Context, Error, Recipe, Result, Standing};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A built-in recipe or a recipe file; repeat it [default: every built-in recipe]
    #[arg(long, value_name = "NAME|FILE.toml")]
    recipe: Vec<PathBuf>,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    splitting: Splitting,
    /// Write every recipe's scores and predictions as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    data: Data,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let names =
            if self.recipe.is_empty() { Recipe::names().map(PathBuf::from).collect() } else { self.recipe };
        let mut recipes = names.iter().map(Recipe::open).collect::<Result<Vec<_>>>()?;
        // A key applies to the recipes that have it, and is an error if none does.
        for (key, value) in &self.changes.set {
            if !recipes.iter().any(|recipe| recipe.has_key(key)) {
                recipes[0].set(key, value)?;
            }
            for recipe in recipes.iter_mut().filter(|recipe| recipe.has_key(key)) {
                *recipe = recipe.set(key, value)?;
            }
        }
        let plan = common.plan().reads(self.data.paths()).reads(&self.splitting.test).reads(&names);
        let outputs = plan.writes(OutputKind::Json, &self.json).check()?;
        let corpus = self.data.load(&self.splitting, &recipes[0], common, ctx)?;

        // One recipe that fails must not cost the results of the others.
        let (mut evaluations, mut faults) = (Vec::new(), Vec::new());
        for (done, (name, recipe)) in names.iter().zip(&recipes).enumerate() {
            match recipe.evaluate(&corpus, ctx) {
                Ok(evaluation) => evaluations.push((name.display().to_string(), evaluation)),
                Err(fault) => faults.push(Error::file(name, fault, "it is left out of the table")),
            }
            ctx.progress("recipes", done + 1, recipes.len())?;
        }
        let standings = Standing::rank(evaluations)?;
        if let Some(path) = &self.json {
            output::write_json(&outputs, path, &serde_json::json!({ "recipes": standings }))?;
        }
        let row = |Standing { recipe, against_best, evaluation, .. }: &Standing| {
            let tests = against_best
                .as_ref()
                .map(|test| [test.p_value, test.corrected_p_value].map(|p| format!("{p:.3}")));
            let scores = tables::row(recipe, &[evaluation.macro_f1, evaluation.accuracy]);
            [
                scores,
                vec![format!("{:.1}", evaluation.seconds)],
                tests.unwrap_or(["-", "-"].map(String::from)).into(),
            ]
            .concat()
        };
        let header = ["recipe", "macro-F1", "accuracy", "seconds", "p (paired)", "p (corrected)"];
        output::print(tables::table(&header, standings.iter().map(row)))?;
        Error::all(faults)
    }
}
