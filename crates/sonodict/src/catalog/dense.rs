//! NMF, its convolutive form and clustering.

use super::Catalog;
use sonodict_core::Real;
use sonodict_factorize::{ClusteredNmf, ConvNmf, KMeans, Nmf};

pub(super) fn add<T: Real>(catalog: &mut Catalog<T>) {
    catalog.dictionary::<Nmf>("nmf");
    catalog.dictionary::<ConvNmf>("conv-nmf");
    catalog.dictionary::<KMeans>("k-means");
    catalog.learned_featurizer::<ClusteredNmf>("clustered-nmf");
}
