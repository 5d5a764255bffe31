//! Descriptors of slices and patches.

use super::Catalog;
use sonodict_core::Real;

pub(super) fn add<T: Real>(_catalog: &mut Catalog<T>) {}
