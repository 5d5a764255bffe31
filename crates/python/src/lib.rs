//! `sonodict._native`: the library as the Python package needs it.
//!
//! Settings cross as recipes in TOML and fitted values as saved states, so that one function reaches
//! every learner. `python/sonodict/_native.pyi` declares what is here.
#![cfg(feature = "extension")]
#![forbid(unsafe_code)]

mod arrays;
mod cluster;
mod corpus;
mod cqt;
mod detect;
mod errors;
mod events;
mod fitted;
mod inputs;
mod model;
mod nmf;
mod recipes;
mod run;
mod search;
mod survey;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::cluster::{merge, statistics};
    #[pymodule_export]
    use crate::corpus::{Corpus, scores};
    #[pymodule_export]
    use crate::cqt::Cqt;
    #[pymodule_export]
    use crate::detect::{Predictor, detect};
    #[pymodule_export]
    use crate::events::{EventCorpus, read_annotations};
    #[pymodule_export]
    use crate::fitted::{Fitted, fit};
    #[pymodule_export]
    use crate::inputs::spectrograms;
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::nmf::{choose_atoms, factorize_with, transform_weighted};
    #[pymodule_export]
    use crate::recipes::{old_defaults, open_recipe, recipe_names, recipe_version, set_keys};
    #[pymodule_export]
    use crate::search::{discover, scan, search};
    #[pymodule_export]
    use crate::survey::write_survey;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
