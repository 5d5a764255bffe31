use crate::files::Kind;
use crate::options::{Common, Data, RecipeChoice, Splitting};
use crate::progress;
use sonodict::{Context, Result, io::CheckpointFolder};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Arguments {
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[command(flatten)]
    recipe: RecipeChoice,
    /// Keep checkpoints here; the same command then resumes to the same model
    #[arg(long, value_name = "DIR")]
    checkpoints: Option<PathBuf>,
    /// The time between checkpoints
    #[arg(long, value_name = "S", default_value_t = 60, requires = "checkpoints")]
    checkpoint_seconds: u32,
    #[command(flatten)]
    data: Data,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let (recipe, mut ctx) = (self.recipe.open()?, ctx.clone());
        let checkpoint = self.checkpoints.as_ref().map(|folder| folder.join("any.checkpoint"));
        let files = common.files().reads(self.data.paths().chain([&self.recipe.recipe]));
        files.writes(Kind::Model, checkpoint.iter().chain([&self.out])).check()?;
        if let Some(folder) = self.checkpoints {
            let interval = Duration::from_secs(self.checkpoint_seconds.into());
            ctx = ctx.with_checkpoints(Arc::new(CheckpointFolder::new(folder, interval)));
        }
        let corpus =
            self.data.to_train_on(self.data.load(&Splitting::default(), &recipe, common, &ctx)?)?;
        recipe.train(&corpus, &ctx).map_err(|error| error.in_file(&self.data.path))?.save(&self.out)?;
        let (clips, classes) = (corpus.len(), corpus.classes().len());
        progress::note(&format!(
            "Wrote {}, trained on {clips} clips of {classes} classes.",
            self.out.display()
        ));
        Ok(())
    }
}
