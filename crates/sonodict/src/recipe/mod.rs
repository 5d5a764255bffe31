//! Pipelines as data, and their tuning. It imports `experiment` and `data`.

pub(crate) mod catalog;
mod document;
mod file;
mod named;
mod rules;
pub(crate) mod separate;
mod steps;
#[cfg(test)]
mod tests;
pub(crate) mod tune;

use crate::data::corpus::{Corpus, Measures};
use crate::experiment::system::System;
use catalog::catalog;
use document::Document;
use serde_json::Value;
use sonodict_core::{Context, DMatrix, Error, Factors, Piece, Real, Result, Source};
use sonodict_kernels::{is_single, same_type};
use sonodict_model::{FrontEnd, InputSpec, Model};
use sonodict_pipeline::table::{self, Table, as_table, unknown_key};
use sonodict_pipeline::{Catalog, Pipeline};
use std::collections::BTreeMap;
use std::sync::Arc;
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
#[derive(Clone)]
pub struct Recipe {
    document: Document,
    catalog: Arc<Catalog>,
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.document == other.document
    }
}

impl std::fmt::Debug for Recipe {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Recipe").field(&self.document).finish()
    }
}

/// The key that swaps classifiers.
const CLASSIFIER: &str = "classifier";
/// The key that swaps the front end.
const FRONT_END: &str = "front-end";

impl From<FrontEnd> for Recipe {
    /// A recipe with no steps, by which a front end's keys can be [`set`](Self::set).
    fn from(front_end: FrontEnd) -> Self {
        let document = Document { front_end: Some(as_table(&front_end)), ..Document::default() };
        Self { document, catalog: Arc::new(catalog()) }
    }
}

