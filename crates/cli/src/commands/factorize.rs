use crate::options::{Changes, Common};
use crate::progress;
use sonodict::factorize::FixedAtoms;
use sonodict::io::{Audio, OutputKind, OutputPlan, Outputs, npy, resolve_path};
use sonodict::{Context, DMatrix, Error, Factors, Piece, Recipe, Result, Stage};
use std::path::PathBuf;

/// The built-in recipes have hundreds of atoms, which nobody would listen through.
const AUDIBLE_ATOMS: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
    /// A matrix, rows x columns with a column for each sample, or an audio file
    #[arg(value_name = "V.npy|AUDIO")]
    input: PathBuf,
    /// The recipe whose dictionary step to use; on audio, a built-in one learns 8 atoms unless --set says otherwise
    #[arg(long, value_name = "NAME|FILE.toml", default_value = "nmf")]
    recipe: PathBuf,
    /// The folder for dictionary.npy (rows x atoms) and activations.npy (atoms x columns), and for audio atom-NN.wav
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Only encode, on this dictionary
    #[arg(long, value_name = "W.npy")]
    dictionary: Option<PathBuf>,
    /// Keep these atoms (rows x atoms) as the first ones, and learn the others beside them; `atoms` counts both
    #[arg(long, value_name = "W.npy", conflicts_with = "dictionary")]
    fixed_atoms: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        // A missing file is taken for an array, whose reader says so.
        let is_audio = self.input.is_file() && !npy::is_npy(&self.input);
        let mut recipe = Recipe::open(&self.recipe)?.factorization()?;
        let fixed: Option<DMatrix<f32>> = self.fixed_atoms.as_ref().map(npy::read).transpose()?;
        if is_audio && Recipe::names().any(|name| self.recipe.as_os_str() == name) {
            let atoms = AUDIBLE_ATOMS + fixed.as_ref().map_or(0, DMatrix::ncols);
            recipe = recipe.set("atoms", &atoms.to_string())?;
        }
        let mut recipe = self.changes.apply(recipe)?;
        if let Some(fixed) = &fixed {
            if !recipe.has_key("fixed-atoms") {
                let remedy = "choose nmf, sparse-nmf or conv-nmf";
                return Err(Error::setting("recipe", "its method cannot keep atoms fixed", remedy));
            }
            let atoms = serde_json::json!(FixedAtoms::new(fixed));
            recipe = recipe.set("fixed-atoms", &atoms.to_string())?;
        }
        let outputs = self.plan(common).check()?;
        let dictionary = || self.dictionary.as_ref().map(npy::read).transpose();
        let blame = |error: Error| match self.dictionary.as_ref().or(self.fixed_atoms.as_ref()) {
            Some(path) => error.in_file(format!("{} on {}", self.input.display(), path.display())),
            None => error.in_file(&self.input),
        };
        if !is_audio {
            let matrix = npy::read(&self.input)?;
            return self.write(&outputs, &recipe.factorize(matrix, dictionary()?, ctx).map_err(blame)?);
        }
        let audio = Audio::read(&self.input, common.reading().channel)?;
        audio.warnings.iter().for_each(|warning| ctx.warn(warning));
        let separation = recipe.separate(&audio.samples, audio.rate_hz, dictionary()?, ctx).map_err(blame)?;
        let sounds = Vec::from_iter((0..separation.atoms()).map(|atom| self.sound(atom)));
        // Sounds of an earlier run with more atoms would seem to belong to this one.
        let stale = Vec::from_iter(
            (sounds.len()..)
                .map(|atom| self.sound(atom))
                .take_while(|path| Audio::was_written_by_sonodict(path)),
        );
        self.plan(common).writes(OutputKind::Wav, sounds.iter().chain(&stale)).check()?;
        for (atom, path) in sounds.iter().enumerate() {
            Audio::new(separation.sound(atom)?, audio.rate_hz).write(path)?;
            ctx.progress("atoms", atom + 1, sounds.len())?;
        }
        stale
            .iter()
            .try_for_each(|path| std::fs::remove_file(path).map_err(|cause| Error::io(path, cause)))?;
        self.write(&outputs, separation.factors())
    }

    fn sound(&self, atom: usize) -> PathBuf {
        self.out.join(format!("atom-{atom:02}.wav"))
    }

    /// A dictionary that is given from where it would be written stays as it is.
    fn dictionary_path(&self) -> Option<PathBuf> {
        Some(self.out.join("dictionary.npy"))
            .filter(|path| self.dictionary.as_deref().map(resolve_path) != Some(resolve_path(path)))
    }

    fn plan(&self, common: &Common) -> OutputPlan {
        let arrays = self.dictionary_path().into_iter().chain([self.out.join("activations.npy")]);
        let plan =
            common.plan().reads([&self.input, &self.recipe]).reads(&self.dictionary).reads(&self.fixed_atoms);
        plan.writes_for(OutputKind::Array, arrays.map(|array| (&self.input, array)))
    }

    fn write(&self, outputs: &Outputs, factors: &Factors<Piece>) -> Result<()> {
        // The larger file goes first: if the disk fills, no new dictionary sits beside old activations.
        outputs.write_with(&self.out.join("activations.npy"), |draft| {
            npy::write(draft, factors.activations.as_view())
        })?;
        if let Some((path, dictionary)) = self.dictionary_path().zip(factors.model.as_dictionary()) {
            outputs.write_with(&path, |draft| npy::write(draft, dictionary.atoms().as_view()))?;
        }
        if let Some(objective) = factors.trace.objective.last() {
            let state = if factors.trace.converged { "converged" } else { "stopped at the iteration limit" };
            progress::note(&format!("Training objective {objective:.6e}; {state}."));
        }
        Ok(())
    }
}
