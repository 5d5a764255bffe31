use crate::options::{
    Common, Data, EventOptions, Precision, RecipeChoice, Saving, Search, Splitting, only_for_clips,
};
use crate::{output, tables};
use serde_json::{Value, json};
use sonodict::io::{Annotations, OutputKind, OutputPlan, Outputs};
use sonodict::linear::Tolerances;
use sonodict::{Context, Corpus, Error, Evaluation, EventEvaluation, Recipe, Result, TagEvaluation};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    recipe: RecipeChoice,
    /// Score this saved model on all of DATA, which it should not have been trained on
    #[arg(long, value_name = "MODEL", conflicts_with_all = [
        "recipe", "set", "test", "folds", "out", "learning_curve", "tune", "stress", "precision", "background", "normal",
    ])]
    model: Option<PathBuf>,
    #[command(flatten)]
    precision: Precision,
    #[command(flatten)]
    splitting: Splitting,
    #[command(flatten)]
    reports: Reports,
    /// Also save a model fitted on all of DATA
    #[arg(long, value_name = "MODEL", conflicts_with = "tune")]
    out: Option<PathBuf>,
    #[command(flatten)]
    saving: Saving,
    /// Also score with this many training clips of each class [default: doubling from 1]
    #[arg(long, value_name = "N,N,...", num_args = 0..=1, value_delimiter = ',', conflicts_with = "tune")]
    learning_curve: Option<Vec<usize>>,
    /// Tune the recipe within each fold's training clips
    #[arg(long)]
    tune: bool,
    /// Also score with noise, a room, a filter, a lower rate, clipping and silence
    #[arg(long, conflicts_with = "tune")]
    stress: bool,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    events: EventOptions,
    #[command(flatten)]
    hits: Hits,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Scores of events")]
struct Hits {
    /// How far a detected onset or offset may be from the marked one
    #[arg(long, value_name = "S", default_value_t = Tolerances::default().collar_seconds)]
    collar_seconds: f64,
    /// How far an offset may also be, as a share of the marked event's length [default: 0.5]
    #[arg(long, value_name = "X")]
    offset_share: Option<f64>,
    /// Do not compare offsets
    #[arg(long, conflicts_with = "offset_share")]
    onsets_only: bool,
    /// The length of the segments of the segment F1
    #[arg(long, value_name = "S", default_value_t = Tolerances::default().segment_seconds)]
    segment_seconds: f64,
}

impl Hits {
    fn tolerances(&self) -> Tolerances {
        let usual = Tolerances::default();
        let offset_share = self.offset_share.or(usual.offset_share).filter(|_| !self.onsets_only);
        usual
            .collar_seconds(self.collar_seconds)
            .offset_share(offset_share)
            .segment_seconds(self.segment_seconds)
    }
}

#[derive(clap::Args)]
pub struct Reports {
    /// Write the scores and every prediction as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl Reports {
    pub fn plan(&self, common: &Common) -> OutputPlan {
        common.plan().writes(OutputKind::Json, &self.json).writes(OutputKind::Html, &self.report)
    }

    pub fn write(
        &self,
        outputs: &Outputs,
        evaluation: &Evaluation,
        curve: Option<Value>,
        corpus: &Corpus,
        title: &str,
        ctx: &Context,
    ) -> Result<()> {
        if let Some(path) = &self.json {
            let mut value = json!(evaluation);
            if let Some(curve) = curve {
                value["learning_curve"] = curve;
            }
            output::write_json(outputs, path, &value)?;
        }
        if let Some(path) = &self.report {
            output::write(outputs, path, sonodict::report::html(evaluation, corpus, title, ctx)?)?;
        }
        Ok(())
    }
}

/// What a report's title calls a file or a folder. The folders above it may name a person.
fn last_name(path: &Path) -> String {
    path.file_name().map_or("this folder".into(), |name| name.to_string_lossy().into())
}

