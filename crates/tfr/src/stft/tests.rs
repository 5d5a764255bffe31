use super::{SoftMasks, Stft, StftPlan};
use crate::window::Window;
use realfft::num_complex::Complex;
use sonodict_core::{Axes, DMatrix};
use sonodict_kernels::{Random, for_each_instruction_set};
use std::f64::consts::TAU;

/// 64 points, and a hop of 16.
fn plan() -> StftPlan {
    Stft::default().window_seconds(0.008).plan(8000).unwrap()
}

fn noise(length: usize) -> Vec<f32> {
    let mut random = Random::new(0, 0);
    (0..length).map(|_| random.normal()).collect()
}

fn largest_gap(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn the_transform_agrees_with_a_plain_fourier_sum() {
    let samples = noise(1200);
    let expected = |bin: usize, frame: usize| {
        let term = |point: usize| {
            let sample = (16 * frame + point).checked_sub(32).and_then(|at| samples.get(at)).unwrap_or(&0.0);
            let (weight, angle) =
                (0.5 - 0.5 * (TAU * point as f64 / 64.0).cos(), TAU * (bin * point) as f64 / 64.0);
            Complex::cis(-angle) * (weight * f64::from(*sample) / 32.0)
        };
        (0..64).map(term).sum::<Complex<f64>>()
    };
    for_each_instruction_set(|| {
        let (found, magnitudes) = (plan().transform(&samples).unwrap(), plan().magnitudes(&samples).unwrap());
        assert_eq!(found.shape(), (33, 76));
        for (at, (found, &magnitude)) in found.iter().zip(&magnitudes).enumerate() {
            let expected = expected(at % 33, at / 33);
            let wanted = [expected.re, expected.im, expected.re.hypot(expected.im)].map(|part| part as f32);
            assert!(largest_gap(&[found.re, found.im, magnitude], &wanted) < 1e-5, "{at}");
        }
    });
}

#[test]
fn the_inverse_gives_back_every_sample_of_a_clip_of_any_length() {
    for_each_instruction_set(|| {
        for samples in [1, 15, 16, 17, 1008, 1025, 3001].map(noise) {
            let again = plan().inverse(plan().transform(&samples).unwrap().as_view(), samples.len()).unwrap();
            assert!(largest_gap(&samples, &again) < 1e-5, "{}", samples.len());
        }
    });
}

#[test]
fn values_are_those_of_librosa() {
    let fixture: serde_json::Value =
        serde_json::from_str(include_str!("../../tests/fixtures/stft.json")).unwrap();
    let samples: Vec<f64> = serde_json::from_value(fixture["samples"].clone()).unwrap();
    for case in fixture["cases"].as_array().unwrap() {
        let stft: Stft = serde_json::from_value(case["settings"].clone()).unwrap();
        let expected: Vec<[f64; 2]> = serde_json::from_value(case["values"].clone()).unwrap();
        let found = stft.plan(8000).unwrap().transform(&samples).unwrap();
        assert_eq!(found.len(), expected.len() + found.nrows(), "one frame more, for {stft:?}");
        let is_near =
            |(found, [re, im]): (&Complex<f64>, [f64; 2])| (found - Complex::new(re, im)).norm() < 1e-7;
        assert!(found.iter().zip(expected).all(is_near), "{stft:?}");
    }
}

/// Any window and lengths, with a hop of up to `longest_hop` windows; and some samples.
fn random_case(longest_hop: f64, random: &mut Random) -> (StftPlan<f64>, Vec<f64>) {
    let length = 4 + random.below(90);
    let custom = Window::Custom((0..length).map(|_| 0.1 + random.uniform::<f64>()).collect());
    let windows =
        [Window::Hann, Window::SqrtHann, Window::Blackman, Window::Rectangular, Window::Kaiser(6.0), custom];
    let stft = Stft::default()
        .window(windows[random.below(6)].clone())
        .window_samples(length)
        .hop_samples(Some(1 + random.below((longest_hop * length as f64) as usize)))
        .fft_samples(Some(length + random.below(2) * random.below(40)))
        .normalize(random.below(2) == 0);
    (stft.plan(8000).unwrap(), (0..1 + random.below(400)).map(|_| random.normal()).collect())
}

fn random_blocks<'a>(mut samples: &'a mut [f64], random: &mut Random) -> Vec<&'a mut [f64]> {
    let longest = [3, 200][random.below(2)];
    let next = || {
        (!samples.is_empty()).then(|| samples.split_off_mut(..random.below(longest).min(samples.len())))?
    };
    std::iter::from_fn(next).collect()
}

