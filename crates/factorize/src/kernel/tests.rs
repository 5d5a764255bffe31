use super::*;
use crate::Pca;
use crate::fixtures::*;
use approx::assert_relative_eq;
use sonodict_core::{
    Clips, Context, DMatrix, Dictionary, Factorize, Factors, Random, Registry, Save, Stage, conformance,
};

fn kernel(a: &DMatrix<f64>, b: &DMatrix<f64>, gamma: f64) -> DMatrix<f64> {
    DMatrix::from_fn(a.ncols(), b.ncols(), |i, j| (-gamma * (a.column(i) - b.column(j)).norm_squared()).exp())
}

#[test]
fn kernel_pca_agrees_with_scikit_learn_on_unseen_data() {
    let pca = KernelPca::default().atoms(Some(4)).gamma(Some(0.02));
    assert!(distance_to_fixture::<f64>(&pca, "kernel-pca") < 1e-7);
    for_each_instruction_set(|| assert!(distance_to_fixture::<f32>(&pca, "kernel-pca") < 1e-4));
}

#[test]
fn signs_ignore_the_order_of_the_columns_even_in_a_tie() {
    let mirrored = DMatrix::from_fn(2, 30, |row, column| [0.1, -0.1][row] * (column as f32 - 14.5));
    let kernel_pca = KernelPca::default().atoms(Some(3)).gamma(Some(0.5));
    for data in [positive(4, 30, 1), mirrored] {
        let components = |seed| {
            let shuffled = data.select_columns(&Random::new(seed, 0).permutation(30));
            let models: [&dyn Stage<f32>; 2] =
                [&kernel_pca.factors(shuffled.clone()).model, &Pca::default().factors(shuffled).model];
            models.map(|model| model.transform_matrix(data.as_view()).unwrap())
        };
        for seed in 1..8 {
            assert!(components(seed).iter().zip(components(0)).all(|(a, b)| (a - b).amax() < 1e-2));
        }
    }
}

#[test]
fn any_number_of_landmarks_from_that_of_the_columns_up_is_exact() {
    let components = |count| KernelPca::default().landmarks(Some(count)).factors(gaussian(3, 40)).activations;
    assert_eq!(components(100_000), components(40));
}

#[test]
fn a_few_landmarks_give_nearly_the_exact_inner_products() {
    let (data, pca) = (gaussian(3, 300).cast::<f32>(), KernelPca::default().atoms(Some(12)));
    let [exact, few] = [None, Some(150)].map(|landmarks| {
        let components = pca.clone().gamma(Some(0.2)).landmarks(landmarks).factors(data.clone()).activations;
        components.tr_mul(&components)
    });
    assert!((&few - &exact).norm() < 0.02 * exact.norm() && few != exact);
}

#[test]
fn the_default_width_follows_the_scale_and_offset_of_the_data() {
    let data = fixture("seen", 6).cast::<f32>();
    let pca = |data| KernelPca::default().atoms(Some(4)).factors(data).activations;
    let nmf = |data| KernelNmf::default().atoms(4).factors(data).activations;
    for changed in [&data * 1e-10, &data * 1e10, data.add_scalar(1000.0)] {
        assert_relative_eq!(pca(changed.clone()), pca(data.clone()), epsilon = 1e-3);
        assert_relative_eq!(nmf(changed), nmf(data.clone()), epsilon = 1e-3);
    }
}

#[test]
fn repeated_and_silent_columns_give_only_the_components_that_exist() {
    let three_points = DMatrix::from_fn(4, 60, |row, column| (row * (column % 3)) as f32);
    assert_eq!(KernelPca::default().factors(three_points.clone()).activations.nrows(), 2);
    let padded = KernelPca::default().atoms(Some(5)).factors(three_points).activations;
    assert_eq!(padded.rows(2, 3).amax(), 0.0);
    for columns in [1, 7] {
        assert!(KernelPca::default().factors(DMatrix::<f32>::zeros(3, columns)).activations.amax() < 1e-3);
        let codes = KernelNmf::default().atoms(9).factors(DMatrix::<f32>::zeros(3, columns)).activations;
        assert!((codes.column(0).sum() - 1.0).abs() < 1e-3);
    }
}

