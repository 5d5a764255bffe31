//! The standardiser, the classifiers and the multilayer perceptron.

use super::Catalog;
use sonodict_core::Real;
use sonodict_linear::{GaussianMixtures, Logistic, Standardize, Svm};
use sonodict_supervised::Mlp;

pub(super) fn add<T: Real>(catalog: &mut Catalog<T>) {
    catalog.learned_stage::<Standardize>("standardize");
    catalog.learned_stage::<Mlp>("mlp");
    catalog.classifier::<Logistic>("logistic");
    catalog.classifier::<Svm>("svm");
    catalog.classifier::<GaussianMixtures>("gaussian-mixtures");
}