impl Arguments {
    fn anomalies(self, recipe: &Recipe, outputs: &Outputs, common: &Common, ctx: &Context) -> Result<()> {
        let normal = self.data.normal.as_ref().ok_or_else(|| {
            Error::setting(
                "normal",
                "the recipe learns from one label, and none is named",
                "add --normal LABEL",
            )
        })?;
        let trains_on_all = self.splitting.test.is_none();
        if self.tune
            || self.stress
            || self.learning_curve.is_some()
            || self.reports.report.is_some()
            || (self.out.is_some() && !trains_on_all)
        {
            let problem =
                "it does not go with --tune, --stress, --learning-curve, --report, or --out with --test";
            return Err(Error::setting("normal", problem, "leave those out"));
        }
        let corpus = self.data.load(&self.splitting, recipe, common, ctx)?;
        let scores = recipe
            .system(&corpus)?
            .evaluate_anomalies(&corpus, normal, ctx)
            .map_err(|error| error.in_file(&self.data.path))?;
        self.reports.json.iter().try_for_each(|path| output::write_json(outputs, path, &json!(scores)))?;
        if let Some(path) = &self.out {
            self.saving.save(recipe.train(&self.data.to_train_on(corpus)?, ctx)?, path)?;
        }
        output::print(format!(
            "AUC {:.3}   anomalies over 1: {:.3}   normal clips over 1: {:.3}\n",
            scores.auc, scores.detected, scores.false_alarms
        ))
    }

    fn run_on_events(self, annotations: &Annotations, common: &Common, ctx: &Context) -> Result<()> {
        only_for_clips(&[
            ("tune", self.tune),
            ("stress", self.stress),
            ("learning-curve", self.learning_curve.is_some()),
        ])?;
        let (detector, model) =
            (self.recipe.detector()?.precision(self.precision.precision), self.model.as_ref());
        let plan = self
            .reports
            .plan(common)
            .writes(OutputKind::Model, &self.out)
            .reads(model)
            .reads([&self.recipe.recipe]);
        let model = model.map(|path| common.model(path)).transpose()?;
        let (corpus, outputs) =
            self.data.load_events(annotations, &self.events, &self.splitting, plan, common, ctx)?;
        let (in_data, name) = (|error: Error| error.in_file(&self.data.path), last_name(&self.data.path));
        let (first, json, page, text) = if corpus.has_events() {
            let scores = match &model {
                Some(model) => EventEvaluation::of_model(model, &corpus, &self.hits.tolerances(), ctx),
                None => detector.evaluate(&corpus, &self.hits.tolerances(), ctx),
            };
            let (scores, title) = (scores.map_err(in_data)?, format!("Events in {name}"));
            let page = self
                .reports
                .report
                .as_ref()
                .map(|_| sonodict::report::events_html(&scores, &corpus, &title, ctx));
            (scores.model().clone(), json!(scores), page, tables::events(&scores))
        } else {
            let scores = match &model {
                Some(model) => TagEvaluation::of_model(model, &corpus, ctx),
                None => detector.evaluate_tags(&corpus, ctx),
            };
            let scores = scores.map_err(in_data)?;
            let title = format!("Tags of {name}");
            let page = self.reports.report.as_ref().map(|_| Ok(sonodict::report::tags_html(&scores, &title)));
            (scores.model().clone(), json!(scores), page, tables::tags(&scores))
        };
        match &self.out {
            Some(path) if self.splitting.test.is_some() => first.save(path)?,
            Some(path) => detector.train(&corpus, ctx)?.save(path)?,
            None => {}
        }
        self.reports.json.iter().try_for_each(|path| output::write_json(&outputs, path, &json))?;
        self.reports
            .report
            .iter()
            .zip(page)
            .try_for_each(|(path, page)| output::write(&outputs, path, page?))?;
        output::print(text)
    }

