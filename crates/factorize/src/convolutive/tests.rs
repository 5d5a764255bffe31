use super::sequences::Sequences;
use super::shift::{side_by_side, stacked};
use super::train::Training;
use super::*;
use crate::FixedAtoms;
use crate::fixtures::*;
use crate::layout::panel::Panel;
use crate::solvers::divergence::Divergence;
use crate::solvers::multiplicative::Updater;
use sonodict_core::{Budget, Clips, Context, DMatrix, Factorize, Featurizer, Pool, Stage, conformance};

const BETAS: [f64; 6] = [-1.0, 0.0, 0.5, 1.0, 2.0, 3.0];

/// The convolution by its definition, for atoms with their frames stacked.
fn convolve(atoms: &DMatrix<f64>, frames: usize, codes: &DMatrix<f64>) -> DMatrix<f64> {
    let rows = atoms.nrows() / frames;
    DMatrix::from_fn(rows, codes.ncols(), |row, column| {
        let delayed =
            |delay: usize| atoms.row(delay * rows + row).transpose().dot(&codes.column(column - delay));
        (0..frames.min(column + 1)).map(delayed).sum()
    })
}

/// The adjoint of [`convolve`] in the codes.
fn correlate(atoms: &DMatrix<f64>, frames: usize, gradient: &DMatrix<f64>) -> DMatrix<f64> {
    let (rows, columns) = gradient.shape();
    DMatrix::from_fn(atoms.ncols(), columns, |atom, column| {
        let later =
            |delay: usize| atoms.view((delay * rows, atom), (rows, 1)).dot(&gradient.column(column + delay));
        (0..frames.min(columns - column)).map(later).sum()
    })
}

fn small(beta: f64) -> ConvNmf {
    ConvNmf::default().atoms(3).atom_frames(4).beta(beta).iterations(20)
}

#[test]
fn an_update_is_the_joint_one_on_every_instruction_set() {
    let (data, codes) = (positive::<f64>(5, 150, 1), positive::<f64>(2, 150, 2));
    let data = &data / data.max();
    for (frames, beta) in [(1, 0.0), (3, 0.0), (3, 1.0), (3, 1.5), (70, 1.0), (70, 2.0)] {
        let atoms = positive::<f64>(5 * frames, 2, 3);
        let fit = convolve(&atoms, frames, &codes);
        let pull = correlate(&atoms, frames, &data.zip_map(&fit, |v, y| v * y.powf(beta - 2.0)));
        let expected = codes.component_mul(&pull).component_div(&correlate(
            &atoms,
            frames,
            &fit.map(|y| y.powf(beta - 1.0)),
        ));
        for_each_instruction_set(|| {
            // Two copies of the clip, which must not reach into each other.
            let sequences = Sequences::new(&[data.as_slice(); 2], 5, frames, Divergence::new(beta).unwrap());
            let updater = Updater::new(&side_by_side(&atoms, frames), frames, sequences.divergence);
            let twice = || {
                [(); 2].into_iter().flat_map(|()| Panel::cut(codes.as_slice(), 2, 1.0)).collect::<Vec<_>>()
            };
            let mut values = twice();
            sequences.update(&updater, &twice(), &mut values, &mut sequences.zero_gradients());
            assert!(
                values.chunks(3).all(|clip| (joined(clip, 150) - &expected).amax() < 1e-9),
                "{frames}, {beta}"
            );
        });
    }
}

#[test]
fn the_trace_never_rises_and_ends_at_the_objective_of_the_factors() {
    let data = positive::<f64>(7, 100, 4);
    let data = &data / data.max();
    for beta in BETAS {
        let sequences = Sequences::new(&[data.as_slice()], 7, 4, Divergence::new(beta).unwrap());
        let solution = Training { sequences, fixed: &[] }
            .solve(3, Budget { iterations: 40, tolerance: 0.0 }, &Context::default())
            .unwrap();
        let (trace, codes) = (&solution.trace.objective, joined(&solution.pass.activations, 100));
        // A careful step follows each discarded one, and must succeed.
        assert!(
            trace.is_sorted_by(|a, b| a >= b) && trace.windows(3).all(|three| three[2] < three[0]),
            "beta {beta}"
        );
        let fit = convolve(&stacked(&solution.dictionary, 4), 4, &codes);
        assert!((trace[39] / divergence(beta, &data, &fit) - 1.0).abs() < 1e-6, "beta {beta}");
    }
}

