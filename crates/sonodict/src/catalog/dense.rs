//! NMF, its convolutive form and clustering.

use super::Catalog;
use sonodict_core::Real;

pub(super) fn add<T: Real>(_catalog: &mut Catalog<T>) {}
