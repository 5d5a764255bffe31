use crate::files::Kind;
use crate::options::Common;
use crate::output;
use sonodict::{Context, Result, explain};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model file
    model: PathBuf,
    /// The recording
    file: PathBuf,
    /// Where to write the picture; - is standard output [default: STEM.explain.svg in this folder]
    #[arg(long, value_name = "FILE.svg")]
    out: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let named = || PathBuf::from(self.file.file_name().unwrap_or_default()).with_extension("explain.svg");
        let out = Some(self.out.unwrap_or_else(named)).filter(|path| path.as_os_str() != "-");
        common.files().reads([&self.model, &self.file]).writes(Kind::Svg, &out).check()?;
        let picture = explain::svg(&common.model(&self.model)?, &self.file.as_path().into(), ctx)?;
        let Some(path) = out else { return output::print(picture) };
        output::write(&path, picture)?;
        output::print(format!("{}\n", path.display()))
    }
}
