use super::*;
use sonodict_core::Random;
use sonodict_kernels::for_each_instruction_set;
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
            Complex::new(angle.cos(), -angle.sin()) * (weight * f64::from(*sample) / 32.0)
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
    assert!(Stft::default().window_seconds(f64::NAN).plan(8000).is_err() && Stft::default().plan(0).is_err());
    assert!(SoftMasks::new([], 1.0).is_err() && SoftMasks::new([ones(2, 2), ones(2, 3)], 1.0).is_err());
}
