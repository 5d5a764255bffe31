use crate::options::{Changes, Common, Inputs};
use crate::output;
use sonodict::io::npy::{self, ColumnWriter};
use sonodict::io::{OutputKind, Outputs, resolve_path, unique_stems};
use sonodict::{Clips, Context, Error, FrontEnd, Input, Reader, Recipe, Result, plot};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder for STEM.npy: f32, bands x frames, lowest band first
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also draw STEM.png, with axes in seconds and Hz
    #[arg(long)]
    png: bool,
    /// Use this recipe's front end [default: the constant-Q transform's defaults]
    #[arg(long, value_name = "NAME|FILE.toml")]
    recipe: Option<PathBuf>,
    /// Use this model's front end
    #[arg(long, value_name = "MODEL", conflicts_with = "recipe")]
    model: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    inputs: Inputs,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let front_end = match (&self.recipe, &self.model) {
            (Some(recipe), _) => Recipe::open(recipe)?.front_end()?,
            (_, Some(path)) => common.model(path)?.front_end().cloned().ok_or_else(|| {
                Error::file(
                    path,
                    "it was trained on arrays and has no front end",
                    "give a model trained on audio",
                )
            })?,
            _ => FrontEnd::default(),
        };
        let front_end = self.changes.apply(front_end.into())?.front_end()?;
        let inputs =
            self.without_earlier_output(self.inputs.expand()?.into_iter().map(|it| it.path).collect());
        // All arrays get the same bands: where those follow the sample rate, the ones of the first recording.
        let format = inputs
            .iter()
            .filter(|path| path.is_file())
            .find_map(|path| Input::from(path.as_path()).audio_format());
        let reader =
            Reader::new(front_end.for_rate(format.map_or(44_100, |(rate_hz, _)| rate_hz)), common.reading())?;
        let arrays = self.arrays(&inputs);
        let jobs: Vec<_> = inputs.iter().zip(&arrays).collect();
        let pictures =
            jobs.iter().filter(|_| self.png).map(|&(input, array)| (input, array.with_extension("png")));
        let plan = common.plan().reads(&inputs).writes_for(OutputKind::Array, jobs.iter().copied());
        let outputs = plan.writes_for(OutputKind::Png, pictures).check()?;
        super::for_each_file(
            &jobs,
            ctx,
            |(input, array)| self.write(&reader, input, array, &outputs, ctx),
            |_, ()| Ok(()),
        )
    }

    fn arrays(&self, inputs: &[PathBuf]) -> Vec<PathBuf> {
        unique_stems(inputs).iter().map(|stem| self.out.join(format!("{stem}.npy"))).collect()
    }

    /// A second run of `spectrogram . --out arrays` finds the first one's arrays, which are not its input.
    fn without_earlier_output(&self, mut inputs: Vec<PathBuf>) -> Vec<PathBuf> {
        let out = resolve_path(&self.out);
        if self.inputs.paths.iter().any(|path| out.starts_with(resolve_path(path))) {
            let is_source =
                |path: &PathBuf| resolve_path(path).parent() != Some(&out) || npy::header(path).is_err();
            let sources: Vec<_> = inputs.iter().filter(|path| is_source(path)).cloned().collect();
            let earlier: HashSet<_> = self.arrays(&sources).iter().map(|path| resolve_path(path)).collect();
            inputs.retain(|path| is_source(path) || !earlier.contains(&resolve_path(path)));
        }
        inputs
    }

    fn write(
        &self,
        reader: &Reader,
        path: &Path,
        array: &Path,
        outputs: &Outputs,
        ctx: &Context,
    ) -> Result<()> {
        outputs.write_with(array, |draft| {
            let mut writer = None;
            reader.for_each_block(&path.into(), ctx, &mut |block| match &mut writer {
                None => {
                    writer.insert(ColumnWriter::create(draft, block.nrows())?).append_slice(block.as_slice())
                }
                Some(writer) => writer.append_slice(block.as_slice()),
            })?;
            writer.map_or(Ok(()), ColumnWriter::finish)
        })?;
        if self.png {
            let magnitudes = Clips::single(npy::read(array)?, reader.axes(&path.into())?)?;
            let picture =
                plot::spectrogram(&magnitudes, &path.file_name().unwrap_or_default().to_string_lossy())?;
            output::write(outputs, &array.with_extension("png"), picture.png())?;
        }
        Ok(())
    }
}
