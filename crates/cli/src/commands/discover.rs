use crate::options::{Common, Inputs, Listening};
use crate::{output, round::Round};
use sonodict::io::OutputKind;
use sonodict::survey::{EventTable, Recording};
use sonodict::{Context, Discovery, Error, Hit, Input, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The most groups; two or three for each sound that you expect
    #[arg(long, value_name = "N", default_value_t = Discovery::default().groups)]
    groups: usize,
    /// The most members that are listed for a group
    #[arg(long, value_name = "N", default_value_t = Discovery::default().top)]
    top: usize,
    /// Write the members here instead of to standard output: path, onset, offset, label and confidence
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    inputs: Inputs,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let (inputs, Listening { recipe, fmin, fmax }) = (self.inputs.expand_once()?, &self.listening);
        let plan = common.plan().reads(&self.inputs.paths).reads(inputs.iter().map(|input| &input.path));
        let outputs = plan.writes(OutputKind::Table, &self.csv).check()?;
        let archive = Vec::from_iter(inputs.iter().map(|input| Input::from(input.path.clone())));
        let discovery = Discovery::default().groups(self.groups).top(self.top).recipe(recipe.for_windows()?);
        let groups = discovery.fmin_hz(*fmin).fmax_hz(*fmax).run(&archive, &common.reading(), ctx)?;

        let table = EventTable::default();
        let row = |hit: &Hit| table.row(&inputs[hit.recording].name, &Recording::default(), &hit.event, None);
        let text = table.header() + &String::from_iter(groups.members.iter().map(row));
        match &self.csv {
            Some(path) => {
                output::write(&outputs, path, text)?;
                Round::over(&self.inputs.paths, self.inputs.folders(), common.reading().channel)
                    .write(path)?;
            }
            None => output::print(text)?,
        }
        Error::all(groups.faults)
    }
}