#[test]
fn kernel_nmf_lowers_the_objective_that_it_states() {
    for (sparsity, ridge) in [(0.0, 0.0), (0.1, 0.05)] {
        let data = gaussian(4, 90);
        let nmf =
            KernelNmf::default().atoms(8).landmarks(Some(30)).sparsity(sparsity).ridge(ridge).tolerance(0.0);
        let Factors { model, activations: codes, trace, .. } = nmf.factors(data.clone());
        assert!(trace.objective.len() == 11 && trace.objective.is_sorted_by(|a, b| b <= a));
        assert!(trace.objective[10] < 0.9 * trace.objective[0]);
        assert!(codes.min() >= 0.0 && model.mixtures().min() >= 0.0);

        let (landmarks, mixtures) = (model.landmarks(), model.mixtures());
        let gram = mixtures.tr_mul(&(kernel(landmarks, landmarks, model.gamma()) * mixtures));
        assert!(gram.diagonal().add_scalar(-1.0).amax() < 1e-6, "atoms have unit length");
        let cross = mixtures.tr_mul(&kernel(landmarks, &data, model.gamma()));
        let misfit = 90.0 - 2.0 * codes.dot(&cross) + codes.dot(&(gram * &codes));
        let objective = (misfit + ridge * codes.norm_squared()) / 2.0 + sparsity * codes.sum();
        assert_relative_eq!(objective / 90.0, trace.objective[10], max_relative = 1e-5);
    }
}

#[test]
fn kernel_nmf_gives_planted_clusters_atoms_of_their_own() {
    let data =
        gaussian(3, 90).map_with_location(|row, column, noise| f64::from(row == column % 3) + 0.03 * noise);
    let codes = KernelNmf::default().atoms(9).factors(data).activations;
    let mut owners = [None; 9];
    for (column, code) in codes.column_iter().enumerate() {
        assert_eq!(*owners[code.imax()].get_or_insert(column % 3), column % 3);
    }
}

#[test]
fn the_sample_is_uniform_and_repeats_no_column() {
    let clips = Clips::from_columns(DMatrix::from_fn(1, 5000, |_, column| column as f64)).unwrap();
    let (chosen, seen) = sample::sample(&clips, 800, &Context::default()).unwrap();
    assert_eq!(seen, 5000);
    assert!((chosen.columns(0, 400).mean() - 2500.0).abs() < 250.0);
    assert_eq!(
        chosen.iter().map(|&value| value as usize).collect::<std::collections::HashSet<_>>().len(),
        800
    );
}

#[test]
fn bad_settings_are_named_in_an_error_or_a_warning() {
    fn complaints(learner: impl Factorize<f32>) -> String {
        let mut error = String::new();
        let warned = warnings(|ctx| {
            error.extend(learner.factorize(gaussian(3, 20).cast(), ctx).err().map(|cause| cause.to_string()));
            Ok(())
        });
        warned + &error
    }
    assert!(complaints(KernelPca::default().atoms(Some(21))).contains("at most 20"));
    assert!(complaints(KernelPca::default().atoms(Some(9)).landmarks(Some(5))).contains("5 landmarks"));
    assert!(complaints(KernelNmf::default().sparsity(2.0)).contains("`sparsity`"));
    for gamma in [0.0, f64::NAN, 1e-300, 1e300] {
        assert!(complaints(KernelPca::default().gamma(Some(gamma))).contains("`gamma`"));
        assert!(complaints(KernelNmf::default().gamma(Some(gamma))).contains("`gamma`"));
    }
    assert_eq!(complaints(KernelPca::default()) + &complaints(KernelNmf::default()), "");
}

#[test]
fn both_learners_conform_and_refuse_a_damaged_state() {
    let (mut registry, data) = (Registry::<f32>::empty(), conformance::sample::<f32>(12, 60, 3));
    registry.stage::<KernelPcaModel>().stage::<KernelNmfModel>();
    let pca = KernelPca::default().atoms(Some(10)).landmarks(Some(40));
    let nmf = KernelNmf::default().atoms(10).landmarks(Some(40));
    pca.conforms_as_stage(&data);
    nmf.conforms_as_stage(&data);
    for state in [pca.factors(gaussian(3, 20)).model.save(), nmf.factors(gaussian(3, 20)).model.save()] {
        let state = state.unwrap();
        assert!(registry.restore(&state.clone().with("gamma", &-1.0)).is_err());
        assert!(registry.restore(&state.with_vector("landmarks", &[0.0f32; 3])).is_err());
    }
}

#[test]
fn atoms_in_the_space_of_the_input_are_principal_axes_and_cluster_centres() {
    let data = gaussian(3, 90).map_with_location(|row, _, value| value * [5.0, 2.0, 0.5][row] + 9.0);
    let wide = KernelPca::default().atoms(Some(3)).gamma(Some(1e-5)).factors(data.clone()).model.atoms();
    let cosines = wide.tr_mul(&Pca::default().factors(data).model.atoms());
    assert!(cosines.diagonal().abs().min() > 0.999);

    let data =
        gaussian(3, 90).map_with_location(|row, column, noise| f64::from(row == column % 3) + 0.03 * noise);
    let Factors { model, activations, .. } = KernelNmf::default().atoms(9).factors(data.clone());
    assert!(
        (0..90)
            .all(|at| (model.atoms().column(activations.column(at).imax()) - data.column(at)).norm() < 0.3)
    );
}
