//! The built-in recipes, which live in `recipes/`.

macro_rules! recipes {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../recipes/", $name, ".toml")))),*]
    };
}

pub(super) const RECIPES: &[(&str, &str)] = recipes![
    "default",
    "statistics",
    "pca",
    "sparse-pca",
    "nmf",
    "sparse-nmf",
    "kernel-pca",
    "kernel-nmf",
    "conv-nmf",
    "nmf-clusters",
    "tdl",
    "nonneg-tdl",
    "mlp",
    "mfcc-gmm",
    "hog-spd",
    "tucker",
    "supervised-tucker",
    "supervised-nmf",
];
