//! Descriptors of slices and patches, and the other steps of the default recipe.

use super::Catalog;
use sonodict_core::Real;
use sonodict_factorize::PatchDictionary;
use sonodict_linear::Discriminant;
use sonodict_tfr::{Describe, DropSilence, Level, Patches, Segments, TimeScales, Weigh};

pub(super) fn add<T: Real>(catalog: &mut Catalog<T>) {
    catalog.stage::<Level>("level");
    catalog.stage::<DropSilence>("drop-silence");
    catalog.stage::<Describe>("describe");
    catalog.stage::<Patches>("patches");
    catalog.stage::<TimeScales>("time-scales");
    catalog.stage::<Weigh>("weigh");
    catalog.featurizer::<Segments>("segments");
    catalog.learned_stage::<PatchDictionary>("patch-dictionary");
    catalog.classifier::<Discriminant>("discriminant");
}
