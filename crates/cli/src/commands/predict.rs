use crate::options::{Common, Inputs};
use crate::output;
use sonodict::{Context, Error, Result, io::write_csv_row};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model file
    model: PathBuf,
    /// Add a column of probabilities for each class
    #[arg(long)]
    probabilities: bool,
    /// Add the column novelty: higher is stranger, and 95 % of familiar clips stay at or under 1
    #[arg(long)]
    novelty: bool,
    /// Print this label where novelty is over 1
    #[arg(long, value_name = "LABEL")]
    unknown: Option<String>,
    #[command(flatten)]
    inputs: Inputs,
}

fn print_row(cells: Vec<String>) -> Result<()> {
    let mut line = Vec::new();
    write_csv_row(&mut line, cells).map_err(|cause| Error::io("standard output", cause))?;
    output::print(line)
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let (model, inputs) = (common.model(&self.model)?, self.inputs.expand()?);
        model.require_clips()?;
        if self.novelty || self.unknown.is_some() {
            model.require_novelty().map_err(|error| error.in_file(&self.model))?;
        }
        let shown = if self.probabilities { model.classes() } else { &[] };
        let header = ["path", "label", "confidence"]
            .into_iter()
            .chain(self.novelty.then_some("novelty"))
            .map(String::from);
        print_row(header.chain(shown.iter().map(|class| format!("p({class})"))).collect())?;
        super::for_each_file(
            &inputs,
            ctx,
            |input| model.predict(&input.path.as_path().into(), ctx),
            |input, prediction| {
                let numbers = std::iter::once(&prediction.confidence)
                    .chain(prediction.novelty.iter().filter(|_| self.novelty))
                    .chain(&prediction.probabilities[..shown.len()]);
                let unknown = self.unknown.clone().filter(|_| prediction.novelty > Some(1.0));
                print_row(
                    [input.name.clone(), unknown.unwrap_or(prediction.label)]
                        .into_iter()
                        .chain(numbers.map(f32::to_string))
                        .collect(),
                )
            },
        )
    }
}
