use crate::options::Changes;
use crate::output;
use sonodict::{Recipe, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print this recipe as a file to edit
    #[arg(value_name = "NAME|FILE.toml")]
    recipe: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        if let Some(recipe) = &self.recipe {
            return output::print(self.changes.apply(Recipe::open(recipe)?)?.to_toml());
        }
        Recipe::names()
            .try_for_each(|name| output::print(format!("{name:18} {}\n", Recipe::named(name)?.description())))
    }
}
