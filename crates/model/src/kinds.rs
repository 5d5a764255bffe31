//! The one list of sonodict's own kinds of step.

use sonodict_core::{Pool, Real, Registry};
use sonodict_kernels::{is_single, same_type};
use sonodict_pipeline::{FittedPipeline, OneClass, Register};
use {
    sonodict_factorize as factorize, sonodict_linear as linear, sonodict_supervised as supervised,
    sonodict_tfr as tfr,
};

/// Adds every kind to a catalog or a registry.
pub fn register_standard<T: Real>(kinds: &mut impl Register<T>) {
    kinds.stage::<tfr::Compress>("compress");
    kinds.stage::<tfr::Slice>("slice");
    kinds.stage::<tfr::Resize>("resize");
    kinds.stage::<tfr::Mfcc>("mfcc");
    kinds.stage::<tfr::Level>("level");
    kinds.stage::<tfr::DropSilence>("drop-silence");
    kinds.stage::<tfr::Describe>("describe");
    kinds.stage::<tfr::Patches>("patches");
    kinds.stage::<tfr::TimeScales>("time-scales");
    kinds.stage::<tfr::Coarsen>("coarsen");
    kinds.stage::<tfr::Weigh>("weigh");

    kinds.factorizer::<factorize::Pca>("pca");
    kinds.factorizer::<factorize::KernelPca>("kernel-pca");
    kinds.factorizer::<factorize::KernelNmf>("kernel-nmf");
    kinds.dictionary::<factorize::Nmf>("nmf");
    kinds.dictionary::<factorize::ConvNmf>("conv-nmf");
    kinds.dictionary::<factorize::KMeans>("k-means");
    kinds.dictionary::<factorize::SparseNmf>("sparse-nmf");
    kinds.dictionary::<factorize::SparsePca>("sparse-pca");

    kinds.learned_stage::<factorize::PatchDictionary>("patch-dictionary");
    kinds.learned_stage::<linear::Standardize>("standardize");
    kinds.learned_stage::<supervised::Tdl>("tdl");
    kinds.learned_stage::<supervised::TaskDrivenPatches>("task-driven-patches");
    kinds.learned_stage::<supervised::SupervisedNmf>("supervised-nmf");
    kinds.learned_stage::<supervised::Mlp>("mlp");

    kinds.featurizer::<Pool>("pool");
    kinds.featurizer::<tfr::Segments>("segments");
    kinds.featurizer::<tfr::HogSpd>("hog-spd");
    kinds.learned_featurizer::<factorize::ClusteredNmf>("clustered-nmf");
    kinds.learned_featurizer::<factorize::Tucker2>("tucker");
    kinds.learned_featurizer::<supervised::SupervisedTucker2>("supervised-tucker");

    kinds.classifier::<OneClass>("one-class");
    kinds.classifier::<linear::Logistic>("logistic");
    kinds.classifier::<linear::Svm>("svm");
    kinds.classifier::<linear::Discriminant>("discriminant");
    kinds.classifier::<linear::GaussianMixtures>("gaussian-mixtures");

    kinds.trainer::<factorize::PatchSampler<T>>();
    kinds.trainer::<factorize::SparseTrainer<T>>();
    kinds.trainer::<factorize::Tucker2Trainer<T>>();
    kinds.trainer::<linear::StandardizeTrainer>();
    kinds.trainer::<supervised::TdlTrainer<T>>();
    kinds.trainer::<supervised::TaskDrivenPatchesTrainer<T>>();
}

/// A registry of every type that sonodict's own steps save. Add yours to it to load a model that has them.
pub fn registry<T: Real>() -> Registry<T> {
    fn standard<T: Real>() -> Registry<T> {
        let mut registry = FittedPipeline::registry();
        register_standard(&mut registry);
        registry
    }
    #[inline(never)]
    fn single() -> Registry {
        standard()
    }
    if const { is_single::<T>() } { same_type(single()) } else { standard() }
}
