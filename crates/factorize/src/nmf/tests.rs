use super::train::{Given, Training};
use super::*;
use crate::fixtures::*;
use crate::layout::panel::{Panel, WIDTH, total};
use crate::solvers::divergence::Divergence;
use crate::solvers::hals;
use crate::solvers::multiplicative::Updater;
use sonodict_core::{Clips, Restore, Save, Stage, conformance};

const BETAS: [f64; 7] = [-1.0, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0];

/// Four atoms that each have rows of their own, and data in which each often sounds alone.
fn planted(columns: usize) -> (DMatrix<f32>, DMatrix<f32>) {
    let atoms = positive::<f32>(16, 4, 1)
        .map_with_location(|row, atom, x| if row % 4 == atom { 1.0 + x } else { 0.02 });
    let data = &atoms * positive::<f32>(4, columns, 2).map(|x| if x > 0.6 { x } else { 1e-3 });
    (atoms, data)
}

fn small(beta: f64) -> Nmf {
    Nmf::default().atoms(4).beta(beta).iterations(30)
}

#[test]
fn random_starts_part_two_sounds_in_mostly_silence() {
    let data = DMatrix::from_fn(4, 40, |row, column| f64::from(column < 6 && row == column / 3));
    for (seed, beta) in (0..16).zip([1.0, 2.0].into_iter().cycle()) {
        let nmf = small(beta).atoms(2).iterations(100).start(NmfStart::Random);
        let factors = nmf.factorize(data.clone(), &Context::default().with_seed(seed)).unwrap();
        assert!((factors.model.dictionary() * &factors.activations - &data).norm() < 0.05, "seed {seed}");
    }
}

#[test]
fn a_sweep_is_plain_coordinate_descent_on_every_instruction_set() {
    let (codes, data, start) =
        (positive::<f64>(13, 30, 1), positive::<f64>(70, 30, 2), positive::<f64>(70, 13, 3));
    let (cross, gram, mut expected) =
        (&data * codes.transpose(), &codes * codes.transpose(), start.clone() * 0.1);
    for atom in (2..13).chain(2..13) {
        let step = (cross.column(atom) - &expected * gram.column(atom)) / gram[(atom, atom)];
        expected.set_column(atom, &(expected.column(atom) + step).map(|x| x.max(0.0)));
    }
    for_each_instruction_set(|| {
        let (mut double, mut single) = (start.clone() * 0.1, start.clone().cast::<f32>() * 0.1);
        hals::refine(&mut double, &cross, &gram, 2, 2);
        hals::refine(&mut single, &cross.clone().cast(), &gram.clone().cast(), 2, 2);
        assert!((double - &expected).amax() < 1e-12 && (single.cast::<f64>() - &expected).amax() < 1e-4);
    });
}

#[test]
fn an_update_is_the_textbook_one_on_every_instruction_set() {
    let (atoms, codes, data) =
        (positive::<f64>(11, 7, 1), positive::<f64>(7, 50, 2) * 0.2, positive::<f64>(11, 50, 3));
    let panel = |matrix: &DMatrix<f64>| {
        Panel::<f32>::cut(matrix.clone().cast().as_slice(), matrix.nrows(), 1.0).remove(0)
    };
    let fit = &atoms * &codes;
    for_each_instruction_set(|| {
        for beta in BETAS {
            let rule = Divergence::new(beta).unwrap();
            let pull = atoms.transpose() * data.zip_map(&fit, |v, y| v * y.powf(beta - 2.0));
            let push = atoms.transpose() * fit.map(|y| y.powf(beta - 1.0));
            let expected = codes.component_mul(&pull.component_div(&push).map(|x| x.powf(rule.exponent())));

            let updater = Updater::new(&atoms.clone().cast::<f32>(), 1, rule);
            let (mut values, mut slopes) = (panel(&codes), rule.slopes(11));
            let costs =
                rule.weigh::<f32, true>((&panel(&data), 50), &updater.synthesis, &values, &mut slopes);
            updater.update([&slopes.pull, &slopes.push], &[0.0; WIDTH], &panel(&codes), &mut values);
            assert!((total(&costs, 50) / divergence(beta, &data, &fit) - 1.0).abs() < 1e-4, "beta {beta}");
            let got = DMatrix::from_fn(7, 50, |atom, lane| f64::from(values[atom][lane]));
            assert!((got - expected).amax() < 1e-4, "beta {beta}");
        }
    });
}

