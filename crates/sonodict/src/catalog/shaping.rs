//! Compression, slicing, cepstra, PCA and the kernel methods.

use super::Catalog;
use sonodict_core::Real;
use sonodict_tfr::{Compress, Resize, Slice};

pub(super) fn add<T: Real>(catalog: &mut Catalog<T>) {
    catalog.stage::<Compress>("compress");
    catalog.stage::<Slice>("slice");
    catalog.stage::<Resize>("resize");
}
