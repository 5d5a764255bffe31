use super::*;
use crate::fixtures::*;
use sonodict_core::Random;
use sonodict_core::{Classifier, Clips, Labelled, conformance};

/// Overlapping classes 0 to 2, of `classes` in all.
fn blobs(features: usize, vectors: usize, classes: usize, scale: f64) -> Labelled<Clips<f64>> {
    let mut random = Random::new(1, 0);
    let value = |row, column| scale * (3.0 + f64::from(row % 3 == column % 3) + random.normal::<f64>());
    labelled(
        DMatrix::from_fn(features, vectors, value),
        &Vec::from_iter((0..vectors).map(|at| at % 3)),
        classes,
    )
}

fn probabilities(data: &Labelled<Clips<f64>>) -> DMatrix<f64> {
    let model = Discriminant::default().classifier_tolerance(1e-10).fitted(data).model;
    model.probabilities(data.clips().matrix()).unwrap()
}

#[test]
fn the_posterior_is_that_of_gaussians_with_one_shrunk_covariance() {
    let data = blobs(5, 120, 3, 1.0);
    let x = data.clips().matrix();
    let means =
        DMatrix::from_fn(5, 3, |row, class| x.row(row).iter().skip(class).step_by(3).sum::<f64>() / 40.0);
    let within = DMatrix::from_fn(5, 120, |row, column| x[(row, column)] - means[(row, column % 3)]);
    let ridge = DMatrix::identity(5, 5) * 0.2 * x.column_variance().sum();
    let precision = ((&within * within.transpose() + ridge) / 120.0).try_inverse().unwrap();
    let scores = DMatrix::from_fn(3, 120, |class, column| {
        let gap = x.column(column) - means.column(class);
        -0.5 * gap.dot(&(&precision * &gap))
    });
    assert!((probabilities(&data) - sonodict_kernels::softmax_columns(scores).unwrap()).amax() < 1e-7);
}

#[test]
fn the_objective_never_rises() {
    let trace = Discriminant::default().fitted(&blobs(60, 90, 3, 1.0)).trace;
    assert!(trace.converged && trace.objective.len() > 2);
    assert!(never_rises(&trace.objective, 0.0));
}

#[test]
fn a_wide_problem_is_solved_by_its_gram_matrix_with_no_iteration() {
    let settings = Discriminant::default().classifier_tolerance(1e-9);
    for vectors in [30, 96, 200] {
        let trace = settings.fitted(&blobs(210, vectors, 3, 1.0)).trace;
        assert!(trace.converged && trace.objective.is_empty(), "{vectors}");
    }
}

#[test]
fn many_classes_get_the_plain_solution_with_no_iteration_whether_vectors_or_features_are_fewer() {
    for (features, vectors) in [(30, 100), (130, 100)] {
        let x = blobs(features, vectors, 3, 1.0).clips().matrix().into_owned();
        let data = labelled(x.clone(), &Vec::from_iter((0..vectors).map(|at| at % 20)), 20);
        let means = DMatrix::from_fn(features, 20, |row, class| {
            x.row(row).iter().skip(class).step_by(20).sum::<f64>() / 5.0
        });
        let within = x.map_with_location(|row, column, value| value - means[(row, column % 20)]);
        let ridge = DMatrix::identity(features, features) * 0.2 * x.column_variance().sum();
        let centred = means.map_with_location(|row, _, mean| mean - x.row(row).mean());
        let expected = ((&within * within.transpose() + ridge).try_inverse().unwrap() * centred).normalize();
        let Fitted { model, trace, .. } = Discriminant::default().fitted(&data);
        assert!(
            trace.objective.is_empty() && (model.weights().transpose().normalize() - expected).amax() < 1e-9
        );
    }
}

#[test]
fn a_compact_model_has_rounded_weights_and_nearly_the_same_probabilities() {
    for vectors in [90, 4200] {
        let data = blobs(40, vectors, 3, 1.0);
        let model = Discriminant::default().compact(true).fitted(&data).model;
        assert!(Rounded::exactly(model.weights().map(|weight| weight as f32).as_slice()).is_some());
        let change = (model.probabilities(data.clips().matrix()).unwrap() - probabilities(&data)).amax();
        assert!(change < 0.03, "{change}");
    }
}

#[test]
fn single_precision_solves_a_wide_problem_with_little_shrinkage() {
    let data = blobs(200, 30, 3, 1.0);
    let narrow = Clips::from_columns(data.clips().matrix().map(|value| value as f32)).unwrap();
    let narrow = Labelled::new(narrow, data.targets().unwrap().clone()).unwrap();
    for shrinkage in [1e-6, 1e-3, 1e6] {
        let (settings, ctx) = (Discriminant::default().shrinkage(shrinkage), Context::default());
        let expected = settings.fit(&data, &ctx).unwrap().model.weights().clone();
        let found = settings.fit(&narrow, &ctx).unwrap().model.weights().map(f64::from);
        assert!((found - &expected).norm() < 0.05 * expected.norm(), "{shrinkage}");
    }
}

#[test]
fn many_features_do_not_drive_probabilities_to_zero() {
    let smallest = probabilities(&blobs(500, 30, 3, 1.0)).min();
    assert!((1e-8..1e-4).contains(&smallest), "{smallest}");
}

#[test]
fn the_scale_of_the_data_does_not_matter() {
    for scale in [1e-10, 1e10] {
        assert!(
            (probabilities(&blobs(9, 30, 3, scale)) - probabilities(&blobs(9, 30, 3, 1.0))).amax() < 1e-6
        );
    }
}

#[test]
fn a_class_with_no_vector_is_never_predicted() {
    assert_eq!(probabilities(&blobs(9, 30, 4, 1.0)).row(3).max(), 0.0);
}

#[test]
fn one_vector_a_class_is_enough() {
    assert!(probabilities(&blobs(9, 3, 3, 1.0)).diagonal().min() > 0.5);
}

#[test]
fn identical_vectors_leave_all_classes_equally_likely() {
    assert!(probabilities(&blobs(4, 6, 3, 0.0)).add_scalar(-1.0 / 3.0).amax() < 1e-12);
}

#[test]
fn the_discriminant_conforms() {
    let data = conformance::sample::<f32>(12, 9, 3);
    Discriminant::default().conforms_as_classifier(&data);
}
