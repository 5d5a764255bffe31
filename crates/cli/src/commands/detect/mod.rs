mod tables;

use crate::options::{Common, Inputs};
use crate::{output, progress};
use sonodict::io::{
    EventFormat, FoundEvent, InputFile, OutputKind, is_stream, resolve_path, write_atomically,
};
use sonodict::{Context, Detection, Error, Event, Result, Scan};
use std::io::{Seek, Write};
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
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(clap::Args)]
pub(super) struct Settings {
    /// The length of the sliding window [default: 2, or the training clips' length if less]
    #[arg(long, value_name = "S")]
    window_seconds: Option<f64>,
    /// The resolution of the timeline [default: a quarter of the window]
    #[arg(long, value_name = "S")]
    step_seconds: Option<f64>,
    /// The least probability that earns a label
    #[arg(long, value_name = "P", default_value_t = Detection::default().threshold)]
    threshold: f64,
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
        settings.threshold(self.threshold).silence_db(self.silence_db).most_novelty(self.most_novelty)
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
        let outputs =
            plan.writes(OutputKind::Timeline, &self.out).writes(OutputKind::Table, &self.csv).check()?;

        let model = common.model(&self.model)?;
        let mut scan = Scan::new(&model, self.settings.detection());
        let journal = self.journal().filter(|_| !is_one_recording);
        if let Some(journal) = &journal {
            if journal.exists() {
                progress::note(&format!("note: resuming from {}", journal.display()));
            }
            scan = scan.with_journal(journal);
        }
        let prints = self.csv.is_none() && tables.is_empty() && self.out.is_none();
        if prints && !is_one_recording {
            output::print(EventFormat::Csv.text([]))?;
        }
        // The rows wait in a file without a name, which a kill does not leave behind.
        let no_room = |cause| Error::io(std::env::temp_dir(), cause);
        let mut rows = self.csv.as_ref().map(|_| tempfile::tempfile()).transpose().map_err(no_room)?;
        let faults = scan.run(&paths, ctx, &mut |index, events| {
            let found = || events.iter().map(|event| found(&inputs[index], event));
            for (program, files) in &tables {
                let format = program.format(&paths[index], common.reading().channel.or(model.channel()));
                output::write(&outputs, &files[index], format.text(found()))?;
            }
            if let Some(rows) = &mut rows {
                rows.write_all(EventFormat::Csv.rows(found()).as_bytes()).map_err(no_room)?;
            }
            match &self.out {
                Some(path) => output::write(&outputs, path, timeline(&events)),
                None if prints && is_one_recording => output::print(timeline(&events)),
                None if prints => output::print(EventFormat::Csv.rows(found())),
                None => Ok(()),
            }
        })?;
        // A run that read nothing leaves an earlier result as it is.
        if let Some((path, mut rows)) = self.csv.as_ref().zip(rows).filter(|_| faults.len() < paths.len()) {
            output::write_with(&outputs, path, |draft| {
                write_atomically(draft, |out| {
                    out.write_all(EventFormat::Csv.text([]).as_bytes())?;
                    rows.rewind().and_then(|()| std::io::copy(&mut rows, out)).map(drop)
                })
            })?;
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

pub(super) fn found<'a>(input: &'a InputFile, event: &'a Event) -> FoundEvent<'a> {
    FoundEvent {
        path: &input.name,
        span: sonodict::io::Span::new(event.onset_seconds, event.offset_seconds),
        label: &event.label,
        confidence: event.confidence,
    }
}

pub(super) fn timeline(events: &[Event]) -> String {
    // Label tracks have no quoting, so a tab or line break in a label becomes a space.
    let line = |event: &Event| {
        let label = event.label.replace(char::is_control, " ");
        format!("{:.3}\t{:.3}\t{label}\n", event.onset_seconds, event.offset_seconds)
    };
    events.iter().map(line).collect()
}
