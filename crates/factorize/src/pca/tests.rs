use super::*;
use approx::assert_relative_eq;
use sonodict_core::kernels::for_each_instruction_set;
use sonodict_core::random::Random;
use sonodict_core::{Piece, Registry, conformance, serde_json};

/// An array that scikit-learn made or was given.
pub(crate) fn fixture(name: &str, rows: usize) -> DMatrix<f64> {
    let arrays: serde_json::Value =
        serde_json::from_str(include_str!("../../tests/fixtures/pca.json")).unwrap();
    let values: Vec<f64> = serde_json::from_value(arrays[name].clone()).unwrap();
    DMatrix::from_vec(rows, values.len() / rows, values)
}

/// The largest difference between the fixture `name` and what `learner` gives, with rows up to sign.
pub(crate) fn distance_to_fixture<T: Real>(learner: &impl Factorize<T>, name: &str) -> f64 {
    let model = learner.factorize(fixture("seen", 6).map(T::of), &Context::default()).unwrap().model;
    let found = model.transform_matrix(fixture("unseen", 6).map(T::of).as_view()).unwrap().map(T::as_f64);
    let expected = fixture(name, 4);
    let row_distance =
        |row| (found.row(row) - expected.row(row)).amax().min((found.row(row) + expected.row(row)).amax());
    (0..4).map(row_distance).fold(0.0, f64::max)
}

pub(crate) fn gaussian(rows: usize, columns: usize) -> DMatrix<f64> {
    let mut random = Random::new(rows as u64, columns as u64);
    DMatrix::from_fn(rows, columns, |_, _| random.normal())
}

fn fitted<T: Real>(pca: Pca, data: DMatrix<T>) -> crate::Factors<PcaModel<T>, T> {
    pca.factorize(data, &Context::default()).unwrap()
}

#[test]
fn pca_agrees_with_scikit_learn() {
    let pca = Pca::default().atoms(Some(4));
    assert!(distance_to_fixture::<f64>(&pca, "pca") < 1e-8);
    for_each_instruction_set(|| assert!(distance_to_fixture::<f32>(&pca, "pca") < 1e-4));
    let model = fitted(pca, fixture("seen", 6)).model;
    assert_relative_eq!(model.variances(), fixture("variances", 4).as_slice(), max_relative = 1e-8);
}

#[test]
fn planted_components_are_recovered_from_wide_and_from_tall_data() {
    for (rows, columns) in [(110, 2500), (300, 20)] {
        let data = (gaussian(rows, 3) * gaussian(3, columns)).add_scalar(50.0);
        let factors = fitted(Pca::default(), data.clone());
        let (model, axes) = (&factors.model, factors.model.dictionary());
        assert_relative_eq!(axes.tr_mul(axes), DMatrix::identity(3, 3), epsilon = 1e-9);
        let rebuilt =
            (axes * &factors.activations).map_with_location(|row, _, value| value + model.mean()[row]);
        assert!((rebuilt - data).amax() < 1e-9);
        let covariance = &factors.activations * factors.activations.transpose() / (columns - 1) as f64;
        assert_relative_eq!(covariance.diagonal().as_slice(), model.variances(), max_relative = 1e-9);
        assert!(axes.column_iter().all(|axis| axis[axis.iamax()] > 0.0));
    }
}

#[test]
fn scaling_the_input_only_scales_the_activations() {
    let data = fixture("seen", 6).cast::<f32>();
    let expected = fitted(Pca::default(), data.clone()).activations;
    for gain in [1e-25, 1e-10, 1e10, 1e25] {
        assert_relative_eq!(
            fitted(Pca::default(), &data * gain).activations / gain,
            expected,
            epsilon = 1e-3
        );
    }
}

#[test]
fn data_that_never_varies_gives_zeros() {
    for (rows, columns) in [(3, 1), (3, 9), (300, 2)] {
        assert_eq!(
            fitted(Pca::default(), DMatrix::<f32>::zeros(rows, columns)).activations,
            DMatrix::zeros(1, columns)
        );
    }
}

#[test]
fn too_many_components_are_refused_with_the_number_allowed() {
    for (rows, columns) in [(5, 40), (40, 5)] {
        let outcome = Pca::default().atoms(Some(7)).factorize(gaussian(rows, columns), &Context::default());
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains("7 principal components") && error.contains("at most 5"), "{error}");
    }
}

#[test]
fn pca_conforms_and_refuses_a_damaged_state() {
    let (mut registry, data) = (Registry::<f32>::empty(), conformance::sample(12, 90, 3));
    registry.stage::<PcaModel>();
    conformance::check_learner(&Pca::default(), Piece::stage, &data, &registry).unwrap();
    let state = Pca::default().fit(&data, &Context::default()).unwrap().model.save().unwrap();
    assert!(registry.restore(&state.with_vector("mean", &[0.0f32])).is_err());
}
