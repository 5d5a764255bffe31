use super::*;
use crate::fixtures::*;
use approx::assert_relative_eq;
use sonodict_core::{DMatrix, Restore, Save, conformance};

#[test]
fn pca_agrees_with_scikit_learn() {
    let pca = Pca::default().atoms(Some(4));
    assert!(distance_to_fixture::<f64>(&pca, "pca") < 1e-8);
    for_each_instruction_set(|| assert!(distance_to_fixture::<f32>(&pca, "pca") < 1e-4));
    let model = pca.factors(fixture("seen", 6)).model;
    assert_relative_eq!(model.variances(), fixture("variances", 4).as_slice(), max_relative = 1e-8);
}

#[test]
fn planted_components_are_recovered_from_wide_and_from_tall_data() {
    for (rows, columns) in [(110, 2500), (300, 20)] {
        let data = (gaussian(rows, 3) * gaussian(3, columns)).add_scalar(50.0);
        let factors = Pca::default().factors(data.clone());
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
    let expected = Pca::default().factors(data.clone()).activations;
    for gain in [1e-25, 1e-10, 1e10, 1e25] {
        assert_relative_eq!(
            Pca::default().factors(&data * gain).activations / gain,
            expected,
            epsilon = 1e-3
        );
    }
}

#[test]
fn data_that_never_varies_gives_zeros() {
    for (rows, columns) in [(3, 1), (3, 9), (300, 2)] {
        assert_eq!(
            Pca::default().factors(DMatrix::<f32>::zeros(rows, columns)).activations,
            DMatrix::zeros(1, columns)
        );
    }
}

#[test]
fn too_many_components_are_refused_with_the_number_allowed() {
    for (rows, columns) in [(5, 40), (40, 5)] {
        let error = Pca::default().atoms(Some(7)).complaint(gaussian(rows, columns));
        assert!(error.contains("7 principal components") && error.contains("at most 5"), "{error}");
    }
}

#[test]
fn pca_conforms_and_refuses_a_damaged_state() {
    let data = conformance::sample::<f32>(12, 90, 3);
    Pca::default().conforms_as_stage(&data);
    let state = Pca::default().fitted(&data).model.save().unwrap();
    assert!(PcaModel::<f32>::restore(&state.with_vector("mean", &[0.0f32])).is_err());
}
