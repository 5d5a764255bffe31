use crate::options::{Common, Inputs};
use crate::output;
use sonodict::io::{InputFile, OutputKind, npy::ColumnWriter};
use sonodict::{Context, Model, Result};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// A model file
    model: PathBuf,
    /// The array to write: clips x features, in input order
    #[arg(long, value_name = "FILE.npy")]
    out: PathBuf,
    #[command(flatten)]
    inputs: Inputs,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let (model, inputs) = (common.model(&self.model)?, self.inputs.expand()?);
        let plan = common.plan().reads([&self.model]).reads(inputs.iter().map(|input| &input.path));
        let outputs = plan.writes(OutputKind::Array, [&self.out]).check()?;
        output::write_with(&outputs, &self.out, |array| write(&model, &inputs, array, ctx))
    }
}

fn write(model: &Model, inputs: &[InputFile], array: &Path, ctx: &Context) -> Result<()> {
    let mut writer = None;
    super::for_each_file(
        inputs,
        ctx,
        |input| model.features(&input.path.as_path().into(), ctx),
        |_, features| match &mut writer {
            None => writer.insert(ColumnWriter::create(array, features.len())?).append_slice(&features),
            Some(writer) => writer.append_slice(&features),
        },
    )?;
    writer.map_or(Ok(()), ColumnWriter::finish_transposed)
}
