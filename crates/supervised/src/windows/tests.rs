use super::ridge::FoldedRidge;
use super::*;
use sonodict_core::{Axes, Classifier, Context, DMatrix, Random};

/// Noise, with 3 added to the features `raised`. If there are any, one of its frames is loud.
fn window(width: usize, raised: &[usize], random: &mut Random) -> Window {
    let features =
        Vec::from_iter((0..width).map(|at| random.normal::<f32>() + 3.0 * f32::from(raised.contains(&at))));
    let loudness = |at: usize| if at / 24 == 5 && !raised.is_empty() { 30.0 } else { 1.0 };
    let magnitudes =
        Vec::from_iter((0..24 * 12).map(|at| loudness(at) * (1.0 + 0.2 * random.uniform::<f32>())));
    Window::new(&features, &magnitudes, 24, 12)
}

fn plain_ridge(
    vectors: &DMatrix<f32>,
    weights: &[f32],
    targets: &[f32],
    kept: impl Fn(usize) -> bool,
) -> DMatrix<f64> {
    let (vectors, rows) = (vectors.clone().cast::<f64>(), vectors.nrows());
    let (mut normal, mut side) = (0.5 * DMatrix::<f64>::identity(rows, rows), DMatrix::zeros(rows, 1));
    for at in (0..targets.len()).filter(|&at| kept(at)) {
        normal += f64::from(weights[at]) * vectors.column(at) * vectors.column(at).transpose();
        side += f64::from(weights[at] * targets[at]) * vectors.column(at);
    }
    normal.cholesky().unwrap().solve(&side)
}

#[test]
fn a_window_keeps_its_features_within_a_step_and_comes_back_from_its_bytes() {
    let features = [-3.0, 0.5, 7.0, 2.25];
    let (kept, mut bytes) = (Window::new(&features, &[1.0; 48], 4, 12), Vec::new());
    assert!(kept.features().zip(features).all(|(kept, given)| (kept - given).abs() <= 10.0 / 509.0));
    (0..2).for_each(|_| kept.write(&mut bytes));
    assert_eq!(Window::read_all(&bytes, 4), [kept.clone(), kept]);
}

#[test]
fn a_sound_stands_out_in_its_cell_and_a_dropout_does_not() {
    let loud = window(4, &[0], &mut Random::new(0, 0));
    assert!((loud.contrast_db() - 30.0).abs() < 2.0 && loud.locate(&[1.0; 24], 1) == 5);
    let dropout = Window::new(&[0.0], &[vec![1.0; 7], vec![0.0; 5]].concat(), 1, 12);
    assert!(
        dropout.contrast_db() == 0.0
            && !dropout.is_silent()
            && Window::new(&[0.0], &[0.0], 1, 12).is_silent()
    );
}

#[test]
fn the_folded_ridge_equals_plain_fits_with_more_windows_than_features_and_with_fewer() {
    for (width, count) in [(12, 90), (60, 30)] {
        let mut random = Random::new(0, 0);
        let windows = Vec::from_iter((0..count).map(|_| window(width, &[], &mut random)));
        let (windows, folds) = (Vec::from_iter(&windows), Vec::from_iter((0..count).map(|at| at % 4)));
        let [weights, targets] =
            [0.2, 0.0].map(|least| Vec::from_iter((0..count).map(|_| least + random.uniform::<f32>())));
        let direction = Direction::fit(&windows).unwrap();
        let ridge =
            FoldedRidge::new(&windows, &direction, &weights, &folds, 0.5, &Context::default()).unwrap();
        let (fitted, held_out) = ridge.solve(&DMatrix::from_row_slice(1, count, &targets));
        let vectors = direction.of(&windows);
        assert!((fitted.cast::<f64>() - plain_ridge(&vectors, &weights, &targets, |_| true)).amax() < 5e-3);
        for at in 0..count {
            let plain = plain_ridge(&vectors, &weights, &targets, |other| folds[other] != folds[at]);
            assert!(
                (vectors.column(at).into_owned().cast::<f64>().dot(&plain) - f64::from(held_out[at])).abs()
                    < 5e-3
            );
        }
    }
}

