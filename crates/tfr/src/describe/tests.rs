use super::*;
use crate::shape::Compress;
use sonodict_core::{Axes, Clips, DMatrix, Featurizer, Piece, Pool, Pooling, Registry, Stage, conformance};

fn band(values: impl IntoIterator<Item = f64>) -> Clips<f64> {
    let values: Vec<f64> = values.into_iter().collect();
    Clips::single(DMatrix::from_vec(1, values.len(), values), Axes::new(0.1).with_frequencies_hz(vec![440.0]))
        .unwrap()
}

#[test]
fn coarsening_keeps_the_mean_power_of_each_cell_and_scales_the_axes() {
    let fine = DMatrix::from_fn(5, 7, |band, frame| (1 + band + 3 * frame) as f64);
    let axes = Axes::new(0.25).with_frequencies_hz(vec![100.0, 200.0, 300.0, 400.0, 500.0]);
    let clip = Clips::single(fine.clone(), axes).unwrap();
    let coarse = Coarsen::default().merge_frames(3).merge_bands(2).transform(&clip).unwrap();
    let expected = DMatrix::from_fn(3, 3, |row, column| {
        let cell = fine.view((2 * row, 3 * column), ([2, 2, 1][row], [3, 3, 1][column]));
        cell.map(|value| value * value).mean().sqrt()
    });
    assert!((coarse.matrix() - expected).amax() < 1e-12);
    assert_eq!(coarse.axes(), &Axes::new(0.75).with_frequencies_hz(vec![150.0, 350.0, 500.0]));
    assert_eq!(Coarsen::default().merge_frames(1).transform(&clip).unwrap(), clip);
}

#[test]
fn levelling_by_the_peak_ignores_added_silence() {
    let level = Level::default().level_by_peak(true);
    let padded = level.transform(&band([0.0; 20].into_iter().chain([1.0, -4.0]))).unwrap();
    assert_eq!(padded.as_slice()[20..], [0.25, -1.0]);
}

#[test]
fn descriptors_of_a_whole_clip_agree_with_pooling() {
    let data = conformance::sample::<f64>(5, 4, 2);
    let pool = Pool::default().pooling(vec![Pooling::Mean, Pooling::Deviation, Pooling::Flux]);
    let described = Describe::default().transform(data.clips()).unwrap();
    assert!((described.matrix() - pool.features(data.clips()).unwrap()).amax() < 1e-12);
}

#[test]
fn each_slice_is_described_alone_and_keeps_its_frequencies() {
    let described =
        Describe::default().slice_seconds(Some(0.2)).transform(&band([1.0, 1.0, 2.0, 6.0])).unwrap();
    assert_eq!(described.as_slice(), [1.0, 0.0, 0.0, 4.0, 2.0, 4.0]);
    assert_eq!(described.axes(), &Axes::new(0.2).with_frequencies_hz(vec![440.0; 3]));
}

#[test]
fn the_modulation_spectrum_peaks_at_the_rate_of_a_pulse() {
    let modulation = Describe::default().descriptors(vec![Descriptor::Modulation]);
    for octave in 0..5 {
        let pulse = band((0..256).map(|frame| f64::from((frame >> octave) % 2)));
        assert_eq!(modulation.transform(&pulse).unwrap().matrix().column(0).imax(), octave);
    }
}

#[test]
fn patches_hold_consecutive_frames_and_step_by_their_stride() {
    let patches = Patches::default().patch_frames(3).transform(&band([1.0, 2.0, 3.0, 4.0])).unwrap();
    assert_eq!((patches.as_slice(), patches.axes().hop_seconds), (&[1.0, 2.0, 3.0, 3.0, 4.0, 4.0][..], 0.2));
}

