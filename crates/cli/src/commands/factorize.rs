use crate::files::{Kind, place};
use crate::options::{Changes, Common};
use crate::progress;
use sonodict::{Context, Recipe, Result, io::npy};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The matrix: rows x columns, with a column for each sample
    #[arg(value_name = "V.npy")]
    matrix: PathBuf,
    /// The recipe whose dictionary step to use
    #[arg(long, value_name = "NAME|FILE.toml", default_value = "nmf")]
    recipe: PathBuf,
    /// The folder for dictionary.npy (rows x atoms) and activations.npy (atoms x columns)
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Only encode, on this dictionary
    #[arg(long, value_name = "W.npy")]
    dictionary: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let recipe = self.changes.apply(Recipe::open(&self.recipe)?.factorization()?)?;
        let activations_path = self.out.join("activations.npy");
        // A dictionary that is given from where it would be written stays as it is.
        let dictionary_path = Some(self.out.join("dictionary.npy"))
            .filter(|path| self.dictionary.as_deref().map(place) != Some(place(path)));
        let files = common.files().reads([&self.matrix, &self.recipe]).reads(&self.dictionary);
        files.writes(Kind::Array, dictionary_path.iter().chain([&activations_path])).check()?;
        let (matrix, dictionary) = (npy::read::<f32>(&self.matrix)?, self.dictionary.as_ref().map(npy::read));
        let blamed = match &self.dictionary {
            Some(path) => format!("{} on {}", self.matrix.display(), path.display()).into(),
            None => self.matrix,
        };
        let factors =
            recipe.factorize(matrix, dictionary.transpose()?, ctx).map_err(|error| error.in_file(blamed))?;
        // The larger file goes first: if the disk fills, no new dictionary sits beside old activations.
        npy::write(activations_path, factors.activations.as_view())?;
        if let Some((path, dictionary)) = dictionary_path.zip(factors.dictionary) {
            npy::write(path, dictionary.as_view())?;
        }
        if let Some(objective) = factors.trace.objective.last() {
            let state = if factors.trace.converged { "converged" } else { "stopped at the iteration limit" };
            progress::note(&format!("Training objective {objective:.6e}; {state}."));
        }
        Ok(())
    }
}
