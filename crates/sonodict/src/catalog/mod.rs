//! The kinds of step that a recipe can name, by family.

mod classifiers;
mod dense;
mod descriptors;
mod shaping;
mod sparse;
mod tensors;

use crate::{ClassWise, FittedPipeline, Pipeline};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use sonodict_core::{
    Classifier, Context, DMatrix, Error, Featurizer, Fit, Pool, Real, Registry, Restore, Result, Stage, Trace,
};
use sonodict_factorize::Factorize;

/// A registry of every type that sonodict's own steps save. Add yours to it to load a model that has them.
///
/// ```
/// use sonodict::{Pool, Save};
/// let piece = sonodict::registry::<f32>().restore(&Pool::default().save()?)?;
/// # Ok::<(), sonodict::Error>(())
/// ```
pub fn registry<T: Real>() -> Registry<T> {
    Catalog::standard().registry
}

pub(crate) type Table = Map<String, Value>;
pub(crate) const CLASS_WISE: &str = "class-wise";

/// The result of [`Recipe::factorize`](crate::Recipe::factorize).
///
/// ```
/// use sonodict::{Context, DMatrix, Recipe};
///
/// let recipe = Recipe::named("nmf")?.factorization()?.set("atoms", "2")?;
/// let factors = recipe.factorize(DMatrix::from_fn(4, 9, |r, c| (r + c) as f32), None, &Context::default())?;
/// assert_eq!(factors.activations.shape(), (2, 9));
/// # Ok::<(), sonodict::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Factorization<T = f32> {
    /// Rows x atoms. Kernel methods have none.
    pub dictionary: Option<DMatrix<T>>,
    /// Atoms x columns.
    pub activations: DMatrix<T>,
    /// How the objective fell. It is empty when the dictionary was given.
    pub trace: Trace,
}

pub(crate) type Factorizer<T> =
    fn(Table, DMatrix<T>, Option<DMatrix<T>>, &Context) -> Result<Factorization<T>>;

pub(crate) struct Kind<T> {
    pub(crate) name: &'static str,
    /// Checks the keys and the types of the values, and fills in the defaults.
    pub(crate) resolve: fn(Table) -> Result<Table>,
    pub(crate) build: fn(Table) -> Result<Pipeline<T>>,
    pub(crate) factorize: Option<Factorizer<T>>,
    pub(crate) classifies: bool,
}

pub(crate) struct Catalog<T> {
    kinds: Vec<Kind<T>>,
    registry: Registry<T>,
}

/// What `parameters!` gives a type.
pub(crate) trait Settings: Default + Serialize + DeserializeOwned + 'static {}
impl<S: Default + Serialize + DeserializeOwned + 'static> Settings for S {}

pub(crate) fn as_table(settings: &impl Serialize) -> Table {
    match serde_json::to_value(settings) {
        Ok(Value::Object(table)) => table,
        _ => Table::new(),
    }
}

/// Reads settings from a table, and blames the first key that is unknown or has an unusable value.
pub(crate) fn settings<S: Settings>(table: Table) -> Result<S> {
    let parse = |table: Table| serde_json::from_value::<S>(Value::Object(table));
    blame(&table, as_table(&S::default()), &|table| parse(table).map(drop))?;
    parse(table).map_err(|cause| Error::setting("steps", cause, "correct the recipe"))
}

fn blame(table: &Table, known: Table, parse: &dyn Fn(Table) -> serde_json::Result<()>) -> Result<()> {
    table.iter().try_for_each(|(key, value)| {
        if !known.contains_key(key) {
            return Err(unknown_key(key, known.keys().map(String::as_str)));
        }
        parse(Table::from_iter([(key.clone(), value.clone())])).map_err(|cause| {
            Error::setting(key, format!("{value} cannot be used ({cause})"), "correct the value")
        })
    })
}

pub(crate) fn unknown_key<'a>(key: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let known: std::collections::BTreeSet<&str> = known.into_iter().collect();
    Error::setting(
        key,
        "the key is unknown here",
        format!("known keys: {}", Vec::from_iter(known).join(", ")),
    )
}

pub(crate) fn resolve<S: Settings>(table: Table) -> Result<Table> {
    settings::<S>(table).map(|settings| as_table(&settings))
}

fn take_class_wise(table: &mut Table) -> Result<bool> {
    table.shift_remove(CLASS_WISE).map_or(Ok(false), |value| {
        value.as_bool().ok_or_else(|| {
            Error::setting(CLASS_WISE, format!("{value} cannot be used"), "give true or false")
        })
    })
}

