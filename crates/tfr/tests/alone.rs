//! Real tasks, by a program that names no other crate.

use sonodict_tfr::{
    Clips, Complex, Compress, Cqt, Error, Featurizer, InvertibleCqt, Mel, Mfcc, Pool, Result, Stage, Stft,
};

const RATE_HZ: u32 = 16_000;

fn tone(hz: f32) -> Vec<f32> {
    (0..RATE_HZ).map(|n| (std::f64::consts::TAU * f64::from(hz) * f64::from(n) / 16e3).sin() as f32).collect()
}

#[test]
fn the_constant_q_transform_names_a_note() -> Result<()> {
    let plan = Cqt::default().fmin_hz(110.0).plan(RATE_HZ)?;
    let spectrogram = Compress::default().transform_matrix(plan.transform(&tone(440.0))?.as_view())?;
    assert_eq!(spectrogram.column_mean().imax(), 24);
    Ok(())
}

#[test]
fn mean_cepstra_put_near_notes_together() -> Result<()> {
    let plan = Mel::default().bands(40).plan(RATE_HZ)?;
    let [low, near, far] = [440.0, 450.0, 3000.0].map(|hz| plan.transform(&tone(hz)));
    let clips = Clips::from_matrices([&low?, &near?, &far?], plan.axes().clone())?;
    let features = Pool::default().features(&Mfcc::default().transform(&clips)?)?;
    let distance = |clip: usize| (features.column(clip) - features.column(0)).norm();
    assert!(3.0 * distance(1) < distance(2));
    Ok(())
}

#[test]
fn either_inverse_takes_the_hum_out_of_a_note() -> Result<()> {
    let note = tone(1000.0);
    let mix = Vec::from_iter(note.iter().zip(tone(60.0)).map(|(note, hum)| note + hum));
    let is_clean = |samples: Vec<f32>| (4000..12_000).all(|n| (samples[n] - note[n]).abs() < 0.01);

    let stft = Stft::default().window_samples(400).hop_samples(160).plan(RATE_HZ)?;
    let mut spectrogram = stft.transform(&mix)?;
    spectrogram.rows_mut(0, 12).fill(Complex::ZERO);
    assert!(is_clean(stft.inverse(spectrogram.as_view(), mix.len())?));

    let cqt = InvertibleCqt::default().fmin_hz(220.0).plan(RATE_HZ, mix.len())?;
    let mut spectrogram = cqt.transform(&mix)?;
    spectrogram.row_mut(0).fill(Complex::ZERO);
    assert!(is_clean(cqt.inverse(spectrogram.as_view())?));
    Ok(())
}

#[test]
fn a_wrong_shape_is_told_from_a_wrong_value() -> Result<()> {
    let plan = Stft::default().plan(RATE_HZ)?;
    let spectrogram = plan.transform(&tone(440.0))?;
    assert!(matches!(plan.inverse(spectrogram.as_view(), 10), Err(Error::Shape { .. })));
    assert!(matches!(plan.transform(&[f32::NAN]), Err(Error::Data { .. })));
    Ok(())
}
