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
        let shown = if self.probabilities { model.classes() } else { &[] };
        let header = ["path", "label", "confidence"].map(String::from).into_iter();
        print_row(header.chain(shown.iter().map(|class| format!("p({class})"))).collect())?;
        super::for_each_file(
            &inputs,
            ctx,
            |input| model.predict(&input.path.as_path().into(), ctx),
            |input, prediction| {
                let numbers =
                    std::iter::once(&prediction.confidence).chain(&prediction.probabilities[..shown.len()]);
                print_row(
                    [input.name.clone(), prediction.label]
                        .into_iter()
                        .chain(numbers.map(f32::to_string))
                        .collect(),
                )
            },
        )
    }
}
