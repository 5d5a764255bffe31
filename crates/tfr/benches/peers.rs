//! The STFT beside bare `realfft`, and the constant-Q transform beside the crate `cqt-rs`, on one thread.
//!
//! `cargo bench -p sonodict-tfr --bench peers`. `librosa_stft.py` times librosa on the same lengths.

use realfft::RealFftPlanner;
use sonodict_kernels::Random;
use sonodict_tfr::{Complex, Cqt, InvertibleCqt, Result, Stft};
use std::hint::black_box;
use std::time::Instant;

const SECONDS: usize = 30;
const ROUNDS: usize = 25;

fn noise(rate_hz: u32) -> Vec<f32> {
    let mut random = Random::new(0, 0);
    (0..SECONDS * rate_hz as usize).map(|_| random.normal()).collect()
}

/// The least milliseconds that each job takes. They run in turns, so that a busy machine slows all alike.
fn race<const N: usize>(mut jobs: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut least = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (job, least) in jobs.iter_mut().zip(&mut least) {
            let start = Instant::now();
            job();
            *least = least.min(1e3 * start.elapsed().as_secs_f64());
        }
    }
    least
}

fn stft(rate_hz: u32, window: usize, hop: usize) -> Result<()> {
    let samples = noise(rate_hz);
    let plan = Stft::default().window_samples(window).hop_samples(hop).plan(rate_hz)?;
    let (spectrogram, mut stream) = (plan.transform(&samples)?, plan.stream());

    // The bare transform only copies each frame, which realfft overwrites, and writes to memory that it has.
    let fft = RealFftPlanner::<f32>::new().plan_fft_forward(window);
    let (mut frame, mut scratch) = (fft.make_input_vec(), fft.make_scratch_vec());
    let padded = [&vec![0.0; window / 2][..], &samples, &vec![0.0; window / 2 + hop]].concat();
    let mut spectra = vec![Complex::ZERO; spectrogram.len()];
    let [bare, whole, streamed, inverse] = race([
        &mut || {
            for (samples, spectrum) in
                padded.windows(window).step_by(hop).zip(spectra.chunks_mut(plan.bins()))
            {
                frame.copy_from_slice(samples);
                fft.process_with_scratch(&mut frame, black_box(spectrum), &mut scratch).unwrap();
            }
        },
        &mut || drop(black_box(plan.transform(&samples).unwrap())),
        &mut || {
            samples.chunks(128).for_each(|block| stream.process(block, |bins| _ = black_box(bins)).unwrap());
            stream.flush(|bins| _ = black_box(bins));
        },
        &mut || drop(black_box(plan.inverse(spectrogram.as_view(), samples.len()).unwrap())),
    ]);
    println!(
        "stft {window}/{hop} at {rate_hz} Hz: {whole:.2} ms, {:.2} times realfft's {bare:.2} ms; \
         in blocks of 128 {streamed:.2} ms; inverse {inverse:.2} ms",
        whole / bare
    );
    Ok(())
}

fn cqt(rate_hz: u32, fmin_hz: f32, fmax_hz: f32, bands_per_octave: usize, hop: usize) -> Result<()> {
    let samples = noise(rate_hz);
    let grid = cqt_rs::CqtParams::builder(rate_hz, fmin_hz, fmax_hz).bins_per_octave(bands_per_octave);
    let peer = cqt_rs::Cqt::new(grid.build().expect("the grid is valid"));
    let mut workspace = peer.workspace();
    // The same bands, with windows of the same length.
    let cqt = Cqt::default()
        .fmin_hz(fmin_hz.into())
        .fmax_hz(f64::from(peer.frequencies()[peer.num_bins() - 1]) * 1.001)
        .bands_per_octave(bands_per_octave)
        .q_scale(1.0);
    let plan = cqt.hop_seconds(hop as f64 / f64::from(rate_hz)).plan(rate_hz)?;
    assert_eq!(plan.transform(&samples)?.nrows(), peer.num_bins());
    let [theirs, ours] = race([
        &mut || drop(black_box(peer.process_with(&mut workspace, &samples, hop).unwrap())),
        &mut || drop(black_box(plan.transform(&samples).unwrap())),
    ]);
    println!(
        "cqt of {} bands, hop {hop} at {rate_hz} Hz: {ours:.2} ms, {:.1} times as fast as cqt-rs's {theirs:.2} ms",
        peer.num_bins(),
        theirs / ours
    );
    Ok(())
}

fn invertible_cqt(rate_hz: u32) -> Result<()> {
    let samples = noise(rate_hz);
    let plan = InvertibleCqt::default().plan(rate_hz, samples.len())?;
    let spectrogram = plan.transform(&samples)?;
    let [forward, inverse] = race([&mut || drop(black_box(plan.transform(&samples).unwrap())), &mut || {
        drop(black_box(plan.inverse(spectrogram.as_view()).unwrap()))
    }]);
    println!(
        "invertible cqt of {:?} at {rate_hz} Hz: {forward:.1} ms; inverse {inverse:.1} ms",
        spectrogram.shape()
    );
    Ok(())
}

fn main() -> Result<()> {
    println!("{SECONDS} s of noise in f32, best of {ROUNDS}");
    stft(16_000, 400, 160)?;
    stft(16_000, 512, 128)?;
    stft(44_100, 2048, 512)?;
    // The two grids of cqt-rs's own benchmarks, and our default one.
    cqt(22_000, 14.568, 7902.1, 12, 1760)?;
    cqt(44_100, 55.0, 7040.0, 24, 512)?;
    cqt(44_100, 27.5, 20_000.0, 12, 882)?;
    invertible_cqt(44_100)
}
