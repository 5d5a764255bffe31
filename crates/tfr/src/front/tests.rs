use super::*;
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::{Random, for_each_instruction_set};
use std::f64::consts::TAU;

const MODES: [CqtMode; 2] = [CqtMode::Point, CqtMode::Energy];

fn noise<T: Real>(count: usize) -> Vec<T> {
    let mut random = Random::new(1, 0);
    (0..count).map(|_| random.normal()).collect()
}

fn tone(hz: f64, rate_hz: u32, seconds: f64) -> Vec<f32> {
    let rate = f64::from(rate_hz);
    (0..(seconds * rate) as usize).map(|n| (TAU * hz * n as f64 / rate).cos() as f32).collect()
}

/// The transform by its definition, at the full rate.
fn direct_sum(cqt: &Cqt, rate: f64, samples: &[f64]) -> DMatrix<f64> {
    let hop = cqt.hop_seconds * rate;
    let frames = (samples.len() as f64 / hop).ceil() as usize;
    let spacing = 2f64.powf(1.0 / cqt.bands_per_octave as f64) - 1.0;
    let bands = cqt.axes().unwrap().frequencies_hz.unwrap();
    let mut out = DMatrix::zeros(bands.len(), frames);
    for (band, hz) in bands.into_iter().enumerate() {
        let length = cqt.q_scale * rate / (spacing * hz + cqt.bandwidth_offset_hz);
        let half = (length / 2.0) as i64;
        let window = |tap: i64| 0.54 + 0.46 * (TAU * tap as f64 / length).cos();
        let sum: f64 = (-half..=half).map(window).sum();
        let filter: Vec<_> = (-half..=half)
            .map(|tap| (tap, window(tap) / sum, (TAU * hz * tap as f64 / rate).sin_cos()))
            .collect();
        let power = |centre: usize| {
            let (real, imaginary) =
                filter.iter().fold((0.0, 0.0), |(real, imaginary), &(tap, weight, phase)| {
                    let sample = weight * samples.get((centre as i64 + tap) as usize).unwrap_or(&0.0);
                    (real + sample * phase.1, imaginary + sample * phase.0)
                });
            real * real + imaginary * imaginary
        };
        for frame in 0..frames {
            let at = |offset: f64| ((frame as f64 + offset) * hop).round() as usize;
            let span = match cqt.mode {
                CqtMode::Point => at(0.0)..at(0.0) + 1,
                CqtMode::Energy => at(-0.5)..if frame + 1 == frames { samples.len() } else { at(0.5) },
            };
            let centres = span.step_by(3);
            out[(band, frame)] = (centres.clone().map(power).sum::<f64>() / centres.len() as f64).sqrt();
        }
    }
    out
}

#[test]
fn cqt_agrees_with_the_direct_sum_on_every_instruction_set() {
    let samples = noise::<f64>(6000);
    let single: Vec<f32> = samples.iter().map(|&sample| sample as f32).collect();
    let modes = [(CqtMode::Point, 0.015), (CqtMode::Energy, 0.025)];
    for (offset_hz, (mode, tolerance)) in [0.0, 20.0].into_iter().flat_map(|hz| modes.map(|mode| (hz, mode)))
    {
        let cqt = Cqt::default().fmin_hz(110.0).fmax_hz(3900.0).hop_seconds(0.03007).mode(mode);
        let cqt = cqt.bandwidth_offset_hz(offset_hz);
        let expected = direct_sum(&cqt, 8000.0, &samples);
        for_each_instruction_set(|| {
            let double = cqt.plan(8000).unwrap().transform(&samples).unwrap();
            let error = (&double - &expected).norm() / expected.norm();
            assert!(error < tolerance, "{cqt:?} is {error} off");
            let single = cqt.plan(8000).unwrap().transform(&single).unwrap();
            assert!((single.cast::<f64>() - double).amax() < 1e-5);
        });
    }
}

#[test]
fn a_unit_cosine_reads_one_half_in_every_octave_and_at_every_rate() {
    for rate_hz in [8000, 11025, 44100, 48000, 192_000] {
        for mode in MODES {
            let plan = Cqt::default().fmin_hz(55.0).hop_seconds(0.05).mode(mode).plan(rate_hz).unwrap();
            let bands = plan.axes().frequencies_hz.clone().unwrap();
            for (band, &hz) in bands.iter().enumerate().step_by(7) {
                let column = plan.transform(&tone(hz, rate_hz, 0.8)).unwrap().column(8).into_owned();
                if hz < 0.47 * f64::from(rate_hz) {
                    assert!((column[band] - 0.5).abs() < 0.003, "{hz} Hz at {rate_hz} Hz: {}", column[band]);
                    assert_eq!(column.imax(), band);
                } else if hz >= 0.5 * f64::from(rate_hz) {
                    assert_eq!(column[band], 0.0);
                }
            }
        }
    }
}

