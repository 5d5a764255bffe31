//! Reading a recipe file, and the recipe that it extends.

use super::document::Document;
use super::rules::Rule;
use super::steps::{self, Step};
use super::{Recipe, named};
use serde::Deserialize;
use serde_json::Value;
use sonodict_core::{Error, Result};
use sonodict_model::legacy;
use sonodict_pipeline::Catalog;
use sonodict_pipeline::table::Table;
use std::path::{Path, PathBuf};

/// The longest chain of files that extend one another.
const MOST_BASES: usize = 16;

/// The keys by which a file changes its base, beside those of any recipe.
#[derive(Deserialize)]
struct Extension {
    extends: PathBuf,
    #[serde(default)]
    prepend: Vec<Step>,
    #[serde(default)]
    without: Vec<String>,
    #[serde(default)]
    set: Table,
}

impl Recipe {
    /// A built-in recipe.
    pub fn named(name: &str) -> Result<Self> {
        Self::from_toml(named::text(name)?)
    }

    /// A built-in recipe if `name_or_path` is a plain word, and otherwise the recipe file at that path.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(name_or_path, &super::catalog::catalog())
    }

    /// [`open`](Self::open), for a recipe whose steps `catalog` knows, or that is to take a classifier from it.
    pub fn open_with(name_or_path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self> {
        Files { catalog, folder: Path::new(""), depth: 0 }.open(name_or_path.as_ref())
    }

    /// A recipe from TOML text. A file that it extends is looked for in the current folder.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::from_toml_with(text, &super::catalog::catalog())
    }

    /// A recipe from TOML text whose steps `catalog` knows.
    pub fn from_toml_with(text: &str, catalog: &Catalog) -> Result<Self> {
        Files { catalog, folder: Path::new(""), depth: 0 }.parse(text)
    }
}

struct Files<'a> {
    catalog: &'a Catalog,
    /// Where a relative path starts.
    folder: &'a Path,
    /// How many files have led here.
    depth: usize,
}

impl Files<'_> {
    fn open(&self, name_or_path: &Path) -> Result<Recipe> {
        let depth = self.depth + 1;
        if depth > MOST_BASES {
            let problem = format!("the recipes extend each other in a circle, or over {MOST_BASES} deep");
            return Err(Error::setting("extends", problem, "end the chain in a recipe without it"));
        }
        if let Some(name) = name_or_path.to_str().filter(|name| !name.contains(['.', '/', '\\'])) {
            return Files { depth, ..*self }.parse(named::text(name)?);
        }
        let path = self.folder.join(name_or_path);
        let files = Files { depth, folder: path.parent().unwrap_or(self.folder), ..*self };
        files.parse(&sonodict_io::read_text(&path)?).map_err(|error| match error {
            Error::Setting { key, problem, remedy, .. } => {
                Error::file(&path, format!("`{key}`: {problem}"), remedy)
            }
            other => other.in_file(&path),
        })
    }

    fn parse(&self, text: &str) -> Result<Recipe> {
        let written: toml::Table = text.parse().map_err(unusable)?;
        let Value::Object(mut table) = super::document::to_json("recipe", &written.into())? else {
            unreachable!("a TOML table becomes a JSON object")
        };
        legacy::upgrade_recipe(&mut table, self.catalog)?;
        let recipe = if table.contains_key("extends") {
            let keys = ["extends", "prepend", "without", "set"];
            let (extension, own): (Table, Table) = table.into_iter().partition(|it| keys.contains(&&*it.0));
            self.extended(from_table(extension)?, from_table(own)?)?
        } else {
            let mut document: Document = from_table(table)?;
            document.front_end.get_or_insert_default();
            Recipe::of(document, self.catalog)?
        };
        if recipe.document.steps.is_empty() {
            return Err(Error::setting("steps", "the recipe has none", "add `[[steps]]` tables"));
        }
        recipe.check_rules().map(|()| recipe)
    }

    fn extended(&self, extension: Extension, own: Document) -> Result<Recipe> {
        let mut document = self.open(&extension.extends)?.document;
        if !own.description.is_empty() {
            document.description = own.description;
        }
        let front_end = own.front_end.unwrap_or_default();
        let inherited = document.front_end.get_or_insert_default();
        if front_end.get("kind").is_some_and(|kind| inherited.get("kind") != Some(kind)) {
            inherited.clear();
        }
        inherited.extend(front_end.clone());
        if !own.steps.is_empty() {
            document.steps = steps::with_safeguards_of(own.steps, &document.steps);
            (document.factorize, document.tune) = Default::default();
        }
        document.steps.splice(..0, extension.prepend);
        extension.without.iter().try_for_each(|name| steps::remove(&mut document.steps, name))?;
        document.factorize = own.factorize.or(document.factorize);

        // An inherited rule or search would undo what this file states, or reach for a step that is gone.
        let (mut rules, mut tune) = (std::mem::take(&mut document.rules), std::mem::take(&mut document.tune));
        let mut recipe = Recipe::of(document, self.catalog)?;
        let is_replaced = |rule: &Rule| {
            front_end.contains_key(rule.key.trim_start_matches("front-end."))
                || own.rules.iter().any(|own| own.replaces(rule))
        };
        rules.retain(|rule| recipe.has_key(&rule.key) && !is_replaced(rule));
        tune.retain(|key, _| recipe.has_key(key));
        (recipe.document.rules, recipe.document.tune) = (rules, tune);
        for (key, value) in &extension.set {
            recipe = recipe.pinned(key, &if value == "auto" { Value::Null } else { value.clone() })?;
        }
        recipe.document.rules.extend(own.rules);
        if !own.tune.is_empty() {
            recipe.document.tune = own.tune;
        }
        Ok(recipe)
    }
}

/// Goes through TOML, whose errors name the key.
fn from_table<T: serde::de::DeserializeOwned>(table: Table) -> Result<T> {
    toml::Table::try_from(table).map_err(unusable)?.try_into().map_err(unusable)
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::data(cause.to_string().trim_end(), "correct the recipe")
}
