use super::data::Data;
use super::train::{FirstAtoms, Training};
use super::*;
use crate::FixedAtoms;
use crate::fixtures::*;
use crate::layout::panel::{Panel, WIDTH, total};
use crate::solvers::divergence::{Divergence, Observed};
use crate::solvers::hals;
use crate::solvers::multiplicative::Updater;
use sonodict_core::{Budget, Clips, Context, DMatrix, Factorize, Factors, Restore, Save, Stage, conformance};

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
            let (mut values, mut gradient) = (panel(&codes), rule.zero_gradient(11));
            let observed = Observed { values: &panel(&data), weights: None, live: 50 };
            let costs = rule.evaluate::<f32, true>(observed, &updater.synthesis, &values, &mut gradient);
            updater.update(
                [&gradient.pull, &gradient.push],
                &[0.0; WIDTH],
                None,
                &panel(&codes),
                &mut values,
            );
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
        let (columns, first) = (Data::of_clip(data.as_slice(), 9), FirstAtoms::default());
        let training = Training::new(&columns, objective, &first);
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
        let codes = NmfModel::new(&settings, atoms.clone(), sparsity)
            .unwrap()
            .transform_matrix(data.as_view())
            .unwrap();
        let gradient =
            atoms.transpose() * (&atoms * &codes).zip_map(&data, |y, v| y.powf(beta - 2.0) * (y - v));
        let gradient =
            gradient.map_with_location(|atom, _, slope| slope + sparsity * atoms.column(atom).norm());
        assert!(gradient.min() > -1e-3 && gradient.component_mul(&codes).amax() < 1e-3, "{beta}, {sparsity}");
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
fn a_lone_column_in_real_time_has_the_bits_of_the_batch_on_every_instruction_set() {
    let (atoms, mut data) =
        (positive::<f32>(70, 67, 26).map(|x| x.powi(4)), positive::<f32>(70, 5, 27) * 9.0);
    data.column_mut(3).fill(0.0);
    for_each_instruction_set(|| {
        for (beta, sparsity) in BETAS.into_iter().flat_map(|beta| [(beta, 0.0), (beta, 0.2)]) {
            let (model, mut codes) =
                (NmfModel::new(&small(beta), atoms.clone(), sparsity).unwrap(), DMatrix::zeros(67, 5));
            model.encoder().unwrap().encode(data.as_slice(), codes.as_mut_slice()).unwrap();
            assert!(
                codes == model.transform_matrix(data.as_view()).unwrap(),
                "beta {beta}, sparsity {sparsity}"
            );
        }
    });
}

