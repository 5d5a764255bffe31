use super::*;
use crate::fixtures::{for_each_instruction_set, warnings};
use sonodict_core::{
    Axes, Clips, Context, DMatrix, Dictionary, Fit, Piece, Random, Registry, Restore, Save, Stage,
    conformance,
};

fn small() -> PatchDictionary {
    PatchDictionary::default().atoms(6).patch_bands(5).patch_frames(3).regions(3).patches(600)
}

fn noise(bands: usize, frames: usize) -> Clips<f64> {
    let mut random = Random::new(3, 0);
    Clips::single(DMatrix::from_fn(bands, frames, |_, _| random.normal()), Axes::default()).unwrap()
}

#[test]
fn encoding_agrees_with_filtering_each_patch_alone() {
    let clip = noise(15, 301);
    for (atoms, signs, whole_spectrum) in [(70, 1, false), (70, 2, true), (20, 2, false), (9, 1, true)] {
        let settings = small().atoms(atoms).both_signs(signs == 2).whole_spectrum(whole_spectrum);
        let model = settings.fit(&clip, &Context::default()).unwrap().model;
        let rows = if whole_spectrum { 5 } else { 3 } * signs * atoms;
        let expected = DMatrix::from_fn(rows, 151, |row, column| {
            let (region, sign, atom) = (row / atoms / signs, [1.0, -1.0][row / atoms % signs], row % atoms);
            let response = |lowest: usize| {
                let patch = DMatrix::from_fn(5, 3, |band, frame| {
                    let frame = (2 * column + frame).clamp(1, 301) - 1;
                    clip.matrix()[(lowest + band, frame)] - model.band_means[lowest + band]
                });
                let patch = patch.add_scalar(-patch.mean()) / (patch.variance() + 0.1).sqrt();
                let filtered: f64 = patch.iter().zip(&model.filters.row(atom)).map(|(a, b)| a * b).sum();
                (sign * (filtered - model.thresholds[atom])).max(0.0)
            };
            let everywhere = (0..=10).step_by(2).map(response);
            match region {
                0..3 => (response(4 * region) + response(4 * region + 2)) / 2.0,
                3 => everywhere.sum::<f64>() / 6.0,
                _ => everywhere.fold(0.0, f64::max),
            }
        });
        for_each_instruction_set(|| {
            assert!((model.transform(&clip).unwrap().matrix() - &expected).amax() < 1e-10)
        });
    }
}

#[test]
fn filters_of_every_length_and_stride_respond_as_plain_sums_do() {
    let clip = noise(6, 75);
    for (frames, stride) in (1..=9).flat_map(|frames| [1, 2, 3, 10].map(|stride| (frames, stride))) {
        let settings =
            small().patch_bands(6).patch_frames(frames).stride_frames(stride).both_signs(true).patches(50);
        let model = settings.fit(&clip, &Context::default()).unwrap().model;
        let output = model.transform(&clip).unwrap().into_matrix();
        for column in 0..75usize.div_ceil(stride) {
            let patch = DMatrix::from_fn(6 * frames, 1, |at, _| {
                let frame = (column * stride + at / 6).saturating_sub((frames - 1) / 2).min(74);
                clip.matrix()[(at % 6, frame)] - model.band_means[at % 6]
            });
            let responses = &model.filters * &patch / (patch.variance() + 0.1).sqrt();
            for atom in 0..6 {
                let found = output[(atom, column)] - output[(6 + atom, column)];
                assert!(
                    (found - responses[atom] + model.thresholds[atom]).abs() < 1e-10,
                    "{frames} {stride}"
                );
            }
        }
    }
}

#[test]
fn located_evidence_agrees_with_sharing_out_each_activation_alone() {
    let clip = noise(15, 141);
    for (atoms, signs, whole_spectrum) in [(19, 2, true), (4, 1, false)] {
        let settings = small().atoms(atoms).both_signs(signs == 2).whole_spectrum(whole_spectrum);
        let model = settings.fit(&clip, &Context::default()).unwrap().model;
        let output = model.transform(&clip).unwrap();
        let (evidence, mut expected) = (noise(output.rows(), 71).into_matrix(), DMatrix::zeros(15, 141));
        for (at, amount) in evidence.iter().enumerate() {
            let (row, column) = (at % output.rows(), at / output.rows());
            let (region, sign, atom) = (row / atoms / signs, [1.0, -1.0][row / atoms % signs], row % atoms);
            let cell = |lowest: usize, at: usize| (lowest + at % 5, (2 * column + at / 5).clamp(1, 141) - 1);
            let patch = |lowest: usize| {
                let values = DMatrix::from_fn(1, 15, |_, at| {
                    clip.matrix()[cell(lowest, at)] - model.band_means[lowest + at % 5]
                });
                values.add_scalar(-values.mean())
            };
            let activation = |lowest: usize| {
                let filtered =
                    patch(lowest).dot(&model.filters.row(atom)) / (patch(lowest).variance() + 0.1).sqrt();
                (lowest, (sign * (filtered - model.thresholds[atom])).max(0.0))
            };
            let lowest = if region < 3 { 4 * region..=4 * region + 2 } else { 0..=10 };
            let mut active = Vec::from_iter(lowest.step_by(2).map(activation).filter(|own| own.1 > 0.0));
            if region == 4 {
                active.retain(|own| own.1 > 0.999 * output.as_slice()[at]);
                active.truncate(1);
            }
            for &(lowest, own) in &active {
                let (rises, total) =
                    (patch(lowest).map(|value| value.max(0.0)), active.iter().map(|own| own.1));
                let rate = amount * own / total.sum::<f64>() / rises.sum();
                rises.iter().enumerate().for_each(|(at, rise)| expected[cell(lowest, at)] += rate * rise);
            }
        }
        for_each_instruction_set(|| {
            assert!((model.locate(&clip, &output, &evidence).unwrap() - &expected).amax() < 1e-8)
        });
    }
}