    /// Scores a saved model on clips.
    fn run_model(&self, path: &Path, common: &Common, ctx: &Context) -> Result<()> {
        let outputs = self.reports.plan(common).reads([path, &self.data.path]).check()?;
        let model = common.model(path)?;
        let corpus = self.data.for_model(&model, common, ctx)?;
        let evaluation =
            Evaluation::of_model(&model, &corpus, ctx).map_err(|error| error.in_file(&self.data.path))?;
        let title = format!("{} on {}", last_name(path), last_name(&self.data.path));
        self.reports.write(&outputs, &evaluation, None, &corpus, &title, ctx)?;
        output::print(tables::evaluation(&evaluation))
    }

    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        if let Some(annotations) = self.events.open(&self.data.path, &self.data.columns)? {
            return self.run_on_events(&annotations, common, ctx);
        }
        if let Some(path) = &self.model {
            return self.run_model(path, common, ctx);
        }
        let recipe = self.recipe.open()?;
        let plan = self.reports.plan(common).writes(OutputKind::Model, &self.out);
        let outputs =
            plan.reads(self.data.paths().chain([&self.recipe.recipe])).reads(&self.splitting.test).check()?;
        if self.tune {
            self.search.tuning().check(&recipe, ctx)?;
        }
        if recipe.is_one_class() {
            return self.anomalies(&recipe, &outputs, common, ctx);
        }
        let corpus = self.data.load(&self.splitting, &recipe, common, ctx)?;
        let system = recipe.system(&corpus)?.with_stress(self.stress);
        // The options that vary a recipe or its clips apply to the recipe as it is written.
        let is_varied = self.tune || self.stress || self.learning_curve.is_some();
        if is_varied && recipe.looks_within(&corpus) {
            ctx.warn("with --tune, --stress or --learning-curve each long clip is scored by its mean, whereas `train` looks within it");
        }
        let evaluation = match self.tune {
            true => self.search.tuning().evaluate(&recipe, &corpus, ctx),
            false if is_varied => system.evaluate(&corpus, ctx),
            false => recipe.evaluate(&corpus, ctx),
        };
        let evaluation = evaluation.map_err(|error| error.in_file(&self.data.path))?;
        let (mut text, mut curve) = (tables::evaluation(&evaluation), None);

        if self.stress {
            let rows = evaluation.stress.iter().map(|score| {
                tables::row(&score.condition, &[score.accuracy, score.macro_f1, score.sure_and_wrong])
            });
            text =
                text + "\n" + &tables::table(&["test clips", "accuracy", "macro-F1", "sure and wrong"], rows);
        }
        if let Some(mut counts) = self.learning_curve {
            if counts.is_empty() {
                let most = evaluation.folds[0].train_clips.div_ceil(corpus.classes().len());
                counts = (0..).map(|power| 1 << power).take_while(|&count| count < most).collect();
            }
            let points = system.learning_curve(&corpus, &counts, ctx)?;
            let labelled =
                counts.iter().map(usize::to_string).zip(&points).chain([("all".into(), &evaluation)]);
            let rows = labelled.map(|(count, point)| tables::row(&count, &[point.accuracy, point.macro_f1]));
            text = text + "\n" + &tables::table(&["clips a class", "accuracy", "macro-F1"], rows);
            let point = |(count, point): (&usize, &Evaluation)| json!({"clips_per_class": count, "accuracy": point.accuracy, "macro_f1": point.macro_f1});
            curve = Some(counts.iter().zip(&points).map(point).collect());
        }
        match &self.out {
            // With a test set, the one split's model is already the one fitted on all of DATA.
            Some(path) if self.splitting.test.is_some() && self.precision.precision.is_none() => {
                self.saving.save(evaluation.model().clone(), path)?
            }
            Some(path) => {
                self.saving.save(recipe.train_for_precision(&corpus, self.precision.precision, ctx)?, path)?
            }
            None => {}
        }
        let title = format!("{} on {}", last_name(&self.recipe.recipe), last_name(&self.data.path));
        self.reports.write(&outputs, &evaluation, curve, &corpus, &title, ctx)?;
        output::print(text)
    }
}
