//! Learns one sound's atoms from ESC-10, and takes that sound out of mixes with others that it has never heard.
//!
//! `cargo run --release --example remove_sound -- ESC10 [CLASS/RECORDING] [OUT]`
//!
//! `ESC10` has a folder for each class, in which the clips of one recording share the start of their names. The sound is
//! learned from all of that recording's clips but the last, which is mixed. `OUT` gets each mix and what is left of it.

use sonodict::factorize::{FixedAtoms, Nmf};
use sonodict::io::Audio;
use sonodict::tfr::{SoftMasks, Stft};
use sonodict::{Context, Error, Factorize, Result};
use std::path::{Path, PathBuf};

const RECORDING: &str = "baby_cry/5-198411";
const KNOWN_ATOMS: usize = 16;
/// Free atoms can describe the known sound too, so they are few.
const FREE_ATOMS: usize = 2;

fn sorted_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = entries.map_err(|cause| Error::io(folder, cause))?;
    paths.sort();
    Ok(paths)
}

/// The clip at unit power.
fn read(path: &Path) -> Result<Audio> {
    let mut audio = Audio::read(path, None)?;
    let level = (energy(audio.samples.iter().copied()) / audio.samples.len() as f32).sqrt().max(1e-9);
    audio.samples.iter_mut().for_each(|sample| *sample /= level);
    Ok(audio)
}

fn last_clip(class: &Path) -> Result<Audio> {
    let last = sorted_entries(class)?.pop();
    read(&last.ok_or_else(|| Error::file(class, "it is empty", "give a folder of clips"))?)
}

fn energy(samples: impl Iterator<Item = f32>) -> f32 {
    samples.map(|sample| sample * sample).sum()
}

/// The power of `source` over that of the error in `estimate`, in dB.
fn sdr(estimate: &[f32], source: &[f32]) -> f32 {
    let error = energy(estimate.iter().zip(source).map(|(a, b)| a - b));
    10.0 * (energy(source.iter().copied().take(estimate.len())) / error).log10()
}

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let root = arguments.next().ok_or_else(|| Error::data("no folder is given", "give that of ESC-10"))?;
    let (recording, out) = (root.join(arguments.next().unwrap_or(RECORDING.into())), arguments.next());
    let class = recording.parent().unwrap_or(&root);
    let mut clips = sorted_entries(class)?;
    clips.retain(|path| path.to_string_lossy().starts_with(&*recording.to_string_lossy()));
    let Some((held_out, earlier @ [_, ..])) = clips.split_last() else {
        return Err(Error::file(
            &recording,
            "fewer than two clips begin so",
            format!("name one such as {RECORDING}"),
        ));
    };
    let (known, ctx, nmf) = (read(held_out)?, Context::default(), Nmf::default().beta(1.0));
    let stft = Stft::default().plan(known.rate_hz)?;

    let mut training = Vec::new();
    for path in earlier {
        training.extend(read(path)?.samples);
    }
    let learned = nmf.clone().atoms(KNOWN_ATOMS).factorize(stft.magnitudes(&training)?, &ctx)?.model;
    let nmf = nmf.atoms(KNOWN_ATOMS + FREE_ATOMS).fixed_atoms(FixedAtoms::new(learned.dictionary()));

    println!("{:16} SDR in the mix, and after removal (dB)", "other sound");
    for other_class in sorted_entries(&root)?.iter().filter(|path| path.is_dir() && **path != class) {
        let (name, other) =
            (other_class.file_name().unwrap_or_default().display(), last_clip(other_class)?.samples);
        let mix: Vec<f32> = known.samples.iter().zip(&other).map(|(a, b)| a + b).collect();

        // The free atoms learn whatever the fixed ones cannot describe.
        let factors = nmf.factorize(stft.magnitudes(&mix)?, &ctx)?;
        let part = |first, atoms| {
            factors.model.dictionary().columns(first, atoms) * factors.activations.rows(first, atoms)
        };
        let masks = SoftMasks::new([part(0, KNOWN_ATOMS), part(KNOWN_ATOMS, FREE_ATOMS)], 2.0)?;
        let rest = stft.masked(&mix, masks.of(part(KNOWN_ATOMS, FREE_ATOMS))?.as_view())?;
        println!("{:16} {:5.1} {:5.1}", name.to_string(), sdr(&mix, &other), sdr(&rest, &other));

        if let Some(out) = &out {
            let gain = 0.9 / mix.iter().chain(&rest).fold(1e-9, |peak: f32, sample| peak.max(sample.abs()));
            for (kind, samples) in [("mix", mix), ("rest", rest)] {
                let samples = samples.iter().map(|sample| gain * sample).collect();
                Audio::new(samples, known.rate_hz).write(out.join(format!("{name}-{kind}.wav")))?;
            }
        }
    }
    Ok(())
}
