//! Pipelines as data.

mod named;
mod rules;
mod steps;
#[cfg(test)]
mod tests;

pub(crate) use rules::Measures;

use crate::catalog::{Catalog, Table, as_table, unknown_key};
use crate::{Corpus, Evaluation, Factorization, FrontEnd, Model, Pipeline, System};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sonodict_core::{Context, DMatrix, Error, Real, Result};
use std::collections::BTreeMap;
use std::path::Path;
use steps::Step;

/// A front end and a pipeline, written as TOML. `docs/recipes.md` describes the format.
///
/// ```
/// use sonodict::Recipe;
///
/// let recipe = Recipe::named("sparse-nmf")?.set("atoms", "64")?;
/// assert!(recipe.to_toml().contains("atoms = 64"));
/// assert!(recipe.set("atom", "64").is_err());
/// # Ok::<(), sonodict::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe(Document);

/// After [`Recipe::resolved`], every table lists all of its keys, with null for "chosen from the data".
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Document {
    description: String,
    /// Absent only in a recipe cut down to its dictionary, which has none of a front end's keys.
    front_end: Option<Table>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules: Vec<rules::Rule>,
    steps: Vec<Step>,
    /// The step that works on a plain matrix, where that is not the first dictionary of `steps`.
    factorize: Option<Step>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    tune: BTreeMap<String, Vec<Value>>,
}

/// The key that swaps classifiers.
const CLASSIFIER: &str = "classifier";

impl From<FrontEnd> for Recipe {
    /// A recipe with no steps, by which a front end's keys can be [`set`](Self::set).
    fn from(front_end: FrontEnd) -> Self {
        Self(Document { front_end: Some(as_table(&front_end)), ..Document::default() })
    }
}

