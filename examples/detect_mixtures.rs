//! Scores `Model::detect` by segment F1, on recordings made from the test clips of each fold.
//!
//! `cargo run --release --example detect_mixtures -- DATA`, for audio at one sample rate. With no data
//! it generates sounds. Clips follow one another in random order, at random levels, with gaps or slight
//! overlaps, over white noise. A clip counts as sounding in a one-second segment where its energy is
//! within 20 dB of its loudest second's.

use sonodict::io::Audio;
use sonodict::{Context, Corpus, Detection, Error, Input, Recipe, Result, synthetic::Sounds};
use sonodict_core::Random;
use std::collections::BTreeSet;

/// Pairs of a second and a label.
type Segments = BTreeSet<(usize, String)>;

fn samples(input: &Input) -> Result<(Vec<f32>, u32)> {
    match input {
        Input::File(path) => Audio::read(path, None).map(|audio| (audio.samples, audio.rate_hz)),
        Input::Samples { samples, rate_hz, .. } => Ok((samples.clone(), *rate_hz)),
        _ => Err(Error::data("spectrograms cannot be mixed", "give audio")),
    }
}

fn mixture(corpus: &Corpus, clips: &[usize], random: &mut Random) -> Result<(Input, Segments)> {
    const NOISE: f32 = 1e-4;
    let (mut mix, mut truth, mut rate) = (Vec::new(), Segments::new(), 0);
    for at in random.permutation(clips.len()) {
        let (clip, rate_hz) = samples(&corpus.inputs()[clips[at]])?;
        rate = rate_hz as usize;
        let gap_seconds = 3.5 * random.uniform::<f64>() - 0.5;
        let start = mix.len().saturating_add_signed((gap_seconds * rate as f64) as isize);
        let gain = 10f32.powf(-6.0 * random.uniform::<f32>() / 20.0);
        mix.resize(mix.len().max(start + clip.len()), 0.0);
        let mut energy = vec![0.0f64; mix.len() / rate + 1];
        for (index, sample) in (start..).zip(clip) {
            mix[index] += gain * sample;
            energy[index / rate] += f64::from(sample).powi(2);
        }
        let (floor, label) =
            (energy.iter().copied().fold(0.0, f64::max) / 100.0, corpus.targets().labels()[clips[at]]);
        truth.extend(
            (0..energy.len()).filter(|&s| energy[s] > floor).map(|s| (s, corpus.classes()[label].clone())),
        );
    }
    mix.iter_mut().for_each(|sample| *sample += NOISE * random.normal::<f32>());
    Ok((Input::samples(mix, rate as u32), truth))
}

fn main() -> Result<()> {
    let corpus = std::env::args_os()
        .nth(1)
        .map_or_else(|| Sounds::default().clips_per_class(10).corpus(0), Corpus::open)?;
    let (ctx, mut random) = (Context::default(), Random::new(0, 0));
    let (mut hits, mut claimed, mut sounding) = (0, 0, 0);
    for split in corpus.splits(&ctx)? {
        let pick = |clip: &usize| {
            (corpus.inputs()[*clip].clone(), &corpus.classes()[corpus.targets().labels()[*clip]])
        };
        let (inputs, labels): (Vec<_>, Vec<_>) = split.train.iter().map(pick).unzip();
        let groups: Vec<_> =
            split.train.iter().map(|&clip| corpus.targets().groups()[clip].to_string()).collect();
        let model =
            Recipe::named("default")?.train(&Corpus::new(inputs, &labels)?.with_groups(&groups)?, &ctx)?;

        let (recording, truth) = mixture(&corpus, &split.test, &mut random)?;
        let mut found = Segments::new();
        for event in model.detect(&recording, &Detection::default(), &ctx)? {
            let seconds = event.onset_seconds as usize..event.offset_seconds.ceil() as usize;
            found.extend(seconds.map(|second| (second, event.label.clone())));
        }
        let right = found.intersection(&truth).count();
        println!("fold {}: F1 {:.3}", split.name, 2.0 * right as f64 / (found.len() + truth.len()) as f64);
        (hits, claimed, sounding) = (hits + right, claimed + found.len(), sounding + truth.len());
    }
    let (precision, recall) = (hits as f64 / claimed as f64, hits as f64 / sounding as f64);
    println!(
        "segment F1 {:.3}, precision {precision:.3}, recall {recall:.3}",
        2.0 * hits as f64 / (claimed + sounding) as f64
    );
    Ok(())
}
