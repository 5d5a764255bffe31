//! What earlier releases stored, brought up to date as it is read: recipe files, pickled estimators and models.
//!
//! No other code knows an old format or an old default. To change the default of a setting, or to add a setting
//! whose default is not the old behaviour, add a row to `OLD_DEFAULTS`.

use serde_json::{Value, json};
use sonodict_core::{Error, Result, State};
use sonodict_pipeline::Catalog;
use sonodict_pipeline::table::Table;

/// The `version` of the recipe files that this release writes. A file without the key has version 1.
pub const RECIPE_VERSION: u64 = 2;

/// A kind of step or front end, one of its keys, and as JSON the value that the key had in version 1 where it was
/// left out. A model file spells out every key that its release knew, so it needs a row only for a new key, under
/// the kind that its fitted step is saved as.
const OLD_DEFAULTS: &[(&str, &str, &str)] = &[
    ("mel", "fmax", "20000.0"),
    ("sparse-nmf", "sparsity", "0.25"),
    ("sparse-pca", "sparsity", "0.25"),
    ("supervised-nmf", "sparsity", "0.1"),
    ("tdl", "sparsity", "0.25"),
];

/// The safeguards that every recipe of version 1 had without naming them, and every model saved from one.
const OLD_SAFEGUARDS: [&str; 3] = ["silence", "bandwidth", "novelty"];

/// The keys of `kind` whose defaults were different in version 1, with those defaults.
pub fn old_defaults(kind: &str) -> Table {
    let rows = OLD_DEFAULTS.iter().filter(|row| row.0 == kind);
    rows.map(|&(_, key, value)| (key.into(), value.parse().unwrap_or_default())).collect()
}

/// Rewrites the document of a recipe file so that it means, in [`RECIPE_VERSION`], what it meant in its own.
pub fn upgrade_recipe(document: &mut Table, catalog: &Catalog) -> Result<()> {
    // Version 1 had no `extends`.
    let implied = if document.contains_key("extends") { 2 } else { 1 };
    let version = document.insert("version".into(), RECIPE_VERSION.into()).unwrap_or(implied.into());
    match version.as_u64() {
        Some(RECIPE_VERSION) => return Ok(()),
        Some(1) if implied == 1 => {}
        Some(newer @ 3..) => {
            let problem = format!("{newer} is newer than this release's {RECIPE_VERSION}");
            return Err(Error::setting("version", problem, "upgrade sonodict"));
        }
        _ => {
            let remedy = format!("write `version = {RECIPE_VERSION}`");
            return Err(Error::setting("version", format!("{version} cannot be used here"), remedy));
        }
    }
    upgrade_front_end(document.entry("front-end").or_insert(json!({})));
    for key in ["steps", "factorize"] {
        document.get_mut(key).into_iter().for_each(|steps| upgrade_steps(steps, catalog));
    }
    if let Some(Value::Array(steps)) = document.get_mut("steps")
        && steps.last().is_some_and(|last| gives_probabilities(last, catalog))
    {
        steps.extend(OLD_SAFEGUARDS.map(|kind| json!({ "kind": kind })));
    }
    Ok(())
}

/// Gives a stored model, or any stored step, the settings that were added after it was saved.
pub fn upgrade_state(state: &mut State) {
    if let Some(Value::Object(settings)) = state.settings.get_mut("settings") {
        fill(settings, old_defaults(&state.kind));
    }
    if let ("model", Some(Value::Object(input))) = (&*state.kind, state.settings.get_mut("input")) {
        input.entry("rates-hz").or_insert(json!([]));
        input.get_mut("front-end").into_iter().for_each(upgrade_front_end);
    }
    if state.kind == "model" {
        state.settings.entry("thresholds").or_insert(json!([]));
    }
    if state.kind == crate::detector::KIND {
        state.parts.iter_mut().for_each(|scale| _ = scale.settings.entry("levelled").or_insert(json!(false)));
    }
    if state.kind == "safeguards" {
        state.settings.entry("steps").or_insert(json!(OLD_SAFEGUARDS));
    }
    state.parts.iter_mut().for_each(upgrade_state);
}

fn upgrade_front_end(front_end: &mut Value) {
    if let Value::Object(table) = front_end {
        fill(table, old_defaults(table.get("kind").and_then(Value::as_str).unwrap_or("cqt")));
    }
}

/// Takes a step, a branch or a list of either. What is none of these is left for the recipe's reader to refuse.
fn upgrade_steps(value: &mut Value, catalog: &Catalog) {
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(|item| upgrade_steps(item, catalog));
            // A step could follow a classifier directly. A join of one branch gives it the same input.
            for step in items.iter_mut().rev().skip(1).filter(|step| gives_probabilities(step, catalog)) {
                *step = json!({ "kind": "join", "branches": [{ "steps": [step.take()] }] });
            }
        }
        Value::Object(table) => {
            fill(table, old_defaults(table.get("kind").and_then(Value::as_str).unwrap_or_default()));
            for key in ["steps", "branches"] {
                table.get_mut(key).into_iter().for_each(|steps| upgrade_steps(steps, catalog));
            }
        }
        _ => {}
    }
}

fn gives_probabilities(step: &Value, catalog: &Catalog) -> bool {
    let kind = step["kind"].as_str().unwrap_or_default();
    ["calibrate", "fuse"].contains(&kind) || catalog.kind(kind).is_some_and(|kind| kind.classifies)
}

fn fill(table: &mut Table, defaults: Table) {
    for (key, value) in defaults {
        table.entry(key).or_insert(value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn upgraded(mut document: Value) -> Result<Value> {
        upgrade_recipe(document.as_object_mut().unwrap(), &Catalog::empty()).map(|()| document)
    }

    #[test]
    fn every_old_default_is_json() {
        for (kind, key, value) in OLD_DEFAULTS {
            assert!(value.parse::<Value>().is_ok(), "{kind}.{key}");
        }
    }

    #[test]
    fn only_a_recipe_without_a_version_gets_old_defaults_and_its_own_values_stay() {
        let branches = json!([{ "steps": [{ "kind": "tdl" }, { "kind": "sparse-nmf", "sparsity": 2 }] }]);
        let mut recipe =
            json!({ "front-end": { "kind": "mel" }, "steps": [{ "kind": "join", "branches": branches }] });
        let old = upgraded(recipe.clone()).unwrap();
        let sparsity = |step: usize| old["steps"][0]["branches"][0]["steps"][step]["sparsity"].clone();
        assert_eq!([sparsity(0), sparsity(1)], [json!(0.25), json!(2)]);
        assert_eq!(old["front-end"]["fmax"], 20000.0);
        recipe["version"] = RECIPE_VERSION.into();
        assert_eq!(upgraded(recipe.clone()).unwrap(), recipe);
    }

    #[test]
    fn an_unknown_version_is_refused() {
        let error = |version: Value| upgraded(json!({ "version": version })).unwrap_err().to_string();
        assert!(error(json!(3)).contains("upgrade sonodict"));
        assert!([json!(0), json!("2"), json!(1.5)].into_iter().all(|v| error(v).contains("version = 2")));
    }

    #[test]
    fn a_stored_step_gets_the_old_default_of_a_key_that_it_lacks() {
        let step = |settings: Value| State::new("tdl").with("settings", &settings);
        let mut state =
            State::new("pipeline").with_part(step(json!({}))).with_part(step(json!({ "sparsity": null })));
        upgrade_state(&mut state);
        let sparsity = |part: usize| state.parts[part].settings["settings"]["sparsity"].clone();
        assert_eq!([sparsity(0), sparsity(1)], [json!(0.25), Value::Null]);
    }
}