impl Recipe {
    /// The names of the built-in recipes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        named::RECIPES.iter().map(|&(name, _)| name)
    }

    /// A built-in recipe.
    pub fn named(name: &str) -> Result<Self> {
        let (_, text) = named::RECIPES.iter().find(|&&(known, _)| known == name).ok_or_else(|| {
            let known = Self::names().collect::<Vec<_>>().join(", ");
            Error::setting(
                "recipe",
                format!("`{name}` is unknown"),
                format!("give a .toml file or one of {known}"),
            )
        })?;
        Self::from_toml(text)
    }

    /// A built-in recipe if `name_or_path` is a plain word, and otherwise the recipe file at that path.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        if let Some(name) = path.to_str().filter(|name| !name.contains(['.', '/', '\\'])) {
            return Self::named(name);
        }
        Self::from_toml(&sonodict_io::read_text(path)?).map_err(|error| match error {
            Error::Setting { key, problem, remedy, .. } => {
                Error::file(path, format!("`{key}`: {problem}"), remedy)
            }
            other => other.in_file(path),
        })
    }

    /// A recipe from TOML text.
    pub fn from_toml(text: &str) -> Result<Self> {
        let unusable =
            |cause: toml::de::Error| Error::data(cause.to_string().trim_end(), "correct the recipe");
        finite("recipe", &toml::Value::Table(text.parse().map_err(unusable)?))?;
        let mut document: Document = toml::from_str(text).map_err(unusable)?;
        document.front_end.get_or_insert_default();
        let recipe = Self(document).resolved()?;
        if recipe.0.steps.is_empty() {
            return Err(Error::setting("steps", "the recipe has none", "add `[[steps]]` tables"));
        }
        recipe.0.rules.iter().try_for_each(|rule| rule.check(&recipe))?;
        Ok(recipe)
    }

    /// The recipe as TOML, with every setting spelled out.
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
        let mut document = serde_json::to_value(&self.0).unwrap_or_default();
        drop_nulls(&mut document);
        toml::to_string(&document).unwrap_or_default()
    }

    /// One line on what the recipe does.
    pub fn description(&self) -> &str {
        &self.0.description
    }

    /// Sets `key` in the front end and in every step that has it, and drops any rule for it.
    ///
    /// `STEP.key` reaches only the steps of that kind or name. `value` is written as in TOML, though a
    /// word needs no quotes and a list no brackets, and `auto` leaves the choice to the data. The key
    /// `classifier` swaps every classifier for another kind.
    pub fn set(&self, key: &str, value: &str) -> Result<Self> {
        fn parse(key: &str, text: &str) -> Result<Value> {
            Ok(match text.parse::<toml::Value>() {
                Ok(value) => finite(key, &value).map(|()| serde_json::to_value(value).unwrap_or_default())?,
                Err(_) if text == "auto" => Value::Null,
                Err(_) if text.contains(',') => {
                    let items = text.trim_matches(['[', ']']).split(',').map(|item| parse(key, item.trim()));
                    Value::Array(items.collect::<Result<_>>()?)
                }
                Err(_) => text.into(),
            })
        }
        let mut recipe = self.with_value(key, &parse(key, value.trim())?)?;
        recipe.0.rules.retain(|rule| !rule.is_overridden_by(key));
        recipe.0.tune.remove(key);
        Ok(recipe)
    }

    /// Whether [`set`](Self::set) knows `key`.
    pub fn has_key(&self, key: &str) -> bool {
        key == CLASSIFIER || self.value(key).is_some()
    }

    pub(crate) fn with_value(&self, key: &str, value: &Value) -> Result<Self> {
        let mut recipe = self.clone();
        if key == CLASSIFIER {
            steps::swap_classifiers(&mut recipe.0.steps, value)?;
            return recipe.resolved();
        }
        let slots = recipe.slots(key);
        if slots.is_empty() {
            let tables = recipe.tables();
            let known = tables.iter().flat_map(|(_, table)| table.keys().map(String::as_str));
            return Err(unknown_key(key, known.filter(|&key| key != "kind")));
        }
        for slot in slots {
            *slot =
                if slot.is_array() && !value.is_array() { vec![value.clone()].into() } else { value.clone() };
        }
        recipe.resolved()
    }

    /// The front end and every step: the names that each answers to, and its settings.
    fn tables(&mut self) -> Vec<([&str; 2], &mut Table)> {
        let mut tables = Vec::from_iter(self.0.front_end.as_mut().map(|table| (["front-end"; 2], table)));
        steps::collect_tables(&mut self.0.steps, &mut tables);
        tables
    }

    /// The values that `key` stands for.
    fn slots(&mut self, key: &str) -> Vec<&mut Value> {
        let (step, key) = key.split_once('.').map_or((None, key), |(step, key)| (Some(step), key));
        let tables =
            self.tables().into_iter().filter(|(names, _)| step.is_none_or(|step| names.contains(&step)));
        tables.filter_map(|(_, table)| table.get_mut(key)).collect()
    }

    /// The first value that `key` stands for.
    pub(crate) fn value(&self, key: &str) -> Option<Value> {
        self.clone().slots(key).first().map(|slot| (**slot).clone())
    }

    fn resolved(mut self) -> Result<Self> {
        let catalog = Catalog::<f32>::standard();
        self.0.front_end = self.0.front_end.map(FrontEnd::resolve).transpose()?;
        self.0.steps.iter_mut().chain(&mut self.0.factorize).try_for_each(|step| step.resolve(&catalog))?;
        Ok(self)
    }

    /// The front end, before any rule.
    pub fn front_end(&self) -> Result<FrontEnd> {
        FrontEnd::from_table(self.0.front_end.clone().unwrap_or_default())
    }

    /// The steps, before any rule.
    pub fn pipeline<T: Real>(&self) -> Result<Pipeline<T>> {
        steps::build(&self.0.steps, &Catalog::standard())
    }

    /// This recipe with its rules turned into values, from the length and rate of `corpus`'s clips.
    pub fn adapted(&self, corpus: &Corpus) -> Result<Self> {
        let mut recipe = self.clone();
        let rules = std::mem::take(&mut recipe.0.rules);
        rules.iter().try_fold(recipe, |recipe, rule| rule.apply(recipe, corpus.measures()))
    }

    /// The front end and pipeline for `corpus`.
    pub fn system(&self, corpus: &Corpus) -> Result<System> {
        let recipe = self.adapted(corpus)?;
        Ok(System::new(recipe.front_end()?, recipe.pipeline()?).described(recipe.to_toml()))
    }

    /// Cross-validates on the splits of `corpus`.
    pub fn evaluate(&self, corpus: &Corpus, ctx: &Context) -> Result<Evaluation> {
        self.system(corpus)?.evaluate(corpus, ctx)
    }

    /// Fits on all of `corpus`.
    pub fn train(&self, corpus: &Corpus, ctx: &Context) -> Result<Model> {
        self.system(corpus)?.train(corpus, ctx)
    }

    /// The recipe's dictionary step alone, which is all that [`factorize`](Self::factorize) uses.
    pub fn factorization(&self) -> Result<Self> {
        let (step, _) = self.dictionary_step(&Catalog::<f32>::standard())?;
        Ok(Self(Document { steps: vec![step.clone()], ..Document::default() }))
    }

    /// Factorises `data` (rows x columns) as it is, with no compression or scaling. Given a
    /// `dictionary`, it only encodes.
    pub fn factorize<T: Real>(
        &self,
        data: DMatrix<T>,
        dictionary: Option<DMatrix<T>>,
        ctx: &Context,
    ) -> Result<Factorization<T>> {
        let (step, factorize) = self.dictionary_step(&Catalog::standard())?;
        factorize(step.settings.clone(), data, dictionary, ctx)
    }

    fn dictionary_step<T: Real>(
        &self,
        catalog: &Catalog<T>,
    ) -> Result<(&Step, crate::catalog::Factorizer<T>)> {
        let steps = self.0.factorize.iter().chain(steps::flattened(&self.0.steps));
        steps.into_iter().find_map(|step| Some((step, step.kind(catalog).ok()?.factorize?))).ok_or_else(
            || {
                let remedy = "choose a recipe such as nmf, sparse-nmf, pca or kernel-pca";
                Error::setting("recipe", "it has no step that factorises a plain matrix", remedy)
            },
        )
    }

    /// The values that the recipe's `[tune]` table offers for each key.
    pub(crate) fn search_space(&self) -> &BTreeMap<String, Vec<Value>> {
        &self.0.tune
    }
}

/// JSON, which holds settings, has no NaN or infinity and would turn them into "chosen from the data".
fn finite(key: &str, value: &toml::Value) -> Result<()> {
    match value {
        toml::Value::Float(number) if !number.is_finite() => {
            Err(Error::setting(key, format!("{number} cannot be used"), "give a finite number"))
        }
        toml::Value::Array(values) => values.iter().try_for_each(|value| finite(key, value)),
        toml::Value::Table(table) => table.iter().try_for_each(|(key, value)| finite(key, value)),
        _ => Ok(()),
    }
}