#[test]
fn planted_moving_atoms_are_recovered() {
    // One sweep rises and one falls, over the same rows: only their order in time tells them apart.
    let sweeps = DMatrix::from_fn(16, 2, |at, atom| 0.01 + f64::from(at % 4 == [at / 4, 3 - at / 4][atom]));
    let data = convolve(&sweeps, 4, &positive::<f64>(2, 200, 5).map(|x| if x > 0.93 { x } else { 1e-3 }));
    for beta in [1.0, 2.0] {
        let factors = small(beta).atoms(2).iterations(100).restarts(10).factors(data.clone());
        let (found, fit) =
            (factors.model.dictionary(), factors.model.reconstruct(factors.activations.as_view()).unwrap());
        assert!((&fit - convolve(found, 4, &factors.activations)).amax() < 1e-12);
        assert!((fit - &data).norm() < 0.02 * data.norm(), "beta {beta}");
        assert!(
            sweeps.column_iter().all(|sweep| (found.transpose() * sweep.normalize()).max() > 0.99),
            "beta {beta}"
        );
    }
}

#[test]
fn scaling_the_data_scales_the_activations() {
    let data = positive::<f32>(6, 40, 6);
    for beta in BETAS {
        let run = |scale: f32| small(beta).factors(&data * scale).activations / scale;
        let codes = run(1.0);
        assert!(
            [1e-10, 1e10].into_iter().all(|scale| (run(scale) - &codes).norm() < 1e-2 * codes.norm()),
            "beta {beta}"
        );
    }
}

#[test]
fn zero_rows_and_columns_and_short_clips_stay_finite() {
    let mut data = positive::<f32>(6, 30, 7);
    data.row_mut(2).fill(0.0);
    data.columns_mut(20, 10).fill(0.0);
    for beta in BETAS {
        for data in [data.clone(), data.clone() * 0.0, data.columns(0, 2).into_owned()] {
            let factors = small(beta).factors(data);
            assert!(
                factors.trace.objective.iter().all(|value| value.is_finite())
                    && factors.activations.min() >= 0.0
            );
        }
    }
}

#[test]
fn bad_input_is_named() {
    let data = positive::<f32>(6, 9, 8);
    assert!(small(1.0).complaint(-data.clone()).contains("negative"));
    assert!(small(1.0).with_dictionary(data.clone()).unwrap_err().to_string().contains("`atom-frames`"));
    let silence = Clips::from_columns(data * 0.0).unwrap();
    assert!(ClusteredNmf::default().refusal(&silence).contains("silence"));
}

#[test]
fn clustered_features_are_mean_activations_that_tell_classes_apart() {
    let data = conformance::sample::<f64>(12, 9, 3);
    let settings = ClusteredNmf::default().atoms(6).local_atoms(2);
    for settings in [settings.clone(), settings.atom_frames(1).segment_seconds(0.5)] {
        let model = settings.fitted(&data).model;
        let features = model.features(data.clips()).unwrap();
        let pooled = Pool::default().features(&model.encoder().transform(data.clips()).unwrap()).unwrap();
        assert!((&features - pooled).amax() < 1e-12);
        let apart = |a: usize, b: usize| (features.column(a) - features.column(b)).norm();
        assert!((0..6).all(|clip| apart(clip, clip + 3) < apart(clip, clip + 1)));
    }
}

#[test]
fn the_learners_conform() {
    let data = conformance::sample::<f32>(12, 20, 3);
    small(1.0).iterations(5).conforms_as_stage(&data);
    // More centres than there are local atoms.
    let clustered = ClusteredNmf::default().atoms(50).local_atoms(2).iterations(5);
    clustered.conforms_as_featurizer(&data);
}

#[test]
fn atoms_drawn_from_silence_start_apart() {
    let data = DMatrix::from_fn(4, 400, |row, column| f32::from(column < 6 && row == column / 3));
    let settings = ConvNmf::default().atoms(2).atom_frames(2).iterations(100);
    let fitted = settings.fitted(&Clips::from_columns(data).unwrap());
    let atoms = fitted.model.dictionary();
    assert!(atoms.column(0).dot(&atoms.column(1)) < 0.5 * atoms.column(0).norm() * atoms.column(1).norm());
}

#[test]
fn a_fixed_atom_keeps_its_bits_and_a_free_one_finds_the_other_sound() {
    let sweeps = DMatrix::from_fn(16, 2, |at, atom| 0.01 + f64::from(at % 4 == [at / 4, 3 - at / 4][atom]));
    let data = convolve(&sweeps, 4, &positive::<f64>(2, 200, 5).map(|x| if x > 0.93 { x } else { 1e-3 }));
    let known = sweeps.columns(0, 1) * 3.7;
    for beta in BETAS {
        let settings = small(beta).atoms(2).fixed_atoms(FixedAtoms::new(&known));
        let factors = settings.iterations(150).restarts(8).factors(data.clone());
        let found = factors.model.dictionary();
        assert!(
            found.column(0) == known.column(0) && never_rises(&factors.trace.objective, 0.0),
            "beta {beta}"
        );
        // Below 1 the objective has many minima.
        assert!(beta < 1.0 || found.column(1).dot(&sweeps.column(1).normalize()) > 0.99, "beta {beta}");
    }
    assert!(
        small(1.0)
            .fixed_atoms(FixedAtoms::new(&known))
            .atom_frames(3)
            .complaint(data)
            .contains("`fixed-atoms`")
    );
}