#[test]
fn with_both_signs_one_atom_explains_a_pattern_and_its_negative() {
    let checks = DMatrix::from_fn(14, 200, |band, frame| [1.0, -1.0][(band + frame) % 2]);
    let clip = Clips::single(checks, Axes::default()).unwrap();
    let settings = small().atoms(1).patch_bands(4).stride_bands(1).whitening_floor(1e6);
    let error = |both_signs| {
        let trace = settings.clone().both_signs(both_signs).fit(&clip, &Context::default()).unwrap().trace;
        trace.objective[trace.objective.len() - 1]
    };
    assert!(error(true) < 0.1 * error(false));
}

#[test]
fn activations_ignore_the_level_of_a_log_spectrogram() {
    let clip = noise(15, 40);
    let model = small().fit(&clip, &Context::default()).unwrap().model;
    let louder = model.transform_matrix(clip.matrix().add_scalar(9.0).as_view()).unwrap();
    assert!((model.transform(&clip).unwrap().matrix() - louder).amax() < 1e-10);
}

#[test]
fn the_objective_never_rises() {
    let trace =
        small().iterations(12).tolerance(0.0).fit(&noise(15, 200), &Context::default()).unwrap().trace;
    assert!(trace.objective.len() == 12 && trace.objective[11] < trace.objective[0]);
    assert!(trace.objective.windows(2).all(|pair| pair[1] <= pair[0] + 1e-12));
}

#[test]
fn a_planted_pattern_becomes_an_atom() {
    let checks = |band: usize, frame: usize| if (band + frame).is_multiple_of(2) { 1.0 } else { -1.0 };
    let clip = noise(14, 200).matrix() * 0.1 + DMatrix::from_fn(14, 200, checks);
    let clip = Clips::single(clip, Axes::default()).unwrap();
    let model = small().patch_bands(4).stride_bands(1).fit(&clip, &Context::default()).unwrap().model;
    let planted = DMatrix::from_fn(1, 12, |_, at| checks(at % 4, at / 4)).normalize();
    assert!((planted * model.dictionary()).max() > 0.98);
}

#[test]
fn each_output_row_has_its_atom_in_its_own_region() {
    let model = small().fit(&noise(15, 40), &Context::default()).unwrap().model;
    let placed = model.atoms();
    assert_eq!(placed.shape(), (15 * 3, 18));
    // Atom 2 of the top region, whose patches start at bands 8 and 10, in its second frame.
    assert_eq!(placed.view((15 + 9, 12 + 2), (5, 1)), model.dictionary().view((5, 2), (5, 1)));
    assert!((placed.column(14).norm() - 1.0).abs() < 1e-12);
}

#[test]
fn rows_of_negatives_and_of_the_whole_spectrum_have_their_atoms() {
    let settings = small().both_signs(true).whole_spectrum(true);
    let placed = settings.fit(&noise(15, 40), &Context::default()).unwrap().model.atoms();
    assert_eq!(placed.ncols(), 5 * 12);
    assert_eq!(placed.columns(6, 6), -placed.columns(0, 6));
    assert_eq!(placed.columns(4 * 12, 12), placed.columns(12, 12));
}

#[test]
fn silence_and_tiny_clips_can_be_learned_from() {
    for (bands, frames) in [(1, 1), (3, 2), (30, 20)] {
        let silence = Clips::single(DMatrix::<f32>::zeros(bands, frames), Axes::default()).unwrap();
        let model = small().fit(&silence, &Context::default()).unwrap().model;
        assert_eq!(model.transform(&silence).unwrap().matrix().max(), 0.0);
    }
}

#[test]
fn far_more_patches_than_the_clips_hold_are_not_drawn() {
    let settings = small().patch_bands(2).patch_frames(1).iterations(1).patches(10_000_000);
    assert!(warnings(|ctx| settings.fit(&noise(3, 9), ctx)).contains("lowered to 131072"));
}

#[test]
fn a_state_with_other_settings_is_refused() {
    let state = small().fit(&noise(15, 40), &Context::default()).unwrap().model.save().unwrap();
    for settings in [small().atoms(7), small().stride_bands(0), small().patch_frames(4)] {
        assert!(PatchDictionaryModel::<f64>::restore(&state.clone().with("settings", &settings)).is_err());
    }
}

#[test]
fn the_patch_dictionary_conforms() {
    let mut registry = Registry::<f32>::empty();
    registry.stage::<PatchDictionaryModel>();
    conformance::check_learner(&small(), Piece::stage, &conformance::sample(12, 9, 3), &registry).unwrap();
}