#[test]
fn examples_against_a_background_equal_a_plain_fit_and_score_as_if_their_group_were_left_out() {
    for (width, count) in [(12, 90), (60, 20)] {
        let mut random = Random::new(1, 0);
        let windows = Vec::from_iter((0..count + 9).map(|_| window(width, &[], &mut random)));
        let all = Vec::from_iter(&windows);
        let background = Background::fit(&all[..count], &[], 0.5, &Context::default()).unwrap();
        let example = |at: usize| Example {
            window: windows[count + at].clone(),
            is_right: at < 7,
            weight: 3.0,
            group: at / 2,
        };
        let (fitted, held_out) = background.fit_class(&Vec::from_iter((0..9).map(example))).unwrap();
        let (weights, targets) = (
            [vec![1.0; count], vec![3.0; 9]].concat(),
            [vec![0.0; count], vec![1.0; 7], vec![0.0; 2]].concat(),
        );
        let vectors = background.direction().of(&all);
        let plain = plain_ridge(&vectors, &weights, &targets, |_| true);
        assert!(fitted.iter().zip(&plain).all(|(&own, plain)| (f64::from(own) - plain).abs() < 1e-3));
        for (at, &score) in held_out.iter().enumerate() {
            let plain = plain_ridge(&vectors, &weights, &targets, |other| {
                other < count || (other - count) / 2 != at / 2
            });
            assert!(
                (vectors.column(count + at).into_owned().cast::<f64>().dot(&plain) - f64::from(score)).abs()
                    < 1e-3
            );
        }
    }
}

#[test]
fn a_logistic_fit_finds_the_coefficients_of_its_data_and_without_data_those_of_its_prior() {
    let mut random = Random::new(2, 0);
    let draw = |_| {
        let input = random.normal::<f32>();
        Observation {
            inputs: [1.0, input],
            is_right: random.uniform::<f32>() < sigmoid(2.0 * input - 1.0),
            weight: 1.0,
        }
    };
    let [intercept, slope] = fit_logistic(&Vec::from_iter((0..8000).map(draw)), [5.0, -5.0], [10.0; 2]).0;
    assert!((intercept + 1.0).abs() < 0.12 && (slope - 2.0).abs() < 0.15, "{intercept} {slope}");
    assert_eq!(fit_logistic(&[], [5.0, -5.0], [10.0; 2]).0, [5.0, -5.0]);
}

/// Eight long recordings, each with three windows of its class and three of a sound that all share.
fn rare_sounds() -> HeadFit {
    let mut random = Random::new(3, 0);
    let stretch = |recording: usize| {
        let raised = |at: usize| match at % 100 {
            7 => Vec::from_iter(4 * (recording % 2)..4 * (recording % 2) + 4),
            50 => Vec::from_iter(10..14),
            _ => Vec::new(),
        };
        let windows = (0..300).map(|at| window(30, &raised(at), &mut random)).collect();
        Stretch {
            windows,
            recording,
            group: recording,
            somewhere: vec![recording % 2],
            is_long: true,
            ..Stretch::default()
        }
    };
    HeadFit::new(&Vec::from_iter((0..8).map(stretch)), 2, 1.0, &Context::default()).unwrap()
}

#[test]
fn a_label_for_a_long_recording_goes_to_the_rare_sound_that_only_its_class_has() {
    let fit = rare_sounds();
    let mean = |place: usize| {
        (0..2400).filter(|at| at % 100 == place).map(|at| fit.targets[(at / 300 % 2, at)]).sum::<f32>() / 24.0
    };
    assert!(mean(7) > 0.7 && mean(50) < 0.2 && mean(20) < 0.1, "{:?}", [7, 50, 20].map(mean));
}

#[test]
fn the_gradient_of_a_class_matches_finite_differences() {
    let (classifier, mut random) = (rare_sounds().head.classifier(1), Random::new(4, 0));
    let vector = DMatrix::from_fn(30, 1, |_, _| 0.2 * random.normal::<f32>());
    let log_odds = |vector: &DMatrix<f32>| {
        classifier.probabilities(vector.as_view()).map(|p| (p[0] / p[1]).ln()).unwrap()
    };
    let gradient = classifier.gradient(vector.as_view(), &[1.0, -1.0]).unwrap().unwrap();
    for row in 0..30 {
        let moved = |by: f32| DMatrix::from_fn(30, 1, |at, _| vector[at] + by * f32::from(at == row));
        assert!(((log_odds(&moved(0.01)) - log_odds(&moved(-0.01))) / 0.02 - gradient[row]).abs() < 0.02);
    }
}

#[test]
fn scenes_are_finite_and_change_their_background_for_any_number_of_bands() {
    for (bands, seed) in [1, 2, 13, 96].into_iter().flat_map(|bands| (0..20).map(move |seed| (bands, seed))) {
        let (synthesizer, mut random) =
            (Synthesizer::new(bands, &Axes::default(), None), Random::new(seed, 0));
        let background = synthesizer.background(300, &mut random);
        let mut scene = background.clone();
        synthesizer.add_scene(&mut scene, 40, &mut random);
        assert!(
            scene.iter().all(|power| power.is_finite() && *power >= 0.0)
                && (bands < 13 || scene != background)
        );
    }
}
