//! Sparse and task-driven dictionaries.

use super::Catalog;
use sonodict_core::Real;
use sonodict_factorize::{SparseNmf, SparsePca};
use sonodict_supervised::Tdl;

pub(super) fn add<T: Real>(catalog: &mut Catalog<T>) {
    catalog.dictionary::<SparseNmf>("sparse-nmf");
    catalog.dictionary::<SparsePca>("sparse-pca");
    catalog.learned_stage::<Tdl>("tdl");
}
