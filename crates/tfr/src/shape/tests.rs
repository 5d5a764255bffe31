use super::*;
use approx::assert_relative_eq;
use sonodict_core::kernels::for_each_instruction_set;
use sonodict_core::{Axes, Clips, DMatrix, Piece, Real, Registry, Stage, conformance};

const CURVES: [Compression; 5] =
    [Compression::None, Compression::Root, Compression::Log, Compression::LogAboveFloor, Compression::Pcen];

fn row(values: &[f64], hop_seconds: f64) -> Clips<f64> {
    Clips::single(DMatrix::from_row_slice(1, values.len(), values), Axes::new(hop_seconds)).unwrap()
}

fn conform<T: Real>() {
    let mut registry = Registry::<T>::empty();
    registry.stage::<Compress>();
    registry.stage::<Slice>();
    registry.stage::<Resize>();
    let mut pieces = CURVES.map(|curve| Piece::stage(Compress::default().compression(curve))).to_vec();
    pieces.push(Piece::stage(Slice::default().slice_seconds(0.3)));
    pieces.push(Piece::stage(Resize::default().resize_bands(Some(7))));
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
