//! Settings as the tables of a recipe.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use sonodict_core::{Error, Result, Settings};

/// The keys and values of one step.
pub type Table = Map<String, Value>;

/// Settings that a recipe can hold: any that serde reads and writes.
pub trait RecipeSettings: Settings + Serialize + DeserializeOwned {}
impl<S: Settings + Serialize + DeserializeOwned> RecipeSettings for S {}

/// Settings as a table, with every key.
pub fn as_table(settings: &impl Serialize) -> Table {
    match serde_json::to_value(settings) {
        Ok(Value::Object(table)) => table,
        _ => Table::new(),
    }
}

/// Reads settings from a table, and blames the first key that is unknown or has an unusable value.
pub fn settings<S: Default + Serialize + DeserializeOwned>(table: Table) -> Result<S> {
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

/// The error for a key that is not among `known`.
pub fn unknown_key<'a>(key: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let known: std::collections::BTreeSet<&str> = known.into_iter().collect();
    Error::setting(
        key,
        "the key is unknown here",
        format!("known keys: {}", Vec::from_iter(known).join(", ")),
    )
}

/// Checks the keys and the types of the values, and fills in the defaults.
pub fn resolve<S: Default + Serialize + DeserializeOwned>(table: Table) -> Result<Table> {
    settings::<S>(table).map(|settings| as_table(&settings))
}

/// Reads settings from a table, and checks their values.
pub fn checked<S: RecipeSettings>(table: Table) -> Result<S> {
    settings::<S>(table).and_then(|settings| settings.check().map(|()| settings))
}
