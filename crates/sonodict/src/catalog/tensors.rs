//! Tucker-2 and the label-consistent dictionaries.

use super::Catalog;
use sonodict_core::Real;

pub(super) fn add<T: Real>(_catalog: &mut Catalog<T>) {}
