//! Measures explanations on clips that the model has not seen. `docs/methods/evidence.md` has the results.
//!
//! `cargo run --release --example measure_explanations -- DATA EVENT,... STEADY,... [FOLD,...]`, for audio at one
//! sample rate. It prints how far the label's probability falls when a tenth of the spectrogram is removed, and how
//! far the sound of an EVENT's evidence raises its scale-invariant SDR in an equal mix with a STEADY sound.

use rayon::prelude::*;
use sonodict::{Context, Corpus, Error, Input, Model, Recipe, Result};
use sonodict_core::Random;

const CHOICES: [&str; 4] = ["most evidence", "random cells", "random place", "loudest"];
/// What is left of a removed cell.
const REMOVALS: [(&str, f32); 2] = [("silenced", 0.0), ("20 dB down", 0.1)];

/// The fall in the predicted label's probability, for each of `CHOICES` under each of `REMOVALS`.
fn falls(model: &Model, input: &Input, mut random: Random, ctx: &Context) -> Result<Vec<f32>> {
    let explanation = model.explain(input, None, ctx)?;
    let class = model.classes().iter().position(|class| *class == explanation.label).unwrap_or(0);
    let magnitudes = explanation.spectrogram.into_matrix();
    let ((bands, frames), tenth) = (magnitudes.shape(), magnitudes.len() / 10);
    let highest = |values: &[f32]| {
        let mut cells = Vec::from_iter(0..values.len());
        cells.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
        cells[..tenth].to_vec()
    };
    let telling = highest(explanation.evidence.as_slice());
    // The same shapes as those with the most evidence, rolled around both axes.
    let (up, later) = (random.sample(bands, 1)[0], random.sample(frames, 1)[0]);
    let moved =
        telling.iter().map(|cell| (cell / bands + later) % frames * bands + (cell + up) % bands).collect();
    let choices = [telling, random.sample(magnitudes.len(), tenth), moved, highest(magnitudes.as_slice())];
    let fall = |cells: &Vec<usize>, left: f32| {
        let mut rest = magnitudes.clone();
        cells.iter().for_each(|&cell| rest[cell] *= left);
        Ok(explanation.prediction.confidence
            - model.predict(&Input::Spectrogram(rest), ctx)?.probabilities[class])
    };
    REMOVALS.iter().flat_map(|removal| choices.iter().map(|cells| fall(cells, removal.1))).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
}

/// The scale-invariant signal-to-distortion ratio in dB, and no less than -30, which silence gets.
fn si_sdr(estimate: &[f32], source: &[f32]) -> f64 {
    let explained = dot(estimate, source).powi(2) / dot(source, source);
    (10.0 * (explained / (dot(estimate, estimate) - explained)).log10()).max(-30.0)
}

/// The gain in SI-SDR on a mix in which both sounds have the same energy.
fn gain(model: &Model, label: &str, event: &Input, steady: &Input, ctx: &Context) -> Result<f64> {
    let (event, mut steady) = (model.audio(event)?, model.audio(steady)?.samples);
    steady.resize(event.samples.len(), 0.0);
    let scale = (dot(&event.samples, &event.samples) / dot(&steady, &steady)).sqrt() as f32;
    let mix = Vec::from_iter(event.samples.iter().zip(steady).map(|(event, steady)| event + scale * steady));
    let explanation = model.explain(&Input::samples(mix.clone(), event.rate_hz), Some(label), ctx)?;
    Ok(si_sdr(&explanation.isolate(&mix, event.rate_hz)?, &event.samples) - si_sdr(&mix, &event.samples))
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [data, events, steady, folds @ ..] = &arguments[..] else {
        return Err(Error::data("arguments are missing", "give DATA EVENT,... STEADY,... [FOLD,...]"));
    };
    let (corpus, ctx) = (Corpus::open(data)?, Context::default());
    let lists = |list: &str, name: &str| list.split(',').any(|own| own == name);
    let label = |clip: usize| &corpus.classes()[corpus.targets().labels()[clip]];
    let (mut all_falls, mut gains) = (Vec::new(), Vec::new());
    for split in
        corpus.splits(&ctx)?.iter().filter(|split| folds.iter().all(|folds| lists(folds, &split.name)))
    {
        let (inputs, labels): (Vec<_>, Vec<_>) =
            split.train.iter().map(|&clip| (corpus.inputs()[clip].clone(), label(clip))).unzip();
        let groups =
            Vec::from_iter(split.train.iter().map(|&clip| corpus.targets().groups()[clip].to_string()));
        let model =
            Recipe::named("default")?.train(&Corpus::new(inputs, &labels)?.with_groups(&groups)?, &ctx)?;

        let of_clip =
            |&clip: &usize| falls(&model, &corpus.inputs()[clip], Random::new(0, clip as u64), &ctx);
        all_falls.extend(split.test.par_iter().map(of_clip).collect::<Result<Vec<_>>>()?);
        let among =
            |list: &str| Vec::from_iter(split.test.iter().copied().filter(|&clip| lists(list, label(clip))));
        let (events, steady) = (among(events), among(steady));
        let partners = Random::new(1, 0).permutation(steady.len()).into_iter().map(|at| steady[at]);
        let of_mix = |(event, steady): (usize, usize)| {
            Ok((
                label(event),
                gain(&model, label(event), &corpus.inputs()[event], &corpus.inputs()[steady], &ctx)?,
            ))
        };
        let pairs = Vec::from_iter(events.into_iter().zip(partners.cycle()));
        gains.extend(pairs.into_par_iter().map(of_mix).collect::<Result<Vec<_>>>()?);
    }

    println!("Mean fall in probability, over {} clips", all_falls.len());
    for (row, (removal, _)) in REMOVALS.iter().enumerate() {
        for (column, choice) in CHOICES.iter().enumerate() {
            let sum: f32 = all_falls.iter().map(|falls| falls[row * CHOICES.len() + column]).sum();
            println!("  {removal:<11} {choice:<14} {:.3}", sum / all_falls.len() as f32);
        }
    }
    println!("Mean gain in SI-SDR, over {} mixes", gains.len());
    for list in events.split(',').chain([&events[..]]) {
        let own = Vec::from_iter(gains.iter().filter(|gain| lists(list, gain.0)).map(|gain| gain.1));
        println!("  {:5.1} dB  {list}", own.iter().sum::<f64>() / own.len() as f64);
    }
    Ok(())
}
