use super::*;
use crate::fixtures::*;
use sonodict_core::{DMatrix, Factorize, Stage, conformance};

/// Five tight clusters; column `n` belongs to cluster `n % 5`.
fn blobs() -> (DMatrix<f64>, DMatrix<f64>) {
    let centres = positive::<f64>(19, 5, 1).add_scalar(-0.5);
    (
        centres.clone(),
        positive::<f64>(19, 150, 2).map_with_location(|row, n, x| centres[(row, n % 5)] + 0.01 * x),
    )
}

#[test]
fn codes_follow_plain_distances_on_every_instruction_set() {
    let (centres, points) =
        (positive::<f32>(9, 13, 3).add_scalar(50.0), positive::<f32>(9, 70, 4).add_scalar(50.0));
    for_each_instruction_set(|| {
        let codes = |soft| {
            let model = KMeans::default().soft(soft).with_dictionary(centres.clone()).unwrap();
            model.transform_matrix(points.as_view()).unwrap()
        };
        let (hard, soft) = (codes(false), codes(true));
        for (column, point) in points.column_iter().enumerate() {
            let distances = DMatrix::from_fn(13, 1, |atom, _| (centres.column(atom) - point).norm());
            assert_eq!(hard.column(column), distances.map(|distance| f32::from(distance == distances.min())));
            assert!(
                (soft.column(column) - distances.map(|distance| (distances.mean() - distance).max(0.0)))
                    .amax()
                    < 1e-4
            );
        }
    });
}

#[test]
fn planted_centres_are_recovered_at_any_scale() {
    let (centres, points) = blobs();
    for scale in [1e-10, 1.0, 1e10] {
        let factors = KMeans::default().atoms(5).factors((&points * scale).cast::<f32>());
        let fit = (factors.model.centres() * factors.activations).cast::<f64>() / scale;
        assert!((fit.columns(0, 5) - &centres).amax() < 0.01 && factors.trace.converged);
    }
}

#[test]
fn spherical_clusters_ignore_length() {
    let points = blobs().1.map_with_location(|_, column, x| x * (1 + column % 7) as f64);
    let factors = KMeans::default().atoms(5).spherical(true).factors(points.clone());
    assert!(factors.model.centres().column_iter().all(|centre| (centre.norm() - 1.0).abs() < 1e-12));
    assert!((factors.model.centres() * factors.activations - &points).norm() < 0.02 * points.norm());
}

#[test]
fn the_trace_never_rises_and_ends_at_the_objective_of_the_factors() {
    let points = positive::<f64>(3, 200, 5);
    let settings = KMeans::default().atoms(8).tolerance(0.0);
    let factors = settings.factors(points.clone());
    let (trace, error) = (factors.trace.objective, factors.model.centres() * factors.activations - &points);
    assert!(trace.len() == 50 && trace.is_sorted_by(|a, b| a >= b) && trace[49] < trace[0]);
    assert!((trace[49] - error.norm_squared() / 2.0).abs() < 1e-9);
    assert!(settings.restarts(8).factors(points).trace.objective[49] <= trace[49]);
}

#[test]
fn identical_points_are_fitted_and_too_few_are_refused() {
    for (value, spherical) in [(0.0f32, false), (0.0, true), (2.0, false), (2.0, true)] {
        let (points, settings) = (DMatrix::from_element(4, 6, value), KMeans::default().spherical(spherical));
        let factors = settings.clone().atoms(3).factors(points.clone());
        assert_eq!(factors.model.centres() * factors.activations, points);
        assert!(settings.atoms(7).complaint(points).contains("`atoms`"));
    }
}

#[test]
fn the_learner_conforms() {
    for (spherical, soft) in [(false, false), (true, false), (true, true)] {
        let settings = KMeans::default().atoms(7).spherical(spherical).soft(soft);
        settings.conforms_as_stage(&conformance::sample::<f32>(12, 60, 3));
    }
}