#[test]
fn the_inverse_is_exact_for_any_window_hop_and_length() {
    let mut random = Random::new(2, 0);
    for _ in 0..300 {
        let (plan, samples) = random_case(0.7, &mut random);
        let again = plan.inverse(plan.transform(&samples).unwrap().as_view(), samples.len()).unwrap();
        assert_eq!(again.len(), samples.len());
        assert!(again.iter().zip(&samples).all(|(a, b)| (a - b).abs() < 1e-12), "{plan:?}");
    }
}

#[test]
fn a_stream_gives_the_spectra_of_the_whole_clip_at_its_latency() {
    let mut random = Random::new(3, 0);
    for _ in 0..300 {
        let (plan, mut samples) = random_case(2.0, &mut random);
        let (expected, mut stream) = (plan.transform(&samples).unwrap(), plan.stream());
        stream.process(&[1.0; 7], |_| {}).unwrap();
        stream.reset();
        let (mut values, mut taken) = (Vec::new(), 0);
        for block in random_blocks(&mut samples, &mut random) {
            stream.process(block, |spectrum| values.extend_from_slice(spectrum)).unwrap();
            taken += block.len();
            let due = taken.checked_sub(stream.latency()).map_or(0, |past| past / plan.hop_samples() + 1);
            assert_eq!(values.len(), due * plan.bins());
        }
        stream.flush(|spectrum| values.extend_from_slice(spectrum));
        stream.flush(|_| panic!("an empty signal has no frame"));
        assert!(values == expected.as_slice(), "{plan:?}");
    }
}

#[test]
fn a_filter_gives_the_masked_clip_after_its_latency() {
    let mut random = Random::new(4, 0);
    for _ in 0..200 {
        let (plan, mut samples) = random_case(0.7, &mut random);
        let mut filter = plan.filter().unwrap();
        let spoil = |spectrum: &mut [Complex<f64>]| {
            spectrum.fill(f64::NAN.into());
            Ok(())
        };
        assert!(filter.process(&mut [1.0; 300], spoil).is_err());
        samples.resize(samples.len() + filter.latency(), 0.0);
        let mask = plan.magnitudes(&samples).unwrap().map_with_location(|bin, _, _| f64::from(bin % 2 == 0));
        let expected = [vec![0.0; filter.latency()], plan.masked(&samples, mask.as_view()).unwrap()].concat();
        for block in random_blocks(&mut samples, &mut random) {
            let drop_odd_bins = |spectrum: &mut [Complex<f64>]| {
                spectrum.iter_mut().skip(1).step_by(2).for_each(|bin| *bin = Complex::ZERO);
                Ok(())
            };
            filter.process(block, drop_odd_bins).unwrap();
        }
        assert!(samples == expected[..samples.len()], "{plan:?}");
    }
}

#[test]
fn a_front_end_is_the_transform_at_its_own_rate_and_reads_alike_at_others() {
    let stft = Stft::default().window_samples(400).hop_samples(160).fft_samples(512).rate_hz(16_000);
    let chord = |rate_hz: u32| {
        let sample =
            |seconds: f64| [440.0, 1234.5, 3210.0].map(|hz| (TAU * hz * seconds).cos()).iter().sum::<f64>();
        Vec::from_iter((0..rate_hz / 10).map(|n| sample(f64::from(n) / f64::from(rate_hz))))
    };
    let (plan, own) = (stft.plan(16_000).unwrap(), stft.front_end::<f64>(16_000).unwrap());
    let expected = plan.magnitudes(&chord(16_000)).unwrap().view((1, 2), (256, 6)).into_owned();
    for (rate_hz, tolerance) in [(16_000, 1e-12), (48_000, 1e-4), (8000, 1e-4), (44_100, 5e-3)] {
        let front_end = stft.front_end(rate_hz).unwrap();
        let found = front_end.transform(&chord(rate_hz)).unwrap();
        assert_eq!((front_end.axes(), found.shape()), (own.axes(), (256, 10)));
        let error = (found.columns(2, 6) - &expected).amax();
        assert!(error < tolerance, "{error} at {rate_hz} Hz");
    }
    assert_eq!(stft.plan::<f32>(48_000).unwrap().window_samples(), 1200);
}

