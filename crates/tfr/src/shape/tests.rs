use super::*;
use approx::assert_relative_eq;
use sonodict_core::{
    Axes, Clips, DMatrix, Featurizer, Piece, Real, Registry, Stage, conformance, serde_json,
};
use sonodict_kernels::for_each_instruction_set;

const CURVES: [Compression; 5] =
    [Compression::None, Compression::Root, Compression::Log, Compression::LogAboveFloor, Compression::Pcen];

fn row(values: &[f64], hop_seconds: f64) -> Clips<f64> {
    Clips::single(DMatrix::from_row_slice(1, values.len(), values), Axes::new(hop_seconds)).unwrap()
}

fn conform<T: Real>() {
    let mut registry = Registry::<T>::empty();
    registry.stage::<Compress>();
    registry.stage::<Slice>();
    registry.stage::<Resize>().stage::<Mfcc>().featurizer::<HogSpd>();
    let mut pieces = CURVES.map(|curve| Piece::stage(Compress::default().compression(curve))).to_vec();
    pieces.push(Piece::stage(Slice::default().slice_seconds(0.3)));
    pieces.push(Piece::stage(Resize::default().resize_bands(Some(7))));
    pieces.push(Piece::stage(Mfcc::default()));
    pieces.push(Piece::featurizer(HogSpd::default().image_bands(18).image_frames(21)));
    for piece in pieces {
        conformance::check(&piece, conformance::sample(24, 5, 2).clips(), &registry).unwrap();
    }
}

#[test]
fn every_step_conforms_in_both_precisions() {
    conform::<f32>();
    conform::<f64>();
}

#[test]
fn each_curve_follows_its_formula_on_every_instruction_set() {
    let input = conformance::sample::<f32>(19, 1, 2).clips().clone();
    let x = input.matrix().into_owned().cast::<f64>();
    let floor = x.max() * 1e-2;
    let (mut mean, mut pcen) = (x.columns(0, 7).column_mean(), x.clone());
    for mut column in pcen.column_iter_mut() {
        mean += (&column - &mean) * (1.0 - (-0.06f64 / 0.4).exp());
        column.zip_apply(&mean, |x, mean| {
            *x = (*x / (floor + mean).powf(0.98) + 2.0).powf(0.3) - 2f64.powf(0.3)
        });
    }
    let formulas = [
        x.clone(),
        x.map(|x| x.powf(0.3)),
        x.map(|x| (x + floor).ln()),
        x.map(|x| (x / floor).ln_1p()),
        pcen,
    ];
    for_each_instruction_set(|| {
        for (curve, expected) in CURVES.into_iter().zip(&formulas) {
            let compress = Compress::default().compression(curve).exponent(0.3).floor_db(40.0);
            let found = compress.transform(&input).unwrap().into_matrix().cast::<f64>();
            assert_relative_eq!(found, expected, epsilon = 1e-5);
        }
    });
}

#[test]
fn the_floor_follows_the_level_of_the_clip() {
    let compress = Compress::default().compression(Compression::LogAboveFloor);
    let at = |gain: f64| compress.transform(&row(&[0.0, 1e-4 * gain, gain], 1.0)).unwrap().into_matrix();
    assert_relative_eq!(at(1e-10), at(1e10), epsilon = 1e-9);
}

#[test]
fn decibels_are_refused() {
    let error = Compress::default().transform(&row(&[-60.0], 1.0)).unwrap_err().to_string();
    assert!(error.contains("-60") && error.contains("decibels"));
}

#[test]
fn slices_cover_every_frame() {
    let slices = |values: &[f64], seconds| {
        Slice::default().slice_seconds(seconds).transform(&row(values, 1.0)).unwrap()
    };
    assert_eq!(slices(&[1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 8.0], 3.0), row(&[1.0, 2.0], 3.0));
    assert_eq!(slices(&[1.0, 3.0], 60.0), row(&[2.0], 60.0));
    assert_eq!(slices(&[1.0, 3.0], 0.01), row(&[1.0, 3.0], 1.0));
}

