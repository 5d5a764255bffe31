use crate::options::{
    Common, Data, EventOptions, Precision, RecipeChoice, Saving, Splitting, only_for_clips,
};
use crate::progress;
use sonodict::{Context, Result, io::Annotations, io::CheckpointFolder, io::OutputKind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Arguments {
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    recipe: RecipeChoice,
    #[command(flatten)]
    precision: Precision,
    /// Keep checkpoints here; the same command then resumes to the same model
    #[arg(long, value_name = "DIR")]
    checkpoints: Option<PathBuf>,
    /// The time between checkpoints
    #[arg(long, value_name = "S", default_value_t = 60, requires = "checkpoints")]
    checkpoint_seconds: u32,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    events: EventOptions,
}

impl Arguments {
    fn run_on_events(self, annotations: &Annotations, common: &Common, ctx: &Context) -> Result<()> {
        only_for_clips(&[("checkpoints", self.checkpoints.is_some())])?;
        let (detector, plan) = (
            self.recipe.detector()?.precision(self.precision.precision),
            common.plan().reads([&self.recipe.recipe]).writes(OutputKind::Model, [&self.out]),
        );
        let (corpus, _) =
            self.data.load_events(annotations, &self.events, &Splitting::default(), plan, common, ctx)?;
        let model = detector.train(&corpus, ctx).map_err(|error| error.in_file(&self.data.path))?;
        model.save(&self.out)?;
        progress::note(&format!(
            "Wrote {}, a detector of {} classes.",
            self.out.display(),
            model.classes().len()
        ));
        Ok(())
    }

    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        if let Some(annotations) = self.events.open(&self.data.path, &self.data.columns)? {
            return self.run_on_events(&annotations, common, ctx);
        }
        let (recipe, mut ctx) = (self.recipe.open()?, ctx.clone());
        let checkpoint = self.checkpoints.as_ref().map(|folder| folder.join("any.checkpoint"));
        let plan = common.plan().reads(self.data.paths().chain([&self.recipe.recipe]));
        plan.writes(OutputKind::Model, checkpoint.iter().chain([&self.out])).check()?;
        if let Some(folder) = self.checkpoints {
            let interval = Duration::from_secs(self.checkpoint_seconds.into());
            ctx = ctx.with_checkpoints(Arc::new(CheckpointFolder::new(folder, interval)));
        }
        let corpus =
            self.data.to_train_on(self.data.load(&Splitting::default(), &recipe, common, &ctx)?)?;
        let model = recipe
            .train_for_precision(&corpus, self.precision.precision, &ctx)
            .map_err(|error| error.in_file(&self.data.path))?;
        self.saving.save(model, &self.out)?;
        let (clips, classes) = (corpus.len(), corpus.classes().len());
        progress::note(&format!(
            "Wrote {}, trained on {clips} clips of {classes} classes.",
            self.out.display()
        ));
        Ok(())
    }
}
