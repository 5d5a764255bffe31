use crate::options::Common;
use crate::output;
use sonodict::{
    Context, Input, Result, explain,
    io::{Audio, OutputKind},
};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model file
    model: PathBuf,
    /// The recording
    file: PathBuf,
    /// The label to show the evidence for, which may be a rejected one [default: the predicted label]
    #[arg(long, value_name = "LABEL")]
    label: Option<String>,
    /// The picture: PNG if the name ends in .png, and else SVG; - is standard output [default: STEM.explain.svg in
    /// this folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write the sound of the evidence alone, with the recording's rate and length
    #[arg(long, value_name = "FILE.wav")]
    audio: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let name = PathBuf::from(self.file.file_name().unwrap_or_default());
        let out = self.out.unwrap_or_else(|| name.with_extension("explain.svg"));
        let is_png = out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        let out = Some(out).filter(|path| path.as_os_str() != "-");
        let plan = common.plan().reads([&self.model, &self.file]).writes(OutputKind::Wav, &self.audio);
        let outputs = plan.writes(if is_png { OutputKind::Png } else { OutputKind::Svg }, &out).check()?;

        let (model, input) = (common.model(&self.model)?, Input::from(self.file.as_path()));
        let explanation = model.explain(&input, self.label.as_deref(), ctx)?;
        if let Some(path) = &self.audio {
            let Audio { samples, rate_hz, .. } = model.audio(&input)?;
            let evidence =
                explanation.isolate(&samples, rate_hz).map_err(|error| error.in_file(&self.file))?;
            Audio::new(evidence, rate_hz).write(path)?;
            if explanation.evidence.max() <= 0.0 {
                ctx.warn(format!(
                    "nothing speaks for `{}`, so {} is silent",
                    explanation.label,
                    path.display()
                ));
            }
        }
        let picture = explain::picture(&explanation, &name.to_string_lossy());
        let Some(path) = out else { return output::print(picture.svg()) };
        output::write(&outputs, &path, if is_png { picture.png() } else { picture.svg().into() })?;
        output::print(format!("{}\n", path.display()))
    }
}