#[test]
fn mel_reads_a_tone_alike_at_every_rate() {
    let mel = Mel::default().bands(30).fmax_hz(20_000.0);
    let hz = mel.axes().unwrap().frequencies_hz.unwrap()[15];
    for rate_hz in [8000, 22050, 192_000] {
        let level = mel.plan(rate_hz).unwrap().transform(&tone(hz, rate_hz, 0.2)).unwrap()[(15, 5)];
        assert!((level - 0.49).abs() < 0.005, "{level} at {rate_hz} Hz");
    }
}

#[test]
fn default_mel_bands_fit_the_sample_rate() {
    for (rate_hz, top_hz) in [(8000, 4000.0), (16_000, 8000.0), (96_000, 20_000.0)] {
        let plan = Mel::default().plan(rate_hz).unwrap();
        assert!(plan.transform(&noise::<f32>(4000)).unwrap().min() > 0.0);
        assert_eq!(plan.axes(), &Mel::default().fmax_hz(top_hz).axes().unwrap());
    }
}

#[test]
fn every_frame_comes_within_the_latency_and_not_long_before() {
    let cqt = Cqt::default().fmin_hz(55.0);
    let cqts = [cqt.clone(), cqt.clone().mode(CqtMode::Energy), cqt.bandwidth_offset_hz(20.0)];
    for plan in cqts.map(|cqt| cqt.plan::<f32>(8000)).into_iter().chain([Mel::default().plan(8000)]) {
        let (mut stream, mut delays) = (plan.unwrap().stream().unwrap(), Vec::new());
        for taken in 1..=8000 {
            stream.process(&[0.0], |_| delays.push(taken - 160 * delays.len())).unwrap();
        }
        let (longest, latency) = (*delays.iter().max().unwrap(), stream.latency());
        assert!(longest <= latency && 100 * longest > 97 * latency, "{longest} against {latency}");
    }
}

#[test]
fn variable_q_cuts_the_latency_from_a_second_to_a_tenth() {
    let seconds = |cqt: Cqt| cqt.plan::<f32>(44_100).unwrap().stream().unwrap().latency() as f64 / 44_100.0;
    assert!(seconds(Cqt::default()) > 0.9 && seconds(Cqt::default().bandwidth_offset_hz(20.0)) < 0.1);
}

#[test]
fn a_stream_goes_on_in_its_clone_and_starts_afresh_when_flushed_or_reset() {
    let (plan, samples) = (Cqt::default().fmin_hz(110.0).plan(8000).unwrap(), noise::<f32>(9000));
    let (expected, mut stream) = (plan.transform(&samples).unwrap(), plan.stream().unwrap());
    stream.flush(|_| panic!("an empty signal has no frame"));
    stream.process(&samples, |_| {}).unwrap();
    stream.reset();
    for _ in 0..2 {
        let mut values = Vec::new();
        stream.process(&samples[..5000], |frame| values.extend_from_slice(frame)).unwrap();
        assert!(stream.process(&[0.0, f32::NAN], |_| {}).is_err());
        stream = stream.clone();
        stream.process(&samples[5000..], |frame| values.extend_from_slice(frame)).unwrap();
        stream.flush(|frame| values.extend_from_slice(frame));
        assert!(values == expected.as_slice());
    }
}

#[test]
fn mel_frames_are_the_same_on_every_instruction_set() {
    let (mel, samples) = (Mel::default().bands(20).fmax_hz(4000.0), noise::<f64>(160));
    let steady: Vec<_> = samples.iter().cycle().take(160 * 37).copied().collect();
    let expected = mel.plan(8000).unwrap().transform(&steady[..480]).unwrap().column(1).into_owned();
    for_each_instruction_set(|| {
        let then_silent: Vec<_> = steady.iter().map(|&sample| sample as f32).chain([0.0; 800]).collect();
        let got = mel.plan(8000).unwrap().transform(&then_silent).unwrap().map(f64::from);
        assert!((1..37).all(|frame| (got.column(frame) - &expected).amax() < 1e-5));
        assert!(got.columns(38, 4).amax() == 0.0);
    });
}

#[test]
fn energy_mode_sees_a_click_wherever_it_falls() {
    let plan = Cqt::default()
        .fmin_hz(2000.0)
        .fmax_hz(7000.0)
        .hop_seconds(0.06)
        .mode(CqtMode::Energy)
        .plan::<f32>(16000)
        .unwrap();
    let top_band = |at: usize| {
        let click: Vec<f32> = (0..4800).map(|n| f32::from(n == at)).collect();
        plan.transform(&click).unwrap().row(21).norm()
    };
    let reference = top_band(1920);
    assert!((1000..3000).step_by(37).all(|at| (top_band(at) / reference - 1.0).abs() < 0.08));
    assert!(top_band(4700) > 0.7 * reference, "the last frame reaches the end of the clip");
}

