//! Options that several commands share.

use crate::progress;
use clap::Args;
use sonodict::io::{AnnotationOptions, Annotations, Cache, Columns, Dataset, expand_inputs};
use sonodict::io::{OutputPlan, Outputs, resolve_path};
use sonodict::{
    Context, Corpus, Detector, Error, EventCorpus, Input, Model, Reading, Recipe, Result, Tuning,
};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The number of threads, which never changes a result [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The seed of every random choice
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Neither read nor write cached spectrograms
    #[arg(long, global = true)]
    no_cache: bool,
    /// The hop of .npy clips [default: 0.06, or a model's own]
    #[arg(long, global = true, value_name = "S")]
    frame_seconds: Option<f64>,
    /// Take this channel of audio files, counted from 0 [default: the mean of all]
    #[arg(long, global = true, value_name = "N")]
    channel: Option<usize>,
    /// Let an output replace an input, a file of another kind, or one that is not as sonodict wrote it
    #[arg(long, global = true)]
    force: bool,
}

impl Common {
    /// Starts the threads, and gives the context for the run.
    pub fn start(&self) -> Result<Context> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        pool.use_current_thread()
            .build_global()
            .map_err(|cause| Error::setting("threads", cause, "ask for fewer"))?;
        Ok(Context::default().with_seed(self.seed).with_observer(Arc::new(progress::Terminal::default())))
    }

    pub fn reading(&self) -> Reading {
        let cache = if self.no_cache { None } else { Cache::from_environment() };
        Reading::default().channel(self.channel).frame_seconds(self.frame_seconds).cache(cache)
    }

    /// Every command that writes a file declares it here, and checks before it does any work.
    pub fn plan(&self) -> OutputPlan {
        OutputPlan::new(self.force)
    }

    pub fn model(&self, path: &Path) -> Result<Model> {
        Ok(Model::load(path)?.with_reading(self.reading()))
    }
}

#[derive(Args)]
pub struct Changes {
    /// Change a setting of the recipe; `sonodict recipes NAME` shows the keys
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub set: Vec<(String, String)>,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.trim().into(), value.into())).ok_or("write it as KEY=VALUE")
}

impl Changes {
    pub fn apply(&self, recipe: Recipe) -> Result<Recipe> {
        let recipe = self.set.iter().try_fold(recipe, |recipe, (key, value)| recipe.set(key, value))?;
        recipe.pipeline::<f32>().map(|_| recipe)
    }
}

#[derive(Args)]
pub struct RecipeChoice {
    /// A built-in recipe, or a recipe file
    #[arg(long, value_name = "NAME|FILE.toml", default_value = "default")]
    pub recipe: PathBuf,
    #[command(flatten)]
    changes: Changes,
}

impl RecipeChoice {
    pub fn open(&self) -> Result<Recipe> {
        self.changes.apply(Recipe::open(&self.recipe)?)
    }

    pub fn is_default(&self) -> bool {
        self.recipe == Path::new("default")
    }

    /// For windows along a recording, whose default recipe is `windows`.
    pub fn for_windows(&self) -> Result<Recipe> {
        self.changes.apply(if self.is_default() {
            Recipe::named("windows")
        } else {
            Recipe::open(&self.recipe)
        }?)
    }

    /// What learns from tags and marks.
    pub fn detector(&self) -> Result<Detector> {
        let recipe = (!self.is_default()).then(|| Recipe::open(&self.recipe)).transpose()?;
        let detector = Detector::default().recipe(recipe);
        self.changes.set.iter().try_fold(detector, |detector, (key, value)| detector.set(key, value))
    }
}

#[derive(Args)]
pub struct Precision {
    /// Store a threshold for each class, at which this share of its events should be right
    #[arg(long, value_name = "P")]
    pub precision: Option<f64>,
}

/// Refuses the first of these options that was given.
pub fn only_for_clips(options: &[(&str, bool)]) -> Result<()> {
    let (problem, remedy) = (
        "it is for clips with one label each, and the data has marks or tags",
        "leave it out, or add --clips",
    );
    options
        .iter()
        .find(|(_, given)| *given)
        .map_or(Ok(()), |(key, _)| Err(Error::setting(*key, problem, remedy)))
}

#[derive(Args)]
pub struct Saving {
    /// Leave the names, labels and thumbnails of training clips, which `explain` shows, out of the model
    #[arg(long, requires = "out")]
    no_gallery: bool,
}

impl Saving {
    pub fn save(&self, model: Model, path: &Path) -> Result<()> {
        if self.no_gallery { model.without_gallery() } else { model }.save(path)
    }
}

/// Options for manifests with column names of their own.
#[derive(Args)]
#[command(next_help_heading = "Manifest columns")]
pub struct ColumnNames {
    /// The column of clip paths
    #[arg(long, value_name = "NAME")]
    path_column: Option<String>,
    /// The column of labels
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// The column of folds
    #[arg(long, value_name = "NAME")]
    fold_column: Option<String>,
    /// The column that names each clip's source recording
    #[arg(long, value_name = "NAME")]
    group_column: Option<String>,
}