#[test]
fn resizing_interpolates_and_skips_nothing() {
    let resized = |values: &[f64], frames| {
        Resize::default().resize_frames(frames).transform(&row(values, 1.0)).unwrap()
    };
    assert_eq!(resized(&[0.0, 4.0], 4).as_slice(), [0.0, 1.0, 3.0, 4.0]);
    assert_eq!(resized(&[5.0, 1.0, 2.0], 3).as_slice(), [5.0, 1.0, 2.0]);
    for click in 0..50 {
        let values: Vec<f64> = (0..50).map(|frame| f64::from(frame == click)).collect();
        assert!(resized(&values, 4).matrix().sum() > 0.04);
    }
}

#[test]
fn resized_bands_keep_their_frequencies() {
    let hz = vec![100.0, 200.0, 300.0, 400.0, 500.0];
    let clip = DMatrix::from_fn(5, 9, |band, _| hz[band]);
    let clips = Clips::single(clip, Axes::default().with_frequencies_hz(hz)).unwrap();
    let resized = Resize::default().resize_bands(Some(3)).transform(&clips).unwrap();
    assert_relative_eq!(
        resized.axes().frequencies_hz.as_ref().unwrap()[..],
        resized.as_slice()[..3],
        epsilon = 1e-9
    );
}

#[test]
fn mel_and_mfcc_agree_with_librosa_within_a_hundredth_of_a_decibel() {
    let fixture: serde_json::Value =
        serde_json::from_str(include_str!("../../tests/fixtures/mfcc.json")).unwrap();
    let array = |name: &str| serde_json::from_value::<Vec<f32>>(fixture[name].clone()).unwrap();
    let mel = crate::Mel::default().bands(16).fmax_hz(4000.0).hop_seconds(0.008).window_seconds(Some(0.016));
    let bands = mel.plan(8000).unwrap().transform(&array("samples")).unwrap();
    assert_relative_eq!(bands.as_slice(), &array("mel")[..], max_relative = 1e-3);
    let cepstra = Mfcc::default().coefficients(8).transform_matrix(bands.as_view()).unwrap();
    assert_relative_eq!(cepstra.as_slice(), &array("mfcc")[..], epsilon = 0.01);
}

#[test]
fn more_coefficients_than_bands_are_refused() {
    let error = Mfcc::default().transform(&row(&[1.0], 1.0)).unwrap_err().to_string();
    assert!(error.contains("20 coefficients") && error.contains("at most 1"));
}

fn image_features(image: DMatrix<f64>) -> (Vec<f64>, Vec<f64>) {
    let settings = HogSpd::default().image_bands(16).image_frames(16).directions(8).levels(5);
    let features = settings.features(&Clips::single(image, Axes::default()).unwrap()).unwrap();
    let (gradients, levels) = features.as_slice().split_at(4 * 8);
    (gradients.to_vec(), levels.to_vec())
}

#[test]
fn hog_finds_the_direction_in_which_the_level_rises() {
    for (in_time, in_pitch, direction) in [(0.2, 0.0, 0), (0.2, 0.2, 1), (0.0, 0.2, 2), (-0.2, 0.0, 4)] {
        let ramp =
            DMatrix::from_fn(16, 16, |band, frame| f64::exp(in_time * frame as f64 + in_pitch * band as f64));
        assert_eq!(DMatrix::from_vec(8, 4, image_features(ramp).0).column(1).imax(), direction);
    }
}

#[test]
fn spd_counts_the_time_at_each_level_whatever_the_gain() {
    for gain in [1e-10, 1e10] {
        let steps = DMatrix::from_fn(16, 4, |_, frame| gain * [1.0, 0.01, 0.01, 0.0][frame]);
        assert_relative_eq!(image_features(steps).1[..5], [0.25, 0.0, 0.5, 0.0, 0.25], epsilon = 1e-9);
    }
}