impl Recipe {
    /// The names of the built-in recipes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        named::RECIPES.iter().map(|&(name, _)| name)
    }

    fn of(document: Document, catalog: &Catalog) -> Result<Self> {
        Self { document, catalog: Arc::new(catalog.clone()) }.resolved()
    }

    /// The recipe as TOML, with every setting spelled out.
    pub fn to_toml(&self) -> String {
        self.document.to_toml()
    }

    /// One line on what the recipe does.
    pub fn description(&self) -> &str {
        &self.document.description
    }

    /// Whether the recipe learns from normal clips alone, as `novelty` does.
    pub fn is_one_class(&self) -> bool {
        steps::flattened(&self.document.steps).iter().any(|step| step.kind == "one-class")
    }

    /// Sets `key` in the front end and in every step that has it, and keeps rules and tuning from changing it.
    ///
    /// `STEP.key` reaches only the steps of that kind or name. `value` is written as in TOML, though a
    /// word needs no quotes and a list no brackets, and `auto` leaves the choice to the data. The key
    /// `classifier` swaps every classifier for another kind, and `front-end` the front end.
    pub fn set(&self, key: &str, value: &str) -> Result<Self> {
        fn parse(key: &str, text: &str) -> Result<Value> {
            Ok(match text.parse::<toml::Value>() {
                Ok(value) => document::to_json(key, &value)?,
                Err(_) if text == "auto" => Value::Null,
                Err(_) if text.contains(',') => {
                    let items = text.trim_matches(['[', ']']).split(',').map(|item| parse(key, item.trim()));
                    Value::Array(items.collect::<Result<_>>()?)
                }
                Err(_) => text.into(),
            })
        }
        self.pinned(key, &parse(key, value.trim())?)
    }

    /// [`set`](Self::set), with a value that is parsed already.
    fn pinned(&self, key: &str, value: &Value) -> Result<Self> {
        let mut recipe = self.with_value(key, value)?;
        let (before, after) = (self.places(key), recipe.clone());
        let reached =
            |other: &str| other == key || self.places(other).iter().any(|place| before.contains(place));
        // Swapping the classifier or the front end takes its keys away.
        let lost = |other: &str| self.has_key(other) && !after.has_key(other);
        recipe.document.rules.retain(|rule| !reached(&rule.key) && !lost(&rule.key));
        for searched in self.search_space().into_keys().filter(|other| reached(other) || lost(other)) {
            recipe.document.tune.insert(searched, Vec::new());
        }
        Ok(recipe)
    }

    /// Whether [`set`](Self::set) knows `key`.
    pub fn has_key(&self, key: &str) -> bool {
        key == CLASSIFIER || key == FRONT_END || self.value(key).is_some()
    }

    pub(crate) fn with_value(&self, key: &str, value: &Value) -> Result<Self> {
        let mut recipe = self.clone();
        if key == CLASSIFIER {
            steps::swap_classifiers(&mut recipe.document.steps, value, &self.catalog)?;
            return recipe.resolved();
        }
        if key == FRONT_END {
            if self.value("front-end.kind").as_ref() != Some(value) {
                recipe.document.front_end = Some(Table::from_iter([("kind".into(), value.clone())]));
            }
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
        let mut tables =
            Vec::from_iter(self.document.front_end.as_mut().map(|table| ([FRONT_END; 2], table)));
        steps::collect_tables(&mut self.document.steps, &mut tables);
        tables
    }

    /// Which of the tables `key` reaches, with its name there.
    fn places<'k>(&self, key: &'k str) -> Vec<(usize, &'k str)> {
        let (step, key) = key.split_once('.').map_or((None, key), |(step, key)| (Some(step), key));
        let reached = |(names, table): &([&str; 2], &mut Table)| {
            step.is_none_or(|step| names.contains(&step)) && table.contains_key(key)
        };
        self.clone()
            .tables()
            .iter()
            .enumerate()
            .filter(|(_, table)| reached(table))
            .map(|(index, _)| (index, key))
            .collect()
    }

    /// The values that `key` stands for.
    fn slots(&mut self, key: &str) -> Vec<&mut Value> {
        let places = BTreeMap::from_iter(self.places(key));
        let tables = self.tables().into_iter().enumerate();
        tables.filter_map(|(index, (_, table))| table.get_mut(*places.get(&index)?)).collect()
    }

    /// The first value that `key` stands for.
    pub(crate) fn value(&self, key: &str) -> Option<Value> {
        self.clone().slots(key).first().map(|slot| (**slot).clone())
    }

    /// The values to try for each key. An empty list in `[tune]` holds its key as it is.
    fn search_space(&self) -> BTreeMap<String, Vec<Value>> {
        let listed = &self.document.tune;
        let mut space = if listed.values().all(Vec::is_empty) { around(self) } else { listed.clone() };
        space.retain(|key, _| !listed.get(key).is_some_and(Vec::is_empty));
        space
    }

    fn resolved(mut self) -> Result<Self> {
        self.document.front_end = self.document.front_end.map(front_end).transpose()?.as_ref().map(as_table);
        self.document
            .steps
            .iter_mut()
            .chain(&mut self.document.factorize)
            .try_for_each(|step| step.resolve(&self.catalog))?;
        Ok(self)
    }

    /// The front end, before any rule.
    pub fn front_end(&self) -> Result<FrontEnd> {
        front_end(self.document.front_end.clone().unwrap_or_default())
    }

    /// The steps with their safeguards, before any rule and with every setting checked. In `f64`, only sonodict's own kinds are known.
    pub fn pipeline<T: Real>(&self) -> Result<Pipeline<T>> {
        let pipeline = steps::build(&self.document.steps, &self.catalog_in())?;
        pipeline.check().map(|()| pipeline)
    }

    fn catalog_in<T: Real>(&self) -> Arc<Catalog<T>> {
        if const { is_single::<T>() } { same_type(self.catalog.clone()) } else { Arc::new(catalog()) }
    }

    /// This recipe with its rules turned into values, from the length, rate and range of `corpus`'s clips.
    pub fn adapted(&self, corpus: &Corpus) -> Result<Self> {
        self.adapted_to(corpus.measures(), |front_end| corpus.fitted(&front_end))
    }

    /// `fit` fixes the settings of the front end that follow the sample rate.
    pub(crate) fn adapted_to(&self, measures: Measures, fit: impl Fn(FrontEnd) -> FrontEnd) -> Result<Self> {
        self.pipeline::<f32>()?;
        let mut recipe = self.clone();
        let rules = std::mem::take(&mut recipe.document.rules);
        recipe = rules.iter().try_fold(recipe, |recipe, rule| recipe.following(rule, measures))?;
        recipe.document.front_end = Some(as_table(&fit(recipe.front_end()?)));
        Ok(recipe)
    }

    /// Leaves the recipe's own value where the rule's measure is unknown.
    fn following(&self, rule: &rules::Rule, measures: Measures) -> Result<Self> {
        let Some(exact) = rule.value(measures) else { return Ok(self.clone()) };
        if self.value(&rule.key).is_some_and(|value| value.is_u64()) {
            return self.with_value(&rule.key, &Value::from(exact.round() as u64));
        }
        // Three digits, so that near-equal sets get one grid and share their cached spectrograms.
        self.with_value(&rule.key, &Value::from(format!("{exact:.2e}").parse().unwrap_or(exact)))
    }

    /// Tries each rule on ordinary audio, so that a wrong key shows when the recipe is read.
    fn check_rules(&self) -> Result<()> {
        let ordinary = Measures {
            clip_seconds: Some(1.0),
            rate_hz: Some(44_100.0),
            infrasound_hz: Some(20.0),
            ultrasound_hz: Some(20_000.0),
        };
        let check = |rule: &rules::Rule| rule.check().and_then(|()| self.following(rule, ordinary)).map(drop);
        self.document.rules.iter().try_for_each(check)
    }

    /// The front end and pipeline for `corpus`.
    pub fn system(&self, corpus: &Corpus) -> Result<System> {
        let recipe = self.adapted(corpus)?;
        if !self.is_one_class() {
            corpus.require_two_classes()?;
        }
        recipe.system_as_it_is()
    }

    fn system_as_it_is(&self) -> Result<System> {
        let pipeline = self.pipeline()?;
        let safeguards = pipeline.safeguards();
        Ok(System::new(self.front_end()?, pipeline).with_safeguards(&safeguards).described(self.to_toml()))
    }

    /// [`System::train_on`], for a recipe that is [adapted](Self::adapted) already: its rules are not applied.
    pub fn train_on(
        &self,
        data: &dyn Source<f32>,
        classes: &[String],
        spec: InputSpec,
        ctx: &Context,
    ) -> Result<Model> {
        self.system_as_it_is()?.train_on(data, classes, spec, ctx)
    }

    /// The recipe's dictionary step alone, which is all that [`factorize`](Self::factorize) uses.
    pub fn factorization(&self) -> Result<Self> {
        let document = Document { steps: vec![self.dictionary_step()?.clone()], ..Document::default() };
        Ok(Self { document, catalog: self.catalog.clone() })
    }

    /// Factorises `data` (rows x columns) as it is, with no compression or scaling. Given a
    /// `dictionary`, it only encodes. The result's model has the atoms, unless it is a kernel method.
    ///
    /// ```
    /// use sonodict::{Context, DMatrix, Recipe, Stage};
    ///
    /// let recipe = Recipe::named("nmf")?.factorization()?.set("atoms", "2")?;
    /// let factors = recipe.factorize(DMatrix::from_fn(4, 9, |r, c| (r + c) as f32), None, &Context::default())?;
    /// assert_eq!(factors.activations.shape(), (2, 9));
    /// assert_eq!(factors.model.as_dictionary().unwrap().atoms().shape(), (4, 2));
    /// # Ok::<(), sonodict::Error>(())
    /// ```
    pub fn factorize<T: Real>(
        &self,
        data: DMatrix<T>,
        dictionary: Option<DMatrix<T>>,
        ctx: &Context,
    ) -> Result<Factors<Piece<T>, T>> {
        let step = self.dictionary_step()?;
        let factorize = step.kind(&self.catalog_in())?.factorize.ok_or_else(no_dictionary)?;
        factorize(step.settings.clone(), data, dictionary, ctx)
    }

    fn dictionary_step(&self) -> Result<&Step> {
        let mut steps = self.document.factorize.iter().chain(steps::flattened(&self.document.steps));
        steps
            .find(|step| step.kind(&self.catalog).is_ok_and(|kind| kind.factorize.is_some()))
            .ok_or_else(no_dictionary)
    }
}

