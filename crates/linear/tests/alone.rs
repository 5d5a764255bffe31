//! A user's program whose only dependency is this crate.

use sonodict_linear::{
    Classifier, Context, DMatrix, Discriminant, Fit, FitWeighted, GaussianMixtures, Labelled, Logistic,
    Result, Scores, Svm, WarmStart,
};

/// Points in noise around the corners of a triangle, and their corners.
fn corners(count: usize, mut seed: u32) -> (DMatrix<f32>, Vec<usize>) {
    let mut noise = move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as f32 / (1 << 24) as f32
    };
    let points = DMatrix::from_fn(2, count, |row, point| f32::from(row == point % 3) + 1.1 * noise());
    (points, (0..count).map(|point| point % 3).collect())
}

fn scores(model: &dyn Classifier<f32>) -> Result<Scores> {
    let (points, truth) = corners(300, 2);
    Scores::new(&truth, &model.predict(points.as_view())?, 3)
}

fn accuracy(learner: impl Fit<f32, Model: Classifier<f32>>) -> Result<f64> {
    let (points, labels) = corners(150, 1);
    Ok(scores(&learner.fit(&Labelled::from_columns(&points, &labels)?, &Context::default())?.model)?.accuracy)
}

#[test]
fn every_classifier_learns_from_a_matrix_and_labels() -> Result<()> {
    let mixtures = GaussianMixtures::default().components(2);
    let found = [
        accuracy(Logistic::default())?,
        accuracy(Svm::default())?,
        accuracy(Discriminant::default())?,
        accuracy(mixtures)?,
    ];
    assert!(found.iter().all(|&accuracy| accuracy > 0.85), "{found:?}");
    Ok(())
}

#[test]
fn weights_raise_the_recall_of_a_class_and_a_warm_start_saves_iterations() -> Result<()> {
    let ((points, labels), ctx) = (corners(150, 1), Context::default());
    let (data, learner) = (Labelled::from_columns(&points, &labels)?, Logistic::default());
    let weights = Vec::from_iter(labels.iter().map(|&label| if label == 2 { 20.0 } else { 1.0 }));
    let (plain, weighted) = (learner.fit(&data, &ctx)?, learner.fit_weighted(&data, &weights, &ctx)?);
    assert!(scores(&weighted.model)?.per_class[2].recall > scores(&plain.model)?.per_class[2].recall);

    let again = learner.fit_from(&weighted.model, &data, Some(&weights), &ctx)?;
    assert!(again.trace.objective.len() < weighted.trace.objective.len());
    Ok(())
}
