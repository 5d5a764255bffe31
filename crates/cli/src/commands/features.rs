use crate::files::Kind;
use crate::options::{Common, Inputs};
use sonodict::io::npy::ColumnWriter;
use sonodict::{Context, Result};
use std::path::PathBuf;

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
        let files = common.files().reads([&self.model]).reads(inputs.iter().map(|input| &input.path));
        files.writes(Kind::Features(inputs.len()), [&self.out]).check()?;
        let mut writer = None;
        super::for_each_file(
            &inputs,
            ctx,
            |input| model.features(&input.path.as_path().into(), ctx),
            |_, features| match &mut writer {
                None => {
                    writer.insert(ColumnWriter::create(&self.out, features.len())?).append_slice(&features)
                }
                Some(writer) => writer.append_slice(&features),
            },
        )?;
        writer.map_or(Ok(()), ColumnWriter::finish_transposed)
    }
}