#[test]
fn frozen_atoms_keep_their_bits_and_the_others_move() {
    let (atoms, data) = planted(100);
    let (given, clips) = (atoms.columns(0, 3) * 3.7, Clips::from_columns(data.clone()).unwrap());
    for beta in [0.0, 1.0, 2.0] {
        let model =
            small(beta).iterations(100).fit_from(&clips, &given, 2, &Context::default()).unwrap().model;
        assert_eq!(model.dictionary().columns(0, 2), given.columns(0, 2));
        let by_setting =
            small(beta).iterations(100).fixed_atoms(FixedAtoms::new(&given)).factors(data.clone());
        assert_eq!(by_setting.model.dictionary().columns(0, 3), given);
        assert!((by_setting.model.dictionary() * by_setting.activations - &data).norm() < 0.02 * data.norm());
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
    small(1.0).iterations(2).smoothness(1.0).conforms_as_stage(&conformance::sample::<f32>(12, 9, 3));
}

fn with(nmf: &Nmf, data: &DMatrix<f64>, given: Given<f64>) -> Factors<NmfModel<f64>, f64> {
    nmf.factorize_with(data, &given, &Context::default()).unwrap()
}

/// The objective by its definition, for a matrix that is one clip.
fn objective(
    nmf: &Nmf,
    data: &DMatrix<f64>,
    weights: &DMatrix<f64>,
    atoms: &DMatrix<f64>,
    codes: &DMatrix<f64>,
) -> f64 {
    let (fit, one) = (atoms * codes, |value| DMatrix::from_element(1, 1, value));
    let misfit: f64 =
        (0..data.len()).map(|at| weights[at] * divergence(nmf.beta, &one(data[at]), &one(fit[at]))).sum();
    let changes = codes.columns(1, codes.ncols() - 1) - codes.columns(0, codes.ncols() - 1);
    let roughness: f64 = (0..atoms.ncols())
        .map(|atom| atoms.column(atom).norm_squared() * changes.row(atom).norm_squared())
        .sum();
    let level = (data.norm_squared() / data.len() as f64).sqrt();
    misfit + nmf.smoothness * level.powf(nmf.beta - 2.0) / 2.0 * roughness
}

/// A matrix of rank 8, with NaN in a random half of its entries, and the weights that say so.
fn half_missing(seed: u64) -> [DMatrix<f64>; 3] {
    let whole = uniform::<f64>(60, 8, seed) * uniform::<f64>(8, 120, seed + 1);
    let weights = uniform::<f64>(60, 120, seed + 2).map(|draw| f64::from(draw < 0.5));
    [whole.zip_map(&weights, |value, weight| if weight > 0.0 { value } else { f64::NAN }), weights, whole]
}

#[test]
fn a_weighted_and_smooth_trace_never_rises_and_ends_at_the_objective_of_the_factors() {
    let (data, weights) = (positive::<f64>(9, 150, 15) * 7.0, positive::<f64>(9, 150, 16) * 3.0);
    for_each_instruction_set(|| {
        for (beta, smoothness) in BETAS.into_iter().flat_map(|beta| [(beta, 0.0), (beta, 2.0)]) {
            let nmf = small(beta).smoothness(smoothness).tolerance(0.0);
            let Factors { model, activations, trace, .. } =
                with(&nmf, &data, Given::default().weights(&weights));
            // A careful step follows each discarded one, and must succeed.
            assert!(
                never_rises(&trace.objective, 0.0)
                    && trace.objective.windows(3).all(|three| three[2] < three[0])
            );
            let expected = objective(&nmf, &data, &weights, model.dictionary(), &activations);
            assert!(
                (trace.objective[29] / expected - 1.0).abs() < 1e-5,
                "beta {beta}, smoothness {smoothness}"
            );
        }
    });
}

#[test]
fn weighted_and_smooth_factors_are_stationary_by_finite_differences() {
    // Seventy columns, so that one change in time crosses from a panel to the next.
    let (data, weights) = (positive::<f64>(5, 70, 17) * 3.0, positive::<f64>(5, 70, 18));
    for (beta, smoothness) in
        [(0.0, 0.5), (1.0, 0.0), (1.0, 0.5), (1.5, 0.5), (2.0, 0.0), (2.0, 0.5), (3.0, 0.5)]
    {
        let nmf = small(beta).atoms(2).smoothness(smoothness).iterations(3000).tolerance(1e-13);
        let factors = with(&nmf, &data, Given::default().weights(&weights));
        let point = [factors.model.dictionary().clone(), factors.activations];
        for (factor, at) in (0..10).map(|at| (0, at)).chain((120..140).map(|at| (1, at))) {
            let slope = finite_difference(1e-6, |shift| {
                let mut moved = point.clone();
                moved[factor][at] += shift;
                objective(&nmf, &data, &weights, &moved[0], &moved[1])
            });
            assert!(
                slope.min(point[factor][at]).abs() < 5e-3,
                "beta {beta}, smoothness {smoothness}: {slope}"
            );
        }
    }
}

#[test]
fn with_half_the_entries_missing_a_matrix_of_rank_8_is_recovered_within_2_percent() {
    for (seed, beta) in (0..).step_by(3).zip([0.0, 0.5, 1.0, 1.5, 2.0, 3.0]) {
        let [holed, weights, whole] = half_missing(seed);
        let factors = with(&Nmf::default().atoms(8).beta(beta), &holed, Given::default().weights(&weights));
        let missing = weights.map(|weight| 1.0 - weight);
        let error = |fit: DMatrix<f64>| {
            (fit - &whole).component_mul(&missing).norm() / whole.component_mul(&missing).norm()
        };
        let imputed = factors.model.impute(&holed, &weights).unwrap();
        assert_eq!(imputed.component_mul(&weights), whole.component_mul(&weights));
        let errors = [error(factors.model.dictionary() * factors.activations), error(imputed)];
        assert!(errors.iter().all(|&error| error < 0.02), "beta {beta}: {errors:?}");
    }
}

#[test]
fn with_half_the_entries_missing_rank_8_is_chosen_with_and_without_noise() {
    for (seed, beta, noise) in [(0, 2.0, 0.0), (3, 1.0, 0.0), (6, 0.0, 0.01), (9, 2.0, 0.01)] {
        let [holed, weights, _] = half_missing(seed);
        let noisy = holed.zip_map(&normal::<f64>(60, 120, seed), |value, draw| value * (1.0 + noise * draw));
        let choice = Nmf::default().beta(beta).choose_atoms(
            &noisy,
            &Given::default().weights(&weights),
            5..=11,
            &Context::default(),
        );
        assert_eq!(choice.as_ref().unwrap().atoms, 8, "beta {beta}: {choice:?}");
    }
}

#[test]
fn continuing_a_fit_never_raises_its_objective() {
    let (data, ones) =
        (positive::<f64>(9, 150, 19).map(|x| 50.0 * x.powi(4)), DMatrix::from_element(9, 150, 1.0));
    let (weights, fixed) = (positive::<f64>(9, 150, 20), FixedAtoms::new(&(positive::<f64>(9, 1, 21) * 5.0)));
    for (beta, plain) in BETAS.into_iter().flat_map(|beta| [(beta, true), (beta, false)]) {
        let nmf = if plain { small(beta) } else { small(beta).smoothness(0.3).fixed_atoms(fixed.clone()) };
        let given = if plain { Given::default() } else { Given::default().weights(&weights) };
        let value = |factors: &Factors<NmfModel<f64>, f64>| {
            objective(
                &nmf,
                &data,
                if plain { &ones } else { &weights },
                factors.model.dictionary(),
                &factors.activations,
            )
        };
        let mut factors = nmf.factors(data.clone());
        for _ in 0..4 {
            let from = given.clone().dictionary(factors.model.dictionary()).activations(&factors.activations);
            let next = with(&nmf.clone().iterations(1), &data, from);
            assert!(
                value(&next) <= value(&factors)
                    && (next.trace.objective[0] / value(&next) - 1.0).abs() < 1e-3,
                "beta {beta}"
            );
            factors = next;
        }
    }
}

#[test]
fn smoothness_removes_noise_from_slow_activations_within_each_clip() {
    let atoms = planted(1).0.cast::<f64>();
    let codes = DMatrix::from_fn(4, 200, |atom, column| 1.2 + (column as f64 / (9 + 3 * atom) as f64).sin());
    let data = (&atoms * &codes).zip_map(&uniform::<f64>(16, 200, 22), |value, draw| value * (0.5 + draw));
    for beta in BETAS[1..].iter().copied() {
        let model = |smoothness| small(beta).smoothness(smoothness).with_dictionary(atoms.clone()).unwrap();
        let error =
            |smoothness| (model(smoothness).transform_matrix(data.as_view()).unwrap() - &codes).norm();
        assert!(error(3.0) < 0.6 * error(0.0), "beta {beta}");
        let halves = Clips::new(data.clone(), [70, 130], Default::default()).unwrap();
        let alone = model(3.0).transform_matrix(data.columns(70, 130)).unwrap();
        assert_eq!(model(3.0).transform(&halves).unwrap().clip(1), alone);
    }
    // In training too, nothing ties a clip to the next: a step between two steady clips costs nothing.
    let steps = DMatrix::from_fn(3, 20, |row, column| (1 + row) as f64 * [1.0, 9.0][column / 10]);
    let last = |lengths: &[usize]| {
        let clips = Clips::new(steps.clone(), lengths.iter().copied(), Default::default()).unwrap();
        *small(2.0).atoms(1).smoothness(1.0).iterations(100).fitted(&clips).trace.objective.last().unwrap()
    };
    assert!(last(&[10, 10]) < 1e-6 * last(&[20]));
}

#[test]
fn a_missing_column_is_filled_by_smoothness_and_otherwise_reported() {
    let ramp = DMatrix::from_fn(4, 30, |row, column| ((1 + row) * (10 + column)) as f64);
    let weights = DMatrix::from_fn(4, 30, |_, column| f64::from(column != 12));
    let (nmf, given) = (small(1.0).atoms(1).iterations(200), Given::default().weights(&weights));
    assert!(warnings(|ctx| nmf.factorize_with(&ramp, &given, ctx)).contains("1 columns are missing"));
    assert_eq!(with(&nmf, &ramp, given.clone()).warnings.len(), 1);
    let factors = with(&nmf.smoothness(0.1), &ramp, given);
    assert!(((factors.model.dictionary() * factors.activations).column(12) - ramp.column(12)).amax() < 0.5);
}

#[test]
fn bad_weights_starts_and_fixed_atoms_are_named() {
    let (data, ctx) = (positive::<f64>(3, 5, 23), Context::default());
    let refuses = |data: &DMatrix<f64>, given: Given<f64>, words: &str| {
        let message = small(1.0).atoms(2).factorize_with(data, &given, &ctx).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    };
    let (given, atoms, codes) = (Given::default, positive::<f64>(3, 2, 24), positive::<f64>(2, 5, 25));
    let holed =
        data.map_with_location(|row, column, value| if (row, column) == (1, 3) { f64::NAN } else { value });
    refuses(&data, given().weights(data.transpose()), "5 x 3 where 3 x 5");
    refuses(&data, given().weights(-&data), "of the weights is -");
    refuses(&data, given().weights(&holed), "row 1, column 3 of the weights is NaN");
    refuses(&data, given().weights(&data * 0.0), "every entry is missing");
    refuses(&holed, given().weights(&data), "row 1, column 3 is NaN");
    refuses(&data, given().activations(&codes), "whole dictionary");
    refuses(&data, given().dictionary(&atoms).activations(&data), "3 x 5 where 2 x 5");
    refuses(&data, given().dictionary(&atoms).activations(-&codes), "of the activations is -");
    refuses(&data, given().dictionary(&data), "fewer than the 5 starting atoms");
    for (fixed, words) in
        [(-&atoms, "holds -"), (data.clone(), "the 5 fixed atoms"), (codes.transpose(), "has 5 values")]
    {
        assert!(small(1.0).fixed_atoms(FixedAtoms::new(&fixed)).complaint(data.clone()).contains(words));
    }
    assert!(
        small(1.0).choose_atoms(&data, &given(), 1..3, &ctx).unwrap_err().to_string().contains("too few")
    );
    assert!(small(1.0).choose_atoms(&data, &given(), [], &ctx).unwrap_err().to_string().contains("empty"));
    assert!(small(1.0).smoothness(-1.0).complaint(data).contains("`smoothness`"));
}
