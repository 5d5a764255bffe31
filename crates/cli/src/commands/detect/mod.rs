mod tables;

use crate::options::{Common, Inputs};
use crate::output::Spool;
use crate::{output, progress, round::Round, survey};
use sonodict::io::{FoundEvent, InputFile, OutputKind, is_stream, resolve_path};
use sonodict::survey::Activity;
use sonodict::{Context, Detection, Error, Event, Model, Result, Scan};
use std::path::PathBuf;
use tables::Program;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model file
    model: PathBuf,
    /// Write the timeline of one recording here instead of to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the events of all recordings here: path, onset, offset, label and confidence
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a Raven selection table for each recording into this folder
    #[arg(long, value_name = "DIR")]
    raven: Option<PathBuf>,
    /// Write Audacity labels for each recording into this folder
    #[arg(long, value_name = "DIR")]
    audacity: Option<PathBuf>,
    /// Also write the events and the recorded seconds of each site, hour and class, zeros included
    #[arg(long, value_name = "FILE")]
    counts: Option<PathBuf>,
    /// Also write a self-contained page of the activity by hour and day
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    survey: survey::Options,
}

#[derive(clap::Args)]
pub(super) struct Settings {
    /// The length of the sliding window [default: 2, or the training clips' length if less]
    #[arg(long, value_name = "S")]
    window_seconds: Option<f64>,
    /// The resolution of the timeline [default: a quarter of the window]
    #[arg(long, value_name = "S")]
    step_seconds: Option<f64>,
    /// The least probability that earns a label [default: the model's thresholds, or 0.3]
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,
    /// How far below the loudest step a step counts as silence
    #[arg(long, value_name = "DB", default_value_t = Detection::default().silence_db)]
    silence_db: f64,
    /// The highest novelty that earns a label
    #[arg(long, value_name = "X", default_value_t = Detection::default().most_novelty)]
    most_novelty: f64,
}

impl Settings {
    pub(super) fn detection(&self) -> Detection {
        let settings =
            Detection::default().window_seconds(self.window_seconds).step_seconds(self.step_seconds);
        let threshold = self.threshold.unwrap_or(settings.threshold);
        settings.threshold(threshold).silence_db(self.silence_db).most_novelty(self.most_novelty)
    }

    /// A threshold that is given takes the place of the model's own.
    pub(super) fn apply(&self, model: Model) -> Result<Model> {
        if self.threshold.is_some() { model.with_thresholds(Vec::new()) } else { Ok(model) }
    }
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let inputs = self.inputs.expand_once()?;
        let is_one_recording =
            matches!((&self.inputs.paths[..], &inputs[..]), ([given], [found]) if *given == found.path);
        if self.out.is_some() && !is_one_recording {
            return Err(Error::setting(
                "out",
                "a timeline is of one recording",
                "use --csv, --raven or --audacity",
            ));
        }
        let paths: Vec<_> = inputs.iter().map(|input| input.path.clone()).collect();
        let tables = self.tables(&paths);
        let plan = common.plan().reads([&self.model]).reads(&self.inputs.paths).reads(&paths);
        let plan = tables
            .iter()
            .fold(plan, |plan, (program, files)| plan.writes_for(program.kind(), paths.iter().zip(files)));
        let plan = plan.writes(OutputKind::Timeline, &self.out).writes(OutputKind::Html, &self.report);
        let outputs =
            self.survey.plan(plan).writes(OutputKind::Table, self.csv.iter().chain(&self.counts)).check()?;

