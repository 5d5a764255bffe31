//! Compression, slicing, cepstra, PCA and the kernel methods.

use super::Catalog;
use sonodict_core::Real;
use sonodict_factorize::{KernelNmf, KernelPca, Pca};
use sonodict_tfr::{Compress, HogSpd, Mfcc, Resize, Slice};

pub(super) fn add<T: Real>(catalog: &mut Catalog<T>) {
    catalog.stage::<Compress>("compress");
    catalog.stage::<Slice>("slice");
    catalog.stage::<Resize>("resize");
    catalog.stage::<Mfcc>("mfcc");
    catalog.featurizer::<HogSpd>("hog-spd");
    catalog.dictionary::<Pca>("pca");
    catalog.dictionary::<KernelPca>("kernel-pca");
    catalog.dictionary::<KernelNmf>("kernel-nmf");
}
