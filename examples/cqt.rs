//! The constant-Q transform alone: follows the pitch of a rising tone, as a whole clip and as live input.

use sonodict::Result;
use sonodict::tfr::Cqt;
use std::f64::consts::TAU;

const RATE_HZ: u32 = 44100;

fn main() -> Result<()> {
    // Four seconds of a tone that starts at 110 Hz and rises an octave a second.
    let phase = |seconds: f64| TAU * 110.0 * seconds.exp2() / 2f64.ln();
    let samples: Vec<f32> =
        (0..4 * RATE_HZ).map(|n| phase(f64::from(n) / f64::from(RATE_HZ)).cos() as f32).collect();

    let plan = Cqt::default().fmin_hz(55.0).fmax_hz(4000.0).hop_seconds(0.05).plan(RATE_HZ)?;
    let spectrogram = plan.transform(&samples)?;
    println!("{} bands x {} frames", spectrogram.nrows(), spectrogram.ncols());

    let axes = plan.axes();
    let bands_hz = axes.frequencies_hz.as_deref().unwrap_or_default();
    for (frame, column) in spectrogram.column_iter().enumerate().step_by(10) {
        let (band, magnitude) = column.argmax();
        println!("{:.1} s: {:6.1} Hz reads {magnitude:.2}", frame as f64 * axes.hop_seconds, bands_hz[band]);
    }

    let mut stream = plan.stream()?;
    let mut live: Vec<f32> = Vec::new();
    for piece in samples.chunks(1000) {
        live.extend(&stream.push(piece)?);
    }
    live.extend(&stream.finish()?);
    println!("the stream gives the same frames: {}", live == spectrogram.as_slice());
    Ok(())
}