impl ColumnNames {
    pub fn columns(&self) -> Columns {
        let mut columns = Columns::default();
        (columns.path, columns.label) = (self.path_column.clone(), self.label_column.clone());
        (columns.fold, columns.group) = (self.fold_column.clone(), self.group_column.clone());
        columns
    }
}

/// Options for recordings with marked events.
#[derive(Args)]
#[command(next_help_heading = "Annotations")]
pub struct EventOptions {
    /// Read marked events, even from class folders or a published set
    #[arg(long)]
    events: bool,
    /// Read whole clips, even if events are marked
    #[arg(long, conflicts_with_all = ["events", "partial", "onset_column", "offset_column", "tier"])]
    clips: bool,
    /// Only some events are marked, so the rest is not known to be background
    #[arg(long)]
    pub partial: bool,
    /// The column of onsets, in seconds
    #[arg(long, value_name = "NAME")]
    onset_column: Option<String>,
    /// The column of offsets, in seconds
    #[arg(long, value_name = "NAME")]
    offset_column: Option<String>,
    /// The tier of Praat TextGrids to read [default: all]
    #[arg(long, value_name = "NAME")]
    tier: Option<String>,
}

impl EventOptions {
    /// `None` if the data is clips.
    pub fn open(&self, path: &Path, columns: &ColumnNames) -> Result<Option<Annotations>> {
        Annotations::open(path, &self.options(columns))
    }

    pub fn options(&self, columns: &ColumnNames) -> AnnotationOptions {
        let mut options = AnnotationOptions::default();
        (options.columns, options.tier, options.partial) =
            (columns.columns(), self.tier.clone(), self.partial);
        (options.onset_column, options.offset_column) =
            (self.onset_column.clone(), self.offset_column.clone());
        options.events = (self.events || self.clips).then_some(self.events);
        options
    }
}

#[derive(Args)]
pub struct Data {
    /// A folder with a subfolder for each class, a manifest, a published data set, or annotations
    #[arg(value_name = "DATA")]
    pub path: PathBuf,
    /// Leave out clips that cannot be read, and name them, instead of stopping
    #[arg(long)]
    skip_bad: bool,
    /// Recordings of the place without its sounds, to train against, and for `robust` and --stress to mix in
    #[arg(long, value_name = "INPUT")]
    background: Vec<PathBuf>,
    /// For the recipe `novelty`: the label to learn from; all others are anomalies
    #[arg(long, value_name = "LABEL")]
    pub normal: Option<String>,
    #[command(flatten)]
    pub columns: ColumnNames,
}

/// Options that replace a data set's own splits.
#[derive(Args, Default)]
pub struct Splitting {
    /// Train on DATA and score on this
    #[arg(long, value_name = "DATA")]
    pub test: Option<PathBuf>,
    /// Make this many grouped, stratified folds [default: the data's own, or 5]
    #[arg(long, value_name = "N", conflicts_with = "test")]
    folds: Option<usize>,
}

