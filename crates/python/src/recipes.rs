//! Recipes, which Python holds as TOML text.

use crate::errors::{exception, json};
use pyo3::prelude::*;
use sonodict::{Recipe, legacy};
use std::path::PathBuf;

pub fn parse(text: &str) -> PyResult<Recipe> {
    Recipe::from_toml(text).map_err(exception)
}

#[pyfunction]
pub fn recipe_names() -> Vec<&'static str> {
    Recipe::names().collect()
}

#[pyfunction]
pub fn open_recipe(name_or_path: PathBuf) -> PyResult<String> {
    Ok(Recipe::open(name_or_path).map_err(exception)?.to_toml())
}

/// What `--set KEY=VALUE` does, for each pair in turn.
#[pyfunction]
pub fn set_keys(recipe: &str, settings: Vec<(String, String)>) -> PyResult<String> {
    let changed = settings.iter().try_fold(parse(recipe)?, |recipe, (key, value)| recipe.set(key, value));
    Ok(changed.map_err(exception)?.to_toml())
}

#[pyfunction]
pub fn recipe_version() -> u64 {
    legacy::RECIPE_VERSION
}

/// As JSON, the defaults that a kind of step had before recipes had versions.
#[pyfunction]
pub fn old_defaults(kind: &str) -> PyResult<String> {
    json(serde_json::to_string(&legacy::old_defaults(kind)))
}
