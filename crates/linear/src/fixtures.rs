//! Data for the tests: scikit-learn's answers from `tests/fixtures/generate.py`, and random classes.

use serde::de::DeserializeOwned;
use sonodict_core::Random;
pub use sonodict_core::fixtures::*;
use sonodict_core::{Clips, DMatrix, Labelled, Real, Targets, serde_json};
pub use sonodict_kernels::for_each_instruction_set;

pub fn fixture<V: DeserializeOwned>(name: &str) -> V {
    let all: serde_json::Value = include_str!("../tests/fixtures/scikit_learn.json").parse().unwrap();
    V::deserialize(&all[name]).unwrap()
}

/// A fixture with a column for each of scikit-learn's samples.
pub fn matrix<T: Real>(name: &str) -> DMatrix<T> {
    let samples: Vec<Vec<f64>> = fixture(name);
    DMatrix::from_fn(samples[0].len(), samples.len(), |row, column| T::of(samples[column][row]))
}

pub fn labelled<T: Real>(vectors: DMatrix<T>, labels: &[usize], classes: usize) -> Labelled<Clips<T>> {
    Labelled::new(Clips::from_columns(vectors).unwrap(), Targets::new(labels.to_vec(), classes).unwrap())
        .unwrap()
}

pub fn training<T: Real>() -> Labelled<Clips<T>> {
    labelled(matrix("train"), &fixture::<Vec<_>>("labels"), 4)
}

/// Unit Gaussians around centres that `seed` does not change, and their labels.
pub fn blobs<T: Real>(features: usize, count: usize, classes: usize, seed: u64) -> (DMatrix<T>, Vec<usize>) {
    let (mut fixed, mut noise) = (Random::new(0, 0), Random::new(seed, 1));
    let centres = DMatrix::from_fn(features, classes, |_, _| fixed.normal::<T>());
    let vectors =
        DMatrix::from_fn(features, count, |row, column| centres[(row, column % classes)] + noise.normal());
    (vectors, (0..count).map(|column| column % classes).collect())
}

#[track_caller]
pub fn assert_close<T: Real>(found: &DMatrix<T>, expected: &DMatrix<T>, tolerance: f64) {
    assert_eq!(found.shape(), expected.shape());
    for (found, expected) in found.iter().zip(expected) {
        assert!((*found - *expected).abs().as_f64() <= tolerance, "{found} is not {expected}");
    }
}

/// Checks a classifier's gradient against finite differences, on three classes.
pub fn assert_gradient_agrees_with_differences<
    F: sonodict_core::Fit<f64, Model: sonodict_core::Classifier<f64>>,
>(
    settings: F,
) {
    use sonodict_core::Classifier;
    let (data, contrast) = (sonodict_core::conformance::sample::<f64>(5, 9, 3), [1.0, -0.3, -0.7]);
    let model = settings.fit(&data, &Default::default()).unwrap().model;
    let vectors = data.clips().clip(1).columns(0, 2) * 0.6 + data.clips().clip(0).columns(0, 2) * 0.4;
    let gradient = model.gradient(vectors.as_view(), &contrast).unwrap().unwrap();
    for at in 0..vectors.len() {
        let score = |step: f64| {
            let mut moved = vectors.clone();
            moved[at] += step;
            let probabilities = model.probabilities(moved.as_view()).unwrap();
            probabilities.iter().zip(contrast.iter().cycle()).map(|(p, weight)| weight * p.ln()).sum::<f64>()
        };
        assert!(((score(1e-5) - score(-1e-5)) / 2e-5 - gradient[at]).abs() < 1e-4 * gradient.amax(), "{at}");
    }
}