        let model = self.settings.apply(common.model(&self.model)?)?;
        let mut scan = Scan::new(&model, self.settings.detection());
        let journal = self.journal().filter(|_| !is_one_recording);
        if let Some(journal) = &journal {
            if journal.exists() {
                progress::note(&format!("note: resuming from {}", journal.display()));
            }
            scan = scan.with_journal(journal);
        }
        let prints = self.csv.is_none() && tables.is_empty() && self.out.is_none();
        let (table, is_counted) = (self.survey.table(), self.counts.is_some() || self.report.is_some());
        let prints_timeline = prints && is_one_recording && table == Default::default();
        if prints && !prints_timeline {
            output::print(table.header())?;
        }
        let mut rows = self.csv.as_ref().map(|_| Spool::new(&table.header())).transpose()?;
        let (mut survey, mut activity) =
            (self.survey.start(&paths, &model, is_counted, common)?, Activity::new(model.classes()));
        let faults = scan.run(&paths, ctx, &mut |index, events| {
            for (program, files) in &tables {
                let format = program.format(&paths[index], common.reading().channel.or(model.channel()));
                output::write(
                    &outputs,
                    &files[index],
                    format.text(events.iter().map(|event| found(&inputs[index], event))),
                )?;
            }
            let recording = survey.add(index, &events)?;
            if is_counted {
                activity.add(&recording, &events);
            }
            let text = || {
                String::from_iter(
                    events.iter().map(|event| table.row(&inputs[index].name, &recording, event, None)),
                )
            };
            rows.iter_mut().try_for_each(|rows| rows.add(&text()))?;
            match &self.out {
                Some(path) => output::write(&outputs, path, timeline(&events)),
                None if prints_timeline => output::print(timeline(&events)),
                None if prints => output::print(text()),
                None => Ok(()),
            }
        })?;
        // A run that read nothing leaves an earlier result as it is.
        if faults.len() < paths.len() {
            if let Some((path, rows)) = self.csv.as_ref().zip(rows) {
                rows.write(&outputs, path).map(|()| Round::forget(path))?;
            }
            survey.finish(&outputs, ctx)?;
            self.counts.iter().try_for_each(|path| output::write(&outputs, path, activity.csv()))?;
            let page = || sonodict::report::activity_html(&activity, "Activity");
            self.report.iter().try_for_each(|path| output::write(&outputs, path, page()))?;
        }
        // With the journal, a run after the bad files are repaired reads only those.
        if let Some(journal) = journal.filter(|_| faults.is_empty()) {
            std::fs::remove_file(&journal).map_err(|cause| Error::io(journal, cause))?;
        }
        Error::all(faults)
    }

    /// For each program that is asked for, the file of each recording.
    fn tables(&self, recordings: &[PathBuf]) -> Vec<(Program, Vec<PathBuf>)> {
        let files = |(program, folder): (Program, &Option<PathBuf>)| {
            let (folder, stems) = (folder.as_ref()?, tables::stems(&self.inputs.paths, recordings));
            Some((program, stems.iter().map(|stem| program.path(folder, stem)).collect()))
        };
        [(Program::Raven, &self.raven), (Program::Audacity, &self.audacity)]
            .into_iter()
            .filter_map(files)
            .collect()
    }

    /// A hidden file with the outputs, which the same command finds again.
    fn journal(&self) -> Option<PathBuf> {
        let csv = self.csv.as_deref().filter(|csv| !is_stream(csv)).map(resolve_path);
        let beside_csv =
            csv.and_then(|csv| Some(csv.with_file_name(format!(".{}.resume", csv.file_name()?.display()))));
        beside_csv.or_else(|| Some(self.raven.as_ref().or(self.audacity.as_ref())?.join(".sonodict.resume")))
    }
}

fn found<'a>(input: &'a InputFile, event: &'a Event) -> FoundEvent<'a> {
    FoundEvent { path: &input.name, span: event.span, label: &event.label, confidence: event.confidence }
}

pub(super) fn timeline(events: &[Event]) -> String {
    // Label tracks have no quoting, so a tab or line break in a label becomes a space.
    let line = |event: &Event| {
        let label = event.label.replace(char::is_control, " ");
        format!("{:.3}\t{:.3}\t{label}\n", event.onset_seconds, event.offset_seconds)
    };
    events.iter().map(line).collect()
}
