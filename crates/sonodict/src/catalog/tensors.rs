//! Tucker-2 and the label-consistent dictionaries.

use super::Catalog;
use sonodict_core::Real;
use sonodict_factorize::Tucker2;
use sonodict_supervised::{SupervisedNmf, SupervisedTucker2};

pub(super) fn add<T: Real>(catalog: &mut Catalog<T>) {
    catalog.learned_featurizer::<Tucker2>("tucker");
    catalog.learned_featurizer::<SupervisedTucker2>("supervised-tucker");
    catalog.learned_stage::<SupervisedNmf>("supervised-nmf");
}