#[test]
fn a_stream_equals_the_batch_however_it_is_cut() {
    let samples = noise::<f32>(40_000);
    let mut plans = vec![Mel::default().hop_seconds(0.0123).plan(11025).unwrap()];
    for mode in MODES {
        for (fmin_hz, fmax_hz, hop) in [(20.0, 6000.0, 0.0123), (300.0, 700.0, 0.9), (6000.0, 7000.0, 0.02)] {
            let cqt = Cqt::default().fmin_hz(fmin_hz).fmax_hz(fmax_hz).hop_seconds(hop).mode(mode);
            plans.push(cqt.plan(11025).unwrap());
        }
    }
    for_each_instruction_set(|| {
        for (plan, longest) in plans.iter().flat_map(|plan| [(plan, 40), (plan, 20_000)]) {
            let (mut stream, mut random) = (plan.stream().unwrap(), Random::new(2, 0));
            let (mut rest, mut values) = (&samples[..], Vec::<f32>::new());
            while !rest.is_empty() {
                let piece = rest.split_off(..random.below(longest).min(rest.len())).unwrap();
                values.extend(stream.push(piece).unwrap().as_slice());
            }
            assert!(!values.is_empty(), "frames come before the end");
            values.extend(stream.finish().unwrap().as_slice());
            assert!(values == plan.transform(&samples).unwrap().as_slice());
        }
    });
}

#[test]
fn the_frame_count_depends_on_length_and_hop_alone() {
    let mut random = Random::new(3, 0);
    for _ in 0..150 {
        let rate_hz = [100, 8000, 44100][random.below(3)];
        let hop_seconds = 10f64.powf(-3.0 + 4.0 * random.uniform::<f64>());
        let cqt = Cqt::default()
            .fmin_hz(10f64.powf(-1.0 + 5.0 * random.uniform::<f64>()))
            .bands_per_octave(1 + random.below(24))
            .q_scale(0.25 + 3.0 * random.uniform::<f64>())
            .hop_seconds(hop_seconds)
            .mode(MODES[random.below(2)]);
        let samples = noise::<f32>(1 + random.below(300));
        let frames = (samples.len() as f64 / (hop_seconds * f64::from(rate_hz))).ceil() as usize;
        let spectrogram = cqt.plan(rate_hz).unwrap().transform(&samples).unwrap();
        assert_eq!(spectrogram.ncols(), frames);
        assert!(spectrogram.iter().all(|value| value.is_finite()));
    }
    let plan = Cqt::default().hop_seconds(2048.0 / 44100.0).plan::<f32>(44100).unwrap();
    assert_eq!(plan.transform(&[0.0; 6144]).unwrap(), DMatrix::zeros(115, 3));
}

#[test]
fn the_papers_grids_have_146_and_134_bands() {
    let bands =
        |fmax_hz| Cqt::default().fmin_hz(5.0).fmax_hz(fmax_hz).axes().unwrap().frequencies_hz.unwrap();
    assert_eq!([22050.0, 11025.0, 40.0].map(|fmax_hz| bands(fmax_hz).len()), [146, 134, 36]);
}

#[test]
fn the_result_scales_with_the_input_unless_it_is_rescaled() {
    let samples = noise::<f32>(3000);
    for (rescale, gain) in [(false, 1e-10), (false, 1e10), (true, 1e-10), (true, 1e30)] {
        let plan = Cqt::default().rescale(rescale).plan(8000).unwrap();
        let scaled: Vec<f32> = samples.iter().map(|sample| sample * gain).collect();
        let scaled = plan.transform(&scaled).unwrap() / if rescale { 1.0 } else { gain };
        assert!((scaled - plan.transform(&samples).unwrap()).amax() < 1e-5);
    }
}

#[test]
fn bad_settings_and_samples_are_refused_by_name() {
    let plan = Cqt::default().plan::<f32>(8000).unwrap();
    let refusals = [
        (Cqt::default().fmin_hz(500.0).fmax_hz(400.0).axes().err(), "500 Hz"),
        (Cqt::default().hop_seconds(f64::NAN).axes().err(), "hop-seconds"),
        (Cqt::default().bands_per_octave(0).axes().err(), "bands-per-octave"),
        (Cqt::default().plan::<f32>(0).err(), "0 Hz"),
        (Cqt::default().rescale(true).plan::<f32>(8000).unwrap().stream().err(), "rescale"),
        (Mel::default().window_seconds(Some(1e9)).plan::<f32>(8000).err(), "window-seconds"),
        (Mel::default().fmax_hz(1e-9).plan::<f32>(8000).err(), "bands"),
        (Mel::default().axes().err(), "fmax"),
        (Cqt::default().bandwidth_offset_hz(-1.0).axes().err(), "bandwidth-offset"),
        (
            Cqt::default()
                .fmin_hz(0.1)
                .q_scale(8.0)
                .bands_per_octave(120)
                .hop_seconds(1e-4)
                .plan::<f32>(8000)
                .unwrap()
                .stream()
                .err(),
            "over the limit",
        ),
        (plan.transform(&[]).err(), "no samples"),
        (plan.transform(&[0.0, f32::NAN]).err(), "sample 1 is NaN"),
        (plan.transform(&[1e30]).err(), "sample 0"),
    ];
    for (error, name) in refusals {
        assert!(error.is_some_and(|error| error.to_string().contains(name)), "{name}");
    }
}