impl<T: Real> Catalog<T> {
    pub(crate) fn standard() -> Self {
        let mut catalog = Self { kinds: Vec::new(), registry: Registry::empty() };
        FittedPipeline::register(&mut catalog.registry);
        catalog.featurizer::<Pool>("pool");
        catalog.add::<crate::Augment>("augment", |table| Ok(Pipeline::new().augment(settings(table)?)));
        shaping::add(&mut catalog);
        descriptors::add(&mut catalog);
        dense::add(&mut catalog);
        sparse::add(&mut catalog);
        tensors::add(&mut catalog);
        classifiers::add(&mut catalog);
        catalog
    }

    pub(crate) fn kinds(&self) -> &[Kind<T>] {
        &self.kinds
    }

    fn add<S: Settings>(&mut self, name: &'static str, build: fn(Table) -> Result<Pipeline<T>>) {
        self.kinds.push(Kind { name, resolve: resolve::<S>, build, factorize: None, classifies: false });
    }

    /// A stage that needs no fitting.
    fn stage<S: Settings + Stage<T> + Restore>(&mut self, name: &'static str) {
        self.registry.stage::<S>();
        self.add::<S>(name, |table| Ok(Pipeline::new().stage(settings::<S>(table)?)));
    }

    /// A featurizer that needs no fitting.
    fn featurizer<S: Settings + Featurizer<T> + Restore>(&mut self, name: &'static str) {
        self.registry.featurizer::<S>();
        self.add::<S>(name, |table| Ok(Pipeline::new().featurizer(settings::<S>(table)?)));
    }

    fn learned_stage<S: Settings + Fit<T, Model: Stage<T> + Restore>>(&mut self, name: &'static str) {
        self.registry.stage::<S::Model>();
        self.add::<S>(name, |table| Ok(Pipeline::new().learned_stage(settings::<S>(table)?)));
    }

    fn learned_featurizer<S: Settings + Fit<T, Model: Featurizer<T> + Restore>>(
        &mut self,
        name: &'static str,
    ) {
        self.registry.featurizer::<S::Model>();
        self.add::<S>(name, |table| Ok(Pipeline::new().learned_featurizer(settings::<S>(table)?)));
    }

    fn classifier<S: Settings + Fit<T, Model: Classifier<T> + Restore>>(&mut self, name: &'static str) {
        self.registry.classifier::<S::Model>();
        let build = |table| Ok(Pipeline::new().classifier(settings::<S>(table)?));
        self.kinds.push(Kind { name, resolve: resolve::<S>, build, factorize: None, classifies: true });
    }

    /// A learned stage that also factorises a plain matrix, and can be learned class by class.
    fn dictionary<S: Settings + Factorize<T, Model: Restore>>(&mut self, name: &'static str) {
        self.registry.stage::<S::Model>();
        self.kinds.push(Kind {
            name,
            resolve: |mut table| {
                let class_wise = take_class_wise(&mut table)?;
                Ok(resolve::<S>(table)?.into_iter().chain([(CLASS_WISE.into(), class_wise.into())]).collect())
            },
            build: |mut table| {
                Ok(match (take_class_wise(&mut table)?, settings::<S>(table)?) {
                    (true, learner) => Pipeline::new().learned_stage(ClassWise::new(learner)),
                    (false, learner) => Pipeline::new().learned_stage(learner),
                })
            },
            factorize: Some(factorize::<T, S>),
            classifies: false,
        });
    }
}

fn factorize<T: Real, S: Settings + Factorize<T>>(
    mut table: Table,
    data: DMatrix<T>,
    dictionary: Option<DMatrix<T>>,
    ctx: &Context,
) -> Result<Factorization<T>> {
    if take_class_wise(&mut table)? {
        return Err(Error::setting(CLASS_WISE, "a plain matrix has no classes", "turn it off"));
    }
    let learner = settings::<S>(table)?;
    let (model, activations, trace) = match dictionary {
        Some(dictionary) => {
            let model = learner.with_dictionary(dictionary)?;
            let activations = model.transform(&sonodict_core::Clips::single(data, Default::default())?)?;
            (model, activations.into_matrix(), Trace::default())
        }
        None => {
            learner.factorize(data, ctx).map(|factors| (factors.model, factors.activations, factors.trace))?
        }
    };
    Ok(Factorization { dictionary: model.atoms(), activations, trace })
}
