//! The built-in recipes, which live in `recipes/`.

use sonodict_core::{Error, Result};

macro_rules! recipes {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../recipes/", $name, ".toml")))),*]
    };
}

pub(super) const RECIPES: &[(&str, &str)] = recipes![
    "default",
    "fast",
    "thorough",
    "robust",
    "novelty",
    "windows",
    "patches",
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

pub(super) fn text(name: &str) -> Result<&'static str> {
    RECIPES.iter().find(|recipe| recipe.0 == name).map(|recipe| recipe.1).ok_or_else(|| {
        let known = Vec::from_iter(RECIPES.iter().map(|recipe| recipe.0)).join(", ");
        Error::setting(
            "recipe",
            format!("`{name}` is unknown"),
            format!("give a .toml file or one of {known}"),
        )
    })
}
