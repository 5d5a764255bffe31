//! The standardiser, the classifiers and the multilayer perceptron.

use super::Catalog;
use sonodict_core::Real;
use sonodict_linear::{Logistic, Standardize};

pub(super) fn add<T: Real>(catalog: &mut Catalog<T>) {
    catalog.learned_stage::<Standardize>("standardize");
    catalog.classifier::<Logistic>("logistic");
}
