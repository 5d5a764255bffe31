use crate::options::{Common, EventOptions, Inputs, Listening, Precision};
use crate::{output, progress, round::Round, survey};
use sonodict::io::{InputFile, OutputKind, resolve_path};
use sonodict::survey::{EventTable, Recording};
use sonodict::{Context, Error, Examples, Input, Ranking, Result, Search};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The sounds to find: a clip, a folder or manifest of clips, marked ranges, or judged hits
    examples: PathBuf,
    /// The most hits of each sound
    #[arg(long, value_name = "N", default_value_t = Search::default().top)]
    top: usize,
    /// Write the hits here instead of to standard output: path, onset, offset, label and confidence
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Also write a self-contained page of the best hits, to listen through
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Which of the examples' labels to find, or a name for examples that have none [default: all labels]
    #[arg(long, value_name = "LABEL")]
    label: Option<String>,
    /// Learn from earlier hits too: their CSV, with the column `verdict` that `review` writes; may be repeated
    #[arg(long, value_name = "FILE")]
    verdicts: Vec<PathBuf>,
    /// Save what was learned, as a model for `detect`
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// The length of an occurrence, within which there is one hit [default: that of the median example]
    #[arg(long, value_name = "S")]
    length_seconds: Option<f64>,
    #[command(flatten)]
    precision: Precision,
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    events: EventOptions,
    #[command(flatten)]
    survey: survey::Options,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        if self.events.partial {
            return Err(Error::setting(
                "partial",
                "a search never takes unmarked time for background",
                "leave it out",
            ));
        }
        let mut options = self.events.options(&self.inputs.columns);
        options.channel = common.reading().channel;
        let examples = Examples::open(&self.examples, self.label.as_deref(), &options, ctx)?;
        let examples = self
            .verdicts
            .iter()
            .try_fold(examples.with_folders(self.inputs.folders()), Examples::with_verdicts)?;
        let (inputs, recipe) = (self.inputs.expand_once()?, self.listening.recipe.for_windows()?);
        let paths = Vec::from_iter(inputs.iter().map(|input| input.path.clone()));
        let plan = common
            .plan()
            .reads([&self.examples])
            .reads(examples.files())
            .reads(&self.inputs.paths)
            .reads(&paths);
        let plan = match examples.has_verdicts() {
            true => plan.writes_verdicts(&self.csv),
            false => plan.writes(OutputKind::Table, &self.csv),
        };
        let outputs = self
            .survey
            .plan(plan)
            .writes(OutputKind::Html, &self.report)
            .writes(OutputKind::Model, &self.out)
            .check()?;

        let archive = Vec::from_iter(paths.iter().cloned().map(Input::from));
        let search = Search::default().top(self.top).length_seconds(self.length_seconds).recipe(recipe);
        let search = search
            .fmin_hz(self.listening.fmin)
            .fmax_hz(self.listening.fmax)
            .precision(self.precision.precision);
        let ranking = search.run(&examples, &archive, &common.reading(), ctx)?;

        let (mut by_recording, mut recordings) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        ranking
            .hits
            .iter()
            .for_each(|hit| by_recording.entry(hit.recording).or_default().push(hit.event.clone()));
        let mut survey = self.survey.start(&paths, &ranking.model, false, common)?;
        for (index, mut events) in by_recording {
            events.sort_by(|one, other| one.onset_seconds.total_cmp(&other.onset_seconds));
            recordings.insert(index, survey.add(index, &events)?);
        }
        let table = self.survey.table().verdicts(examples.has_verdicts());
        let row = |hit: &sonodict::Hit| {
            table.row(
                &inputs[hit.recording].name,
                &recordings[&hit.recording],
                &hit.event,
                hit.verdict.as_ref(),
            )
        };
        let text = table.header()
            + &String::from_iter(ranking.hits.iter().map(row))
            + &set_aside(&ranking, &inputs, &table, |path| survey.recording(path));
        match &self.csv {
            Some(path) => {
                output::write(&outputs, path, text)?;
                Round::of_search(&examples, self.inputs.folders(), options.channel).write(path)?;
            }
            None => output::print(text)?,
        }
        survey.finish(&outputs, ctx)?;
        let labels = ranking.model.classes();
        let sought =
            if let [label] = labels { format!("`{label}`") } else { format!("{} sounds", labels.len()) };
        if let Some(path) = &self.out {
            ranking.model.save(path)?;
            progress::note(&format!("Wrote {}, a detector of {sought}.", path.display()));
        }
        if let Some(path) = &self.report {
            let title = format!("Search for {}", sought.trim_matches('`'));
            output::write(&outputs, path, sonodict::report::hits_html(&ranking, &archive, &title, ctx)?)?;
        }
        Error::all(ranking.faults)
    }
}

/// The rows of the judged hits that follow all others. A recording outside the archive gets its whole path.
fn set_aside(
    ranking: &Ranking,
    archive: &[InputFile],
    table: &EventTable,
    open: impl Fn(&Path) -> Recording,
) -> String {
    let (names, mut rows) =
        (BTreeMap::from_iter(archive.iter().map(|input| (&input.path, &input.name))), String::new());
    let mut recordings = BTreeMap::new();
    for (input, event, verdict) in &ranking.set_aside {
        let Input::File(path) = input else { continue };
        let name =
            names.get(path).map_or_else(|| resolve_path(path).display().to_string(), |name| name.to_string());
        rows += &table.row(&name, recordings.entry(path).or_insert_with(|| open(path)), event, Some(verdict));
    }
    rows
}
