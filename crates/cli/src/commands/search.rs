use super::detect::found;
use crate::options::{Common, EventOptions, Inputs};
use crate::{output, progress};
use sonodict::io::{EventFormat, OutputKind};
use sonodict::{Context, Error, Examples, Input, Result, Search};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The sound to find: a clip, a folder or manifest of clips, or marked ranges
    examples: PathBuf,
    /// The most hits
    #[arg(long, value_name = "N", default_value_t = Search::default().top)]
    top: usize,
    /// Write the hits here instead of to standard output: path, onset, offset, label and confidence
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Also write a self-contained page of the best hits, to listen through
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Which of the examples' labels to find, or a name for examples that have none
    #[arg(long, value_name = "LABEL")]
    label: Option<String>,
    /// Learn from earlier hits too: their CSV, with `right` or `wrong` in a column `verdict`; may be repeated
    #[arg(long, value_name = "FILE")]
    verdicts: Vec<PathBuf>,
    /// Save what was learned, as a model for `detect`
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// The length of an occurrence, within which there is one hit [default: that of the median example]
    #[arg(long, value_name = "S")]
    length_seconds: Option<f64>,
    /// The lowest frequency to listen to [default: 40]
    #[arg(long, value_name = "HZ")]
    fmin: Option<f64>,
    /// The highest frequency to listen to [default: just under half the lowest sample rate]
    #[arg(long, value_name = "HZ")]
    fmax: Option<f64>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    events: EventOptions,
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
        let examples = self.verdicts.iter().try_fold(examples, Examples::with_verdicts)?;
        let inputs = self.inputs.expand_once()?;
        let plan = common.plan().reads([&self.examples]).reads(examples.files()).reads(&self.inputs.paths);
        let plan = plan.reads(inputs.iter().map(|input| &input.path));
        let outputs = plan
            .writes(OutputKind::Table, &self.csv)
            .writes(OutputKind::Html, &self.report)
            .writes(OutputKind::Model, &self.out)
            .check()?;

        let archive: Vec<Input> = inputs.iter().map(|input| input.path.clone().into()).collect();
        let search = Search::default().top(self.top).length_seconds(self.length_seconds);
        let search = search.fmin_hz(self.fmin).fmax_hz(self.fmax);
        let ranking = search.run(&examples, &archive, &common.reading(), ctx)?;
        let text =
            EventFormat::Csv.text(ranking.hits.iter().map(|hit| found(&inputs[hit.recording], &hit.event)));
        match &self.csv {
            Some(path) => output::write(&outputs, path, text)?,
            None => output::print(text)?,
        }
        if let Some(path) = &self.out {
            ranking.model.save(path)?;
            progress::note(&format!("Wrote {}, a detector of `{}`.", path.display(), examples.label()));
        }
        if let Some(path) = &self.report {
            let title = format!("Search for {}", examples.label());
            output::write(&outputs, path, sonodict::report::hits_html(&ranking, &archive, &title, ctx)?)?;
        }
        Error::all(ranking.faults)
    }
}