impl Data {
    /// The files and folders that are named.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.path).chain(&self.background)
    }

    /// The clips of `corpus` that a model is trained on.
    pub fn to_train_on(&self, corpus: Corpus) -> Result<Corpus> {
        self.normal.as_ref().map(|label| corpus.only(label)).unwrap_or(Ok(corpus))
    }

    fn backgrounds(&self) -> Result<Vec<Input>> {
        Ok(expand_inputs(&self.background, &Columns::default())?
            .into_iter()
            .map(|file| file.path.into())
            .collect())
    }

    /// Opens the data, to score a `model` on.
    pub fn for_model(&self, model: &Model, common: &Common, ctx: &Context) -> Result<Corpus> {
        let mut corpus = Corpus::from_dataset(&Dataset::open(&self.path, &self.columns.columns())?)?
            .with_reading(common.reading());
        if self.skip_bad {
            let skipped = corpus.skip_unreadable(&model.front_end().cloned().unwrap_or_default(), ctx)?;
            skipped.iter().for_each(|fault| ctx.warn(format!("skipped {fault}")));
        }
        Ok(corpus)
    }

    /// Opens the data and reads every clip, so that all bad ones are named before any training.
    pub fn load(
        &self,
        splitting: &Splitting,
        recipe: &Recipe,
        common: &Common,
        ctx: &Context,
    ) -> Result<Corpus> {
        if self.normal.is_some() && !recipe.is_one_class() {
            return Err(Error::setting("normal", "the recipe tells classes apart", "add --recipe novelty"));
        }
        let open = |path: &Path| match recipe.is_one_class() {
            true => Corpus::open_one_class(path, &self.columns.columns()),
            false => Corpus::from_dataset(&Dataset::open(path, &self.columns.columns())?),
        };
        let mut corpus =
            open(&self.path)?.with_reading(common.reading()).with_backgrounds(self.backgrounds()?);
        if let Some(test) = &splitting.test {
            corpus = corpus.with_test(open(test)?)?;
        } else if let Some(folds) = splitting.folds {
            corpus = corpus.with_folds(folds);
        }
        recipe.system(&corpus).map_err(|error| error.in_file(&self.path))?;
        let front_end = recipe.adapted(&corpus)?.front_end()?;
        if self.skip_bad {
            let skipped =
                corpus.skip_unreadable(&front_end, ctx).map_err(|error| error.in_file(&self.path))?;
            skipped.iter().for_each(|fault| ctx.warn(format!("skipped {fault}")));
        }
        if recipe.looks_within(&corpus) {
            return Ok(corpus);
        }
        corpus.clips(&front_end, ctx).map_err(|error| error.in_file(&self.path)).inspect_err(|error| {
            if matches!(error, Error::Several(_)) {
                progress::note("note: --skip-bad goes on without the clips below");
            }
        })?;
        Ok(corpus)
    }

    /// Checks the outputs of `plan` against the recordings and their annotation files, and gives the corpus of those.
    pub fn load_events(
        &self,
        annotations: &Annotations,
        options: &EventOptions,
        splitting: &Splitting,
        plan: OutputPlan,
        common: &Common,
        ctx: &Context,
    ) -> Result<(EventCorpus, Outputs)> {
        only_for_clips(&[("normal", self.normal.is_some())])?;
        let open = |path: &PathBuf| {
            let no_events = || {
                Error::file(path, "it has no marks or tags", "give a test set that has some, as DATA does")
            };
            options.open(path, &self.columns)?.ok_or_else(no_events)
        };
        let test = splitting.test.as_ref().map(open).transpose()?;
        let sets = || std::iter::once(annotations).chain(&test);
        let inputs = sets()
            .flat_map(Annotations::recordings)
            .flat_map(|recording| [&recording.path, &recording.source]);
        let outputs = plan.reads(self.paths()).reads(inputs).check()?;
        sets().flat_map(Annotations::warnings).for_each(|warning| ctx.warn(warning));

        let mut corpus = EventCorpus::from_annotations(annotations)
            .with_reading(common.reading())
            .with_backgrounds(self.backgrounds()?);
        if let Some(test) = &test {
            corpus = corpus.with_test(EventCorpus::from_annotations(test))?;
        } else if let Some(folds) = splitting.folds {
            corpus = corpus.with_folds(folds);
        }
        if self.skip_bad {
            corpus.skip_unreadable(ctx)?.iter().for_each(|fault| ctx.warn(format!("skipped {fault}")));
        }
        Ok((corpus, outputs))
    }
}

#[derive(Args)]
pub struct Inputs {
    /// Files, folders or manifests
    #[arg(value_name = "INPUT", required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub columns: ColumnNames,
}

impl Inputs {
    /// Each recording once, however many times a manifest of events names it.
    pub fn expand_once(&self) -> Result<Vec<sonodict::io::InputFile>> {
        let (mut inputs, mut seen) = (self.expand()?, HashSet::new());
        inputs.retain(|input| seen.insert(resolve_path(&input.path)));
        Ok(inputs)
    }

    /// The folders of the manifests, from which the paths in a table of their hits start.
    pub fn folders(&self) -> Vec<PathBuf> {
        let manifests =
            self.paths.iter().map(|path| if path.is_dir() { path } else { path.parent().unwrap_or(path) });
        let mut folders = Vec::from_iter(manifests.map(resolve_path));
        folders.dedup();
        folders
    }

    pub fn expand(&self) -> Result<Vec<sonodict::io::InputFile>> {
        expand_inputs(&self.paths, &self.columns.columns())
    }
}

/// What a search or a discovery makes of a recording.
#[derive(Args)]
pub struct Listening {
    #[command(flatten)]
    pub recipe: RecipeChoice,
    /// The lowest frequency to listen to
    #[arg(long, value_name = "HZ")]
    pub fmin: Option<f64>,
    /// The highest frequency to listen to [default: half the archive's sample rate]
    #[arg(long, value_name = "HZ")]
    pub fmax: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Tuning")]
pub struct Search {
    /// The most candidates to try
    #[arg(long, value_name = "N", default_value_t = Tuning::default().trials)]
    trials: usize,
    /// The number of inner folds
    #[arg(long, value_name = "N", default_value_t = Tuning::default().inner_folds)]
    inner_folds: usize,
    /// Start no trial after this many seconds of a search
    #[arg(long, value_name = "S", default_value_t = Tuning::default().budget_seconds)]
    budget_seconds: f64,
}

impl Search {
    pub fn tuning(&self) -> Tuning {
        Tuning::default()
            .trials(self.trials)
            .inner_folds(self.inner_folds)
            .budget_seconds(self.budget_seconds)
    }
}