/// A grid around the recipe's own values of the keys that matter most.
fn around(recipe: &Recipe) -> BTreeMap<String, Vec<Value>> {
    let grid = |(key, factor): (&str, f64)| {
        let value = recipe.value(key)?;
        let centre = value.as_f64().filter(|&centre| centre > 0.0)?;
        let typed = |x: f64| if value.is_u64() { Value::from(x.ceil() as u64) } else { Value::from(x) };
        Some((key.to_string(), [centre / factor, centre, centre * factor].map(typed).to_vec()))
    };
    [("atoms", 2.0), ("sparsity", 2.0), ("c", 10.0)].into_iter().filter_map(grid).collect()
}

fn no_dictionary() -> Error {
    let remedy = "choose a recipe such as nmf, sparse-nmf, pca or kernel-pca";
    Error::setting("recipe", "it has no step that factorises a plain matrix", remedy)
}

fn front_end(mut settings: Table) -> Result<FrontEnd> {
    let kind = settings.shift_remove("kind").unwrap_or("cqt".into());
    match kind.as_str() {
        Some("cqt") => table::settings(settings).map(FrontEnd::Cqt),
        Some("mel") => table::settings(settings).map(FrontEnd::Mel),
        Some("stft") => table::settings(settings).map(FrontEnd::Stft),
        _ => {
            Err(Error::setting("kind", format!("the front end {kind} is unknown"), "choose cqt, mel or stft"))
        }
    }
}