#[test]
fn a_time_scale_spreads_a_click_over_its_length() {
    let spread = TimeScales::default().scales_seconds(vec![0.3]).transform(&band([0.0, 0.0, 3.0, 0.0, 0.0]));
    assert_eq!(spread.unwrap().as_slice(), [0.0, 1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn level_removes_any_gain() {
    for gain in [1e-10, 1.0, 1e10] {
        let levelled = Level::default().transform(&band([gain, 7.0 * gain])).unwrap();
        assert!((levelled.matrix() - band([0.2, 1.4]).matrix()).amax() < 1e-12);
    }
}

#[test]
fn padding_is_dropped_at_any_gain() {
    for gain in [1e-10, 1e10] {
        let padded = band([0.0, 1.0, 1e-4, 1e-2, 0.0].map(|value| gain * value));
        assert_eq!(DropSilence::default().transform(&padded).unwrap(), band([gain, gain * 1e-2]));
    }
}

#[test]
fn segments_mirror_when_the_clip_is_reversed() {
    let rise = Segments::default().features(&band((0..20).map(f64::from))).unwrap();
    let fall = Segments::default().features(&band((0..20).rev().map(f64::from))).unwrap();
    assert!(rise[0] < rise[1] && rise[1] < rise[2]);
    assert!((0..3).all(|segment| (rise[segment] - fall[2 - segment]).abs() < 1e-12));
}

#[test]
fn one_segment_is_the_mean() {
    let features =
        Segments::default().segments(1).pooling(vec![Pooling::Max]).features(&band([1.0, 1.0, 1.0, 5.0]));
    assert_eq!(features.unwrap().as_slice(), [2.0, 5.0]);
}

#[test]
fn weighing_sets_the_summed_variance() {
    let standardised = DMatrix::from_fn(7, 2, |_, column| [-1.0f64, 1.0][column]);
    let weighed = Weigh::default().total_variance(3.0).transform_matrix(standardised.as_view()).unwrap();
    assert!((weighed.column_variance().sum() - 3.0).abs() < 1e-12);
}

#[test]
fn unusable_settings_are_refused() {
    let pieces = [
        Piece::stage(Describe::default().descriptors(Vec::new())),
        Piece::stage(Describe::default().slice_seconds(Some(f64::NAN))),
        Piece::stage(Patches::default().stride_frames(0)),
        Piece::stage(TimeScales::default().scales_seconds(vec![-1.0])),
        Piece::stage(Coarsen::default().merge_frames(0)),
        Piece::stage(Level::default().level_share(2.0)),
        Piece::stage(DropSilence::default().silence_db(-3.0)),
        Piece::stage(Weigh::default().total_variance(-1.0)),
        Piece::featurizer(Segments::default().segments(0)),
    ];
    assert!(pieces.iter().all(|piece| piece.transform(&band([1.0, 2.0])).is_err()));
}

#[test]
fn every_step_conforms() {
    let mut registry = Registry::<f32>::empty();
    registry.stage::<Describe>().stage::<Patches>().stage::<TimeScales>().stage::<Level>();
    registry.stage::<DropSilence>().stage::<Weigh>().stage::<Coarsen>().featurizer::<Segments>();
    let all = vec![Descriptor::Mean, Descriptor::Deviation, Descriptor::Flux, Descriptor::Modulation];
    for piece in [
        Piece::stage(Describe::default().descriptors(all).slice_seconds(Some(0.5))),
        Piece::stage(Patches::default()),
        Piece::stage(TimeScales::default()),
        Piece::stage(Coarsen::default().merge_bands(4)),
        Piece::stage(Level::default()),
        Piece::stage(DropSilence::default()),
        Piece::stage(Weigh::default()),
        Piece::featurizer(Segments::default().pooling(vec![Pooling::Max])),
    ] {
        conformance::check(&piece, conformance::sample(6, 5, 2).clips(), &registry).unwrap();
    }
}

#[test]
fn a_column_changes_no_output_beyond_the_receptive_field() {
    let level = Level::default().level_by_peak(true);
    let stages: [&dyn Stage<f64>; 4] =
        [&Coarsen::default().merge_frames(3), &level, &Weigh::default(), &Compress::default()];
    for stage in stages {
        // The first column is the peak in both.
        let [before, after] =
            [2.0, 5.0].map(|value| stage.transform(&band([9.0, 1.0, 1.0, 1.0, value, 1.0, 1.0])).unwrap());
        let changed =
            (0..before.columns()).filter(|&column| before.as_slice()[column] != after.as_slice()[column]);
        assert_eq!(Vec::from_iter(changed), [4 / stage.receptive_field().unwrap()]);
    }
}

#[test]
fn evidence_goes_back_to_the_frames_that_were_kept_described_or_in_a_segment() {
    let clip = band([0.0, 1.0, 3.0, 0.0, 2.0, 2.0]);
    let located = |stage: &dyn Stage<f64>, evidence: &[f64]| {
        let output = stage.transform(&clip).unwrap();
        let evidence = DMatrix::from_column_slice(output.rows(), output.columns(), evidence);
        Vec::from(stage.locate(&clip, &output, &evidence).unwrap().data)
    };
    assert_eq!(located(&DropSilence::default(), &[1.0, 2.0, 3.0, 4.0]), [0.0, 1.0, 2.0, 0.0, 3.0, 4.0]);
    let halves = Describe::default().slice_seconds(Some(3.0 * clip.axes().hop_seconds));
    assert_eq!(located(&halves, &[4.0, 0.0, 1.0, 0.0, -2.0, 0.0]), [0.0, 1.0, 4.0, 0.0, -1.0, -1.0]);
    let first = Segments::default().segments(2).locate_features(&clip, &[0.0; 2], &[1.0, 0.0]).unwrap();
    assert!((first.sum() - 1.0).abs() < 1e-12 && first[2] > first[1] && first[4] + first[5] == 0.0);
}
