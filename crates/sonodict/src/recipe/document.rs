//! What a recipe file holds.

use super::rules::Rule;
use super::steps::Step;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sonodict_core::{Error, Result};
use sonodict_model::legacy::RECIPE_VERSION;
use sonodict_pipeline::table::Table;
use std::collections::BTreeMap;

/// In a `Recipe`, every table lists all of its keys, with null for "chosen from the data".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Document {
    pub version: u64,
    pub description: String,
    /// Absent only in a recipe cut down to its dictionary, which has none of a front end's keys.
    pub front_end: Option<Table>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    pub steps: Vec<Step>,
    /// The step that works on a plain matrix, where that is not the first dictionary of `steps`.
    pub factorize: Option<Step>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tune: BTreeMap<String, Vec<Value>>,
}

impl Default for Document {
    fn default() -> Self {
        Self {
            version: RECIPE_VERSION,
            description: String::new(),
            front_end: None,
            rules: Vec::new(),
            steps: Vec::new(),
            factorize: None,
            tune: BTreeMap::new(),
        }
    }
}

impl Document {
    /// TOML has no null, so a key that is chosen from the data is left out.
    pub fn to_toml(&self) -> String {
        fn drop_nulls(value: &mut Value) {
            match value {
                Value::Object(table) => {
                    table.retain(|_, value| !value.is_null());
                    table.values_mut().for_each(drop_nulls);
                }
                Value::Array(values) => values.iter_mut().for_each(drop_nulls),
                _ => {}
            }
        }
        let mut document = serde_json::to_value(self).unwrap_or_default();
        drop_nulls(&mut document);
        toml::to_string(&document).unwrap_or_default()
    }
}

/// Refuses NaN and infinity, which JSON would turn into null, and so into "chosen from the data".
pub(super) fn to_json(key: &str, value: &toml::Value) -> Result<Value> {
    match value {
        toml::Value::Float(number) if !number.is_finite() => {
            Err(Error::setting(key, format!("{number} cannot be used"), "give a finite number"))
        }
        toml::Value::Array(values) => values.iter().map(|value| to_json(key, value)).collect(),
        toml::Value::Table(table) => {
            table.iter().map(|(key, value)| Ok((key, to_json(key, value)?))).collect()
        }
        plain => Ok(serde_json::to_value(plain).unwrap_or_default()),
    }
}