#[test]
fn the_trace_never_rises_and_ends_at_the_objective_of_the_factors() {
    let data = positive::<f64>(9, 150, 4);
    let data = &data / data.max();
    for (beta, sparsity) in BETAS.into_iter().flat_map(|beta| [(beta, 0.0), (beta, 0.2)]) {
        let objective = small(beta).objective(sparsity).unwrap();
        let training = Training::new(data.as_slice(), 9, objective, Given { atoms: &[], frozen: 0 });
        let budget = Budget { iterations: 40, tolerance: 0.0 };
        let solution = training.run(NmfStart::Nndsvd, 4, budget, &Context::default()).unwrap();
        let (trace, codes) = (&solution.trace.objective, joined(&solution.pass.activations, 150));
        assert!(trace.len() == 40 && trace.is_sorted_by(|a, b| a >= b) && trace[39] < 0.9 * trace[0]);
        // A careful step follows each discarded one, and must succeed.
        assert!(trace.windows(3).all(|three| three[2] < three[0]), "beta {beta}, sparsity {sparsity}");
        let penalty: f64 =
            (0..4).map(|atom| solution.dictionary.column(atom).norm() * codes.row(atom).sum()).sum();
        let expected = divergence(beta, &data, &(&solution.dictionary * codes)) + sparsity * penalty;
        assert!((trace[39] / expected - 1.0).abs() < 1e-5, "beta {beta}, sparsity {sparsity}");
    }
}

#[test]
fn the_trace_agrees_with_the_returned_factors() {
    let data = positive::<f64>(9, 100, 5) * 7.0;
    // Far below 1 a column's problem has several minima, and a cold start may find another.
    for beta in BETAS.into_iter().filter(|&beta| beta >= 0.0) {
        let factors = small(beta).iterations(200).factors(data.clone());
        let recomputed = divergence(beta, &data, &(factors.model.dictionary() * &factors.activations));
        assert!((factors.trace.objective.last().unwrap() / recomputed - 1.0).abs() < 0.01, "beta {beta}");
        assert_eq!(factors.activations, factors.model.transform_matrix(data.as_view()).unwrap());
    }
}

#[test]
fn planted_atoms_are_recovered_with_and_without_a_pilot() {
    for (beta, columns) in BETAS[1..].iter().map(|&beta| (beta, 200)).chain([(1.0, 4200), (2.0, 4200)]) {
        let (atoms, data) = planted(columns);
        let factors = small(beta).iterations(100).factors(data.clone());
        let found = factors.model.dictionary();
        assert!((found * &factors.activations - &data).norm() < 0.01 * data.norm(), "beta {beta}");
        for atom in atoms.column_iter() {
            assert!((found.transpose() * atom.normalize()).max() > 0.995, "beta {beta}");
        }
    }
}

#[test]
fn encodings_meet_the_optimality_conditions() {
    let (atoms, data) = (positive::<f64>(10, 5, 6).map(|x| x * x), positive::<f64>(10, 20, 7) * 3.0);
    for (beta, sparsity) in [(2.0, 0.0), (2.0, 0.3), (1.0, 0.0), (1.0, 0.3), (0.0, 0.1), (0.5, 0.0)] {
        let settings = small(beta).encoding_iterations(3000).encoding_tolerance(1e-12);
        let codes =
            settings.with_penalty(atoms.clone(), sparsity).unwrap().transform_matrix(data.as_view()).unwrap();
        let slopes =
            atoms.transpose() * (&atoms * &codes).zip_map(&data, |y, v| y.powf(beta - 2.0) * (y - v));
        let slopes = slopes.map_with_location(|atom, _, slope| slope + sparsity * atoms.column(atom).norm());
        assert!(slopes.min() > -1e-3 && slopes.component_mul(&codes).amax() < 1e-3, "{beta}, {sparsity}");
    }
}

#[test]
fn scaling_the_data_scales_the_activations() {
    let data = positive::<f32>(8, 60, 8);
    for (beta, sparsity) in BETAS.into_iter().flat_map(|beta| [(beta, 0.0), (beta, 0.1)]) {
        let run = |scale: f32| {
            let clips = Clips::from_columns(&data * scale).unwrap();
            let matched = sparsity * f64::from(scale).powf(beta - 1.0);
            let model =
                small(beta).iterations(10).fit_penalised(&clips, matched, &Context::default()).unwrap().model;
            (model.dictionary().clone(), model.transform(&clips).unwrap().into_matrix() / scale)
        };
        let (atoms, codes) = run(1.0);
        for (scaled_atoms, scaled_codes) in [run(1e-10), run(1e10)] {
            assert!((scaled_atoms - &atoms).amax() < 1e-3, "{beta}, {sparsity}");
            assert!((scaled_codes - &codes).norm() < 1e-2 * codes.norm(), "{beta}, {sparsity}");
        }
    }
}

