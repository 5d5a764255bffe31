//! Takes a siren out of a live mix, in blocks of 128 samples, with no allocation or lock in the callback.
//!
//! It is also a benchmark: with `--release` it prints the share of a block's time that its worst block took.

use sonodict::factorize::{BlockEncoder, Nmf};
use sonodict::tfr::{Complex, Stft, StftFilter};
use sonodict::{Context, DMatrix, Factorize, Result, synthetic::Sounds};
use std::time::Instant;

const BLOCK: usize = 128;
/// The siren and the clicks, by their places among the generated classes.
const CLASSES: [usize; 2] = [4, 2];
const TRAINING_CLIPS: usize = 8;
const TEST_CLIPS: usize = 10;
/// For each class.
const ATOMS: usize = 24;

/// All that the callback needs. It is made beforehand, and moved to the audio thread.
struct Separator {
    filter: StftFilter,
    encoder: BlockEncoder,
    /// The siren's atoms, and then those of the clicks.
    dictionary: DMatrix<f32>,
    magnitudes: Vec<f32>,
    activations: Vec<f32>,
    /// What each class adds to the magnitudes.
    estimates: [Vec<f32>; 2],
}

impl Separator {
    /// The callback: replaces a block of the mix by the siren in it.
    fn process(&mut self, block: &mut [f32]) -> Result<()> {
        let Self { filter, encoder, dictionary, magnitudes, activations, estimates } = self;
        filter.process(block, |spectrum: &mut [Complex<f32>]| {
            magnitudes.iter_mut().zip(&*spectrum).for_each(|(out, bin)| *out = bin.norm_sqr().sqrt());
            encoder.encode(magnitudes, activations)?;
            estimates.iter_mut().for_each(|estimate| estimate.fill(0.0));
            for (index, (atom, activation)) in dictionary.column_iter().zip(&*activations).enumerate() {
                let sums = estimates[index / ATOMS].iter_mut();
                sums.zip(atom.as_slice()).for_each(|(sum, value)| *sum += activation * value);
            }
            // The Wiener filter.
            for (bin, (siren, clicks)) in spectrum.iter_mut().zip(estimates[0].iter().zip(&estimates[1])) {
                *bin *= siren * siren / (siren * siren + clicks * clicks).max(f32::MIN_POSITIVE);
            }
            Ok(())
        })
    }
}

/// The power of `source` over that of the error in `estimate`, in dB.
fn sdr(estimate: &[f32], source: &[f32]) -> f32 {
    let error: f32 = estimate.iter().zip(source).map(|(a, b)| (a - b).powi(2)).sum();
    10.0 * (source.iter().map(|sample| sample * sample).sum::<f32>() / error).log10()
}

fn main() -> Result<()> {
    let sounds = Sounds::default().noise(0.0);
    let clips = |class: usize, numbers: std::ops::Range<usize>| -> Result<Vec<f32>> {
        let clip = |number: usize| sounds.samples(number * Sounds::CLASSES.len() + class, 0);
        Ok(numbers.map(clip).collect::<Result<Vec<_>>>()?.concat())
    };
    let stft = Stft::default().window_samples(512).hop_samples(BLOCK).plan(sounds.rate_hz)?;
    let (nmf, bins) = (Nmf::default().atoms(ATOMS).beta(1.0), stft.bins());

    let mut atoms = Vec::new();
    for class in CLASSES {
        let magnitudes = stft.magnitudes(&clips(class, 0..TRAINING_CLIPS)?)?;
        atoms.extend(nmf.factorize(magnitudes, &Context::default())?.model.dictionary().iter());
    }
    let dictionary = DMatrix::from_vec(bins, 2 * ATOMS, atoms);
    let mut separator = Separator {
        filter: stft.filter()?,
        encoder: nmf.with_dictionary(dictionary.clone())?.encoder()?,
        dictionary,
        magnitudes: vec![0.0; bins],
        activations: vec![0.0; 2 * ATOMS],
        estimates: [vec![0.0; bins], vec![0.0; bins]],
    };

    let unheard = TRAINING_CLIPS..TRAINING_CLIPS + TEST_CLIPS;
    let (siren, clicks) = (clips(CLASSES[0], unheard.clone())?, clips(CLASSES[1], unheard)?);
    let mix: Vec<f32> = siren.iter().zip(&clicks).map(|(a, b)| a + b).collect();
    let latency = separator.filter.latency();
    let mut signal = [mix.clone(), vec![0.0; latency]].concat();
    let mut seconds = Vec::new();
    for block in signal.chunks_mut(BLOCK) {
        let start = Instant::now();
        separator.process(block)?;
        seconds.push(start.elapsed().as_secs_f64());
    }

    let (before, after) = (sdr(&mix, &siren), sdr(&signal[latency..], &siren));
    println!("siren: SDR {before:.1} dB in the mix, {after:.1} dB separated, {latency} samples late");
    seconds.sort_by(f64::total_cmp);
    let available = BLOCK as f64 / f64::from(sounds.rate_hz);
    let [median, worst] = [seconds.len() / 2, seconds.len() - 1].map(|at| 100.0 * seconds[at] / available);
    println!(
        "{} blocks of {:.1} ms: the median took {median:.1} % of that time, and the worst {worst:.1} %",
        seconds.len(),
        1e3 * available
    );
    Ok(())
}
