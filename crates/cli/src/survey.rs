//! The outputs that `detect` and `search` share.

use crate::options::Common;
use crate::output::Spool;
use sonodict::io::{OutputKind, OutputPlan, Outputs};
use sonodict::survey::{EventTable, Excerpts, RavenTable, Recording};
use sonodict::{Event, Model, Result};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Survey")]
pub struct Options {
    /// Add the columns site and start, the time on the recorder's clock
    #[arg(long)]
    clock: bool,
    /// Add the columns low_hz and high_hz
    #[arg(long)]
    bands: bool,
    /// Also write one Raven selection table, over all recordings and classes
    #[arg(long, value_name = "FILE")]
    raven_table: Option<PathBuf>,
    /// Also write each event as DIR/LABEL/NAME.wav, with 0.25 s on each side
    #[arg(long, value_name = "DIR")]
    excerpts: Option<PathBuf>,
}

impl Options {
    pub fn table(&self) -> EventTable {
        EventTable::default().clock(self.clock).bands(self.bands)
    }

    pub fn plan(&self, plan: OutputPlan) -> OutputPlan {
        plan.writes(OutputKind::Table, &self.raven_table)
    }

    /// For the events that `model` finds in `recordings`. `is_counted` says that their lengths and times are wanted.
    pub fn start<'a>(
        &'a self,
        recordings: &'a [PathBuf],
        model: &'a Model,
        is_counted: bool,
        common: &'a Common,
    ) -> Result<Survey<'a>> {
        Ok(Survey {
            options: self,
            recordings,
            model,
            common,
            is_measured: is_counted || self.clock || self.bands || self.raven_table.is_some(),
            raven: self
                .raven_table
                .as_ref()
                .map(|_| Spool::new(RavenTable::HEADER))
                .transpose()?
                .map(|rows| (RavenTable::default(), rows)),
            excerpts: self.excerpts.as_ref().map(|folder| Excerpts::new(folder, recordings)),
            undated: Vec::new(),
            is_dated: is_counted || self.clock,
        })
    }
}

pub struct Survey<'a> {
    options: &'a Options,
    recordings: &'a [PathBuf],
    model: &'a Model,
    common: &'a Common,
    is_measured: bool,
    is_dated: bool,
    raven: Option<(RavenTable, Spool)>,
    excerpts: Option<Excerpts<'a>>,
    undated: Vec<PathBuf>,
}

impl Survey<'_> {
    /// What the outputs need to know of the recording at `path`.
    pub fn recording(&self, path: &Path) -> Recording {
        let reading = self.model.reading().clone();
        let reading = reading.clone().channel(reading.channel.or(self.model.channel()));
        if self.is_measured { Recording::open(path, &reading) } else { Recording::default() }
    }

    /// Takes all `events` of recording number `index`.
    pub fn add(&mut self, index: usize, events: &[Event]) -> Result<Recording> {
        let recording = self.recording(&self.recordings[index]);
        if let Some((table, rows)) = &mut self.raven {
            rows.add(&table.rows(&recording, events))?;
        }
        if let Some(excerpts) = self.excerpts.as_ref().filter(|_| !events.is_empty()) {
            excerpts.write(index, events, self.model.reader(), self.common.plan().reads(self.recordings))?;
        }
        self.undated
            .extend((self.is_dated && recording.origin.start.is_none()).then(|| recording.path.clone()));
        Ok(recording)
    }

    pub fn finish(self, outputs: &Outputs, ctx: &sonodict::Context) -> Result<()> {
        if let Some(first) = self.undated.first() {
            ctx.warn(format!(
                "neither header nor name gives the time of {} recordings, such as {}, so it is left empty; name them as SITE_20240531_220000.wav",
                self.undated.len(),
                first.display()
            ));
        }
        self.raven
            .zip(self.options.raven_table.as_ref())
            .map_or(Ok(()), |((_, rows), path)| rows.write(outputs, path))
    }
}