#[test]
fn zero_rows_and_columns_and_silence_stay_finite() {
    let mut data = positive::<f32>(8, 30, 9);
    data.row_mut(2).fill(0.0);
    data.column_mut(5).fill(0.0);
    for beta in BETAS.into_iter().chain([-3.0, 1e-9, 6.0]) {
        for data in [data.clone(), data.clone() * 0.0, data.view((0, 0), (1, 6)).into_owned()] {
            let factors = small(beta).atoms(10).factors(data);
            assert!(factors.trace.objective.iter().all(|value| value.is_finite()), "beta {beta}");
            assert!(factors.model.dictionary().column_iter().all(|atom| (atom.norm() - 1.0).abs() < 1e-5));
            assert!(factors.activations.min() >= 0.0 && factors.activations.column(5).max() == 0.0);
        }
    }
}

#[test]
fn a_column_has_the_same_bits_in_any_batch() {
    let data = positive::<f32>(8, 90, 10);
    for beta in [0.0, 1.0, 2.0] {
        let model = small(beta).with_dictionary(positive::<f32>(8, 12, 11)).unwrap();
        let together = model.transform_matrix(data.as_view()).unwrap();
        assert_eq!(model.transform_matrix(data.columns(70, 3)).unwrap(), together.columns(70, 3));
    }
}

#[test]
fn frozen_atoms_keep_their_bits_and_the_others_move() {
    let (atoms, data) = planted(100);
    let (given, clips) = (atoms.columns(0, 3) * 3.7, Clips::from_columns(data.clone()).unwrap());
    for beta in [0.0, 1.0, 2.0] {
        let model =
            small(beta).iterations(100).fit_from(&clips, &given, 2, &Context::default()).unwrap().model;
        assert_eq!(model.dictionary().columns(0, 2), given.columns(0, 2));
        let fit = model.dictionary() * model.transform(&clips).unwrap().into_matrix();
        assert!((fit - &data).norm() < 0.02 * data.norm(), "beta {beta}");
    }
}

#[test]
fn dead_atoms_are_reseeded() {
    let (atoms, data) = planted(100);
    let mut given = atoms.clone();
    given.column_mut(3).fill(0.0);
    let clips = Clips::from_columns(data.clone()).unwrap();
    let fitted =
        small(2.0).iterations(60).tolerance(0.0).fit_from(&clips, &given, 0, &Context::default()).unwrap();
    assert!(fitted.trace.objective[59] < 1e-3 * fitted.trace.objective[5]);
}

#[test]
fn restarts_keep_the_best_run() {
    let clips = Clips::from_columns(positive::<f32>(12, 40, 12)).unwrap();
    let last = |restarts| {
        let settings = small(2.0).start(NmfStart::Random).iterations(3).restarts(restarts);
        settings.fitted(&clips).trace.objective[2]
    };
    assert!(last(3) <= last(1) && last(12) <= last(3) && last(12) < last(1));
}

#[test]
fn a_penalty_makes_codes_sparser_and_too_much_is_reported() {
    let clips = Clips::from_columns(positive::<f32>(10, 80, 13).map(|x| x * x)).unwrap();
    let fit =
        |sparsity, ctx: &Context| small(1.0).atoms(12).iterations(100).fit_penalised(&clips, sparsity, ctx);
    let active = |sparsity| {
        let model = fit(sparsity, &Context::default()).unwrap().model;
        assert!(model.dictionary().column_iter().all(|atom| (atom.norm() - 1.0).abs() < 1e-5));
        let codes = model.transform(&clips).unwrap().into_matrix();
        codes.iter().filter(|&&code| code > 0.01 * codes.max()).count()
    };
    assert!(
        active(3.0) < active(0.01) * 2 / 3 && warnings(|ctx| fit(3.0, ctx).and(fit(0.01, ctx))).is_empty()
    );
    assert!(warnings(|ctx| fit(1e6, ctx)).contains("`sparsity` = 1000000"));
}

#[test]
fn bad_input_is_named() {
    let data = positive::<f32>(3, 5, 14);
    assert!(small(1.0).complaint(-data.clone()).contains("negative"));
    assert!(small(f64::NAN).complaint(data.clone()).contains("`beta`"));
    assert!(small(1.0).atoms(0).complaint(data.clone()).contains("`atoms`"));
    let state = small(1.0).with_dictionary(data.clone()).unwrap().save().unwrap();
    assert!(NmfModel::<f32>::restore(&state.with_matrix("dictionary", &-data)).is_err());
}

#[test]
fn the_learner_conforms() {
    for (beta, clips) in [(0.0, 30), (1.0, 200), (1.5, 30), (2.0, 200)] {
        let data = conformance::sample::<f32>(12, clips, 3);
        small(beta).iterations(2).conforms_as_stage(&data);
    }
}
