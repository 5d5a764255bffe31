use crate::files::{Kind, place};
use crate::options::{Changes, Common, Inputs};
use crate::output;
use sonodict::io::npy::{self, ColumnWriter};
use sonodict::io::unique_stems;
use sonodict::{Clips, Context, Error, FrontEnd, Reader, Recipe, Result, plot};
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
        let reader = Reader::new(self.changes.apply(front_end.into())?.front_end()?, common.reading())?;
        let inputs =
            self.without_earlier_output(self.inputs.expand()?.into_iter().map(|it| it.path).collect());
        let arrays = self.arrays(&inputs);
        let pictures = arrays.iter().filter(|_| self.png).map(|array| array.with_extension("png"));
        common.files().reads(&inputs).writes(Kind::Array, &arrays).writes(Kind::Png, pictures).check()?;
        let jobs: Vec<_> = inputs.iter().zip(&arrays).collect();
        super::for_each_file(
            &jobs,
            ctx,
            |(input, array)| self.write(&reader, input, array, ctx),
            |_, ()| Ok(()),
        )
    }

    fn arrays(&self, inputs: &[PathBuf]) -> Vec<PathBuf> {
        unique_stems(inputs).iter().map(|stem| self.out.join(format!("{stem}.npy"))).collect()
    }

    /// A second run of `spectrogram . --out arrays` finds the first one's arrays, which are not its input.
    fn without_earlier_output(&self, mut inputs: Vec<PathBuf>) -> Vec<PathBuf> {
        let out = place(&self.out);
        if self.inputs.paths.iter().any(|path| out.starts_with(place(path))) {
            let is_source = |path: &PathBuf| place(path).parent() != Some(&out) || npy::header(path).is_err();
            let sources: Vec<_> = inputs.iter().filter(|path| is_source(path)).cloned().collect();
            let earlier: HashSet<_> = self.arrays(&sources).iter().map(|path| place(path)).collect();
            inputs.retain(|path| is_source(path) || !earlier.contains(&place(path)));
        }
        inputs
    }

    fn write(&self, reader: &Reader, path: &Path, array: &Path, ctx: &Context) -> Result<()> {
        let mut writer = None;
        reader.for_each_block(&path.into(), ctx, &mut |block| match &mut writer {
            None => writer.insert(ColumnWriter::create(array, block.nrows())?).append_slice(block.as_slice()),
            Some(writer) => writer.append_slice(block.as_slice()),
        })?;
        writer.map_or(Ok(()), ColumnWriter::finish)?;
        if self.png {
            let magnitudes = Clips::single(npy::read(array)?, reader.axes(&path.into())?)?;
            let picture =
                plot::spectrogram(&magnitudes, &path.file_name().unwrap_or_default().to_string_lossy())?;
            output::write(&array.with_extension("png"), picture.png())?;
        }
        Ok(())
    }
}
