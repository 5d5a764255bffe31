//! Separates a mix of two sounds, with an NMF dictionary for each class and Wiener masks.
//!
//! `cargo run --release --example separate_sources -- DIR` also writes the mix and its two parts there.

use sonodict::factorize::Nmf;
use sonodict::io::Audio;
use sonodict::tfr::{SoftMasks, Stft};
use sonodict::{Context, DMatrix, Factorize, Result, Stage, synthetic::Sounds};

/// The siren and the clicks, by their places among the generated classes.
const CLASSES: [usize; 2] = [4, 2];
const TRAINING_CLIPS: usize = 8;
const ATOMS: usize = 24;

/// The power of `source` over that of the error in `estimate`, in dB.
fn sdr(estimate: &[f32], source: &[f32]) -> f32 {
    let error: f32 = estimate.iter().zip(source).map(|(a, b)| (a - b).powi(2)).sum();
    10.0 * (source.iter().map(|sample| sample * sample).sum::<f32>() / error).log10()
}

fn main() -> Result<()> {
    let (sounds, ctx) = (Sounds::default().noise(0.0), Context::default());
    let clip = |class: usize, number: usize| sounds.samples(number * Sounds::CLASSES.len() + class, 0);
    let (stft, nmf) = (Stft::default().plan(sounds.rate_hz)?, Nmf::default().atoms(ATOMS).beta(1.0));

    // Each class's atoms are learned from its own clips, and then stand side by side.
    let mut atoms = Vec::new();
    for class in CLASSES {
        let clips = (0..TRAINING_CLIPS).map(|number| clip(class, number)).collect::<Result<Vec<_>>>()?;
        atoms.extend(nmf.factorize(stft.magnitudes(&clips.concat())?, &ctx)?.model.dictionary().iter());
    }
    let dictionary = DMatrix::from_vec(atoms.len() / (2 * ATOMS), 2 * ATOMS, atoms);

    let sources = [clip(CLASSES[0], TRAINING_CLIPS)?, clip(CLASSES[1], TRAINING_CLIPS)?];
    let mix: Vec<f32> = sources[0].iter().zip(&sources[1]).map(|(a, b)| a + b).collect();
    let activations =
        nmf.with_dictionary(dictionary.clone())?.transform_matrix(stft.magnitudes(&mix)?.as_view())?;
    let estimates = [0, ATOMS].map(|first| dictionary.columns(first, ATOMS) * activations.rows(first, ATOMS));
    let masks = SoftMasks::new(estimates.clone(), 2.0)?;

    let mut outputs = vec![("mix", mix.clone())];
    for ((class, source), estimate) in CLASSES.into_iter().zip(&sources).zip(estimates) {
        let (name, part) = (Sounds::CLASSES[class], stft.masked(&mix, masks.of(estimate)?.as_view())?);
        println!(
            "{name}: SDR {:.1} dB in the mix, {:.1} dB separated",
            sdr(&mix, source),
            sdr(&part, source)
        );
        outputs.push((name, part));
    }
    let Some(folder) = std::env::args_os().nth(1).map(std::path::PathBuf::from) else { return Ok(()) };
    outputs.into_iter().try_for_each(|(name, samples)| {
        Audio::new(samples, sounds.rate_hz).write(folder.join(format!("{name}.wav")))
    })
}