#[test]
fn the_parts_under_soft_masks_add_up_even_where_no_source_is_estimated() {
    let (samples, mut random) = (noise(2000), Random::new(1, 0));
    let mut estimate = |_| DMatrix::from_fn(33, 126, |bin, _| f32::from(bin > 4) * random.normal::<f32>());
    let estimates = [0, 1, 2].map(&mut estimate);
    for power in [0.7, 1.0, 2.0] {
        let (masks, mut sum) = (SoftMasks::new(estimates.clone(), power).unwrap(), vec![0.0; 2000]);
        for estimate in estimates.clone() {
            let part = plan().masked(&samples, masks.of(estimate).unwrap().as_view()).unwrap();
            assert!(largest_gap(&part, &samples) > 0.5);
            sum.iter_mut().zip(part).for_each(|(sum, sample)| *sum += sample);
        }
        assert!(largest_gap(&sum, &samples) < 1e-5);
    }
}

#[test]
fn a_mask_on_bands_keeps_its_own_times_and_frequencies() {
    let tone = |hz: f64, at: usize| (TAU * hz * at as f64 / 8000.0).sin() as f32;
    let mix = Vec::from_iter((0..8000).map(|at| tone(40.0, at) + tone(500.0, at) + tone(2500.0, at)));
    let axes = Axes::new(0.1).with_frequencies_hz(vec![400.0, 600.0, 1000.0, 3000.0]);
    let mask = DMatrix::from_fn(4, 10, |band, frame| f32::from(band < 2 && frame >= 5));
    let kept = Stft::default().plan(8000).unwrap().masked_in_bands(&mix, mask.as_view(), &axes).unwrap();
    assert!(largest_gap(&kept[..2800], &[0.0; 2800]) < 1e-3);
    assert!(largest_gap(&kept[4400..7600], &Vec::from_iter((4400..7600).map(|at| tone(500.0, at)))) < 0.01);
}

#[test]
fn bad_samples_shapes_and_settings_are_errors() {
    let (ones, samples) = (|rows, columns| DMatrix::from_element(rows, columns, 1.0), noise(16));
    assert!(plan().transform(&[]).is_err() && plan().magnitudes(&[0.0, f32::NAN]).is_err());
    assert!(plan().masked(&samples, ones(33, 3).as_view()).unwrap_err().to_string().contains("33 x 2"));
    assert!(plan().masked(&samples, (ones(33, 2) * f32::INFINITY).as_view()).is_err());
    assert!(plan().masked_in_bands(&samples, ones(3, 2).as_view(), &Axes::default()).is_err());
    assert!(Stft::default().plan::<f32>(0).is_err());
    let stft = || Stft::default().window_samples(64);
    for (stft, key) in [
        (stft().window_seconds(f64::NAN), "window-seconds"),
        (stft().window_samples(1), "window-samples"),
        (stft().hop_samples(0), "hop-samples"),
        (stft().fft_samples(63), "fft-samples"),
        (stft().rate_hz(0), "rate-hz"),
        (stft().window(Window::Kaiser(f64::NAN)), "window"),
        (stft().window(Window::Custom(Vec::new())), "window"),
        (stft().window(Window::Custom(vec![1.0; 3])), "3 weights"),
        (stft().hop_samples(64), "no inverse"),
    ] {
        let error = stft.plan::<f32>(8000).and_then(|plan| plan.filter()).unwrap_err();
        assert!(error.to_string().contains(key), "{error}");
    }
    assert!(plan().inverse_stream().unwrap().process(&[]).is_err());
    assert!(
        SoftMasks::new::<f32>([], 1.0).is_err() && SoftMasks::new([ones(2, 2), ones(2, 3)], 1.0).is_err()
    );
}
