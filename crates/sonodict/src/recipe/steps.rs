//! The `[[steps]]` tables of a recipe.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sonodict_core::{Error, Real, Result};
use sonodict_pipeline::table::{self, Table};
use sonodict_pipeline::{Catalog, Fusion, Kind, Pipeline, Safeguard};

/// The kinds that hold other steps. The catalog lists neither these nor the safeguards.
const JOIN: &str = "join";
const FUSE: &str = "fuse";
const CALIBRATE: &str = "calibrate";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Step {
    pub(super) kind: String,
    /// Tells two steps of one kind apart in `NAME.key`.
    name: Option<String>,
    #[serde(flatten)]
    pub(super) settings: Table,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    steps: Vec<Step>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    branches: Vec<Branch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Branch {
    weight: Option<f64>,
    #[serde(default)]
    steps: Vec<Step>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct NoKeys {}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Fuse {
    fusion: Fusion,
}

#[derive(Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Calibrate {
    calibration_folds: usize,
}

impl Default for Calibrate {
    fn default() -> Self {
        Self { calibration_folds: 3 }
    }
}

impl Branch {
    fn is_weightless(&self) -> bool {
        self.weight == Some(0.0) || self.steps.last().is_some_and(Step::is_weightless)
    }
}

impl Step {
    /// Whether the step's output counts for nothing, so that the steps which lead to it need not run.
    fn is_weightless(&self) -> bool {
        match self.kind.as_str() {
            "weigh" => self.settings["total-variance"] == 0.0,
            JOIN | FUSE => self.branches.iter().all(Branch::is_weightless),
            _ => false,
        }
    }

    pub(super) fn kind<'c, T: Real>(&self, catalog: &'c Catalog<T>) -> Result<&'c Kind<T>> {
        catalog.kind(&self.kind).ok_or_else(|| {
            let safeguards = Safeguard::ALL.iter().map(|safeguard| safeguard.kind());
            let known: Vec<_> = catalog.names().chain([JOIN, FUSE, CALIBRATE]).chain(safeguards).collect();
            Error::setting(
                "kind",
                format!("`{}` is unknown", self.kind),
                format!("known kinds: {}", known.join(", ")),
            )
        })
    }

    fn safeguard(&self) -> Option<Safeguard> {
        Safeguard::of_kind(&self.kind)
    }

    fn children(&mut self) -> impl Iterator<Item = &mut Vec<Step>> {
        self.branches.iter_mut().map(|branch| &mut branch.steps).chain([&mut self.steps])
    }

    pub(super) fn resolve(&mut self, catalog: &Catalog<f32>) -> Result<()> {
        let resolve = match self.kind.as_str() {
            JOIN => table::resolve::<NoKeys>,
            _ if self.safeguard().is_some() => table::resolve::<NoKeys>,
            FUSE => table::resolve::<Fuse>,
            CALIBRATE => table::resolve::<Calibrate>,
            _ => self.kind(catalog)?.resolve,
        };
        let weighted = self.branches.iter().any(|branch| branch.weight.is_some());
        for (key, present, owners) in [
            ("steps", !self.steps.is_empty(), &[CALIBRATE][..]),
            ("branches", !self.branches.is_empty(), &[JOIN, FUSE]),
            ("weight", weighted, &[FUSE]),
        ] {
            if present && !owners.contains(&self.kind.as_str()) {
                let remedy = format!("move it to a step of kind {}", owners.join(" or "));
                return Err(Error::setting(key, format!("a `{}` step cannot have it", self.kind), remedy));
            }
        }
        self.settings = resolve(std::mem::take(&mut self.settings))?;
        self.children().flatten().try_for_each(|step| step.resolve(catalog))
    }

    fn build<T: Real>(&self, catalog: &Catalog<T>) -> Result<Pipeline<T>> {
        let (start, settings) = (Pipeline::new(), self.settings.clone());
        let (mut weights, mut branches) = (Vec::new(), Vec::new());
        for branch in &self.branches {
            // A weightless branch is built all the same, so that its settings are checked.
            let built = build(&branch.steps, catalog)?;
            if !branch.is_weightless() || self.is_weightless() {
                weights.push(branch.weight.unwrap_or(1.0));
                branches.push(built);
            }
        }
        let built = match self.kind.as_str() {
            JOIN => start.join(branches),
            FUSE => start
                .fuse(table::settings::<Fuse>(settings)?.fusion, weights.into_iter().zip(branches).collect()),
            CALIBRATE => {
                let folds = table::settings::<Calibrate>(settings)?.calibration_folds;
                start.calibrated(build(&self.steps, catalog)?, folds)
            }
            _ => match self.safeguard() {
                Some(safeguard) => start.safeguard(safeguard),
                None => (self.kind(catalog)?.build)(settings)?,
            },
        };
        Ok(built.named(&self.kind, Value::Object(self.settings.clone()).to_string()))
    }
}

pub(super) fn build<T: Real>(steps: &[Step], catalog: &Catalog<T>) -> Result<Pipeline<T>> {
    steps.iter().try_fold(Pipeline::new(), |pipeline, step| Ok(pipeline.then(step.build(catalog)?)))
}

/// `steps`, and then the safeguards of `base` that they lack.
pub(super) fn with_safeguards_of(mut steps: Vec<Step>, base: &[Step]) -> Vec<Step> {
    for safeguard in base.iter().filter(|step| step.safeguard().is_some()) {
        if steps.iter().all(|step| step.kind != safeguard.kind) {
            steps.push(safeguard.clone());
        }
    }
    steps
}

/// Removes every step of this kind or name, nested ones too.
pub(super) fn remove(steps: &mut Vec<Step>, name: &str) -> Result<()> {
    fn remove_all(steps: &mut Vec<Step>, name: &str) {
        steps.retain(|step| step.kind != name && step.name.as_deref() != Some(name));
        steps.iter_mut().flat_map(Step::children).for_each(|steps| remove_all(steps, name));
    }
    let before = flattened(steps).len();
    remove_all(steps, name);
    if flattened(steps).len() == before {
        let problem = format!("no step has the kind or name `{name}`");
        return Err(Error::setting("without", problem, "see the steps with `sonodict recipes`"));
    }
    Ok(())
}

/// Every step, nested ones too, in the order of the text.
pub(super) fn flattened(steps: &[Step]) -> Vec<&Step> {
    let mut all = Vec::new();
    for step in steps {
        all.push(step);
        all.extend(
            step.branches.iter().map(|branch| &branch.steps).chain([&step.steps]).flat_map(|s| flattened(s)),
        );
    }
    all
}

pub(super) fn collect_tables<'a>(steps: &'a mut [Step], tables: &mut Vec<([&'a str; 2], &'a mut Table)>) {
    for Step { kind, name, settings, steps, branches } in steps {
        tables.push(([kind, name.as_deref().unwrap_or(kind)], settings));
        collect_tables(steps, tables);
        branches.iter_mut().for_each(|branch| collect_tables(&mut branch.steps, tables));
    }
}

/// Turns every classifier of another kind into one of kind `wanted`, with default settings.
pub(super) fn swap_classifiers(steps: &mut [Step], wanted: &Value, catalog: &Catalog) -> Result<()> {
    fn swap(steps: &mut [Step], classifiers: &[&str], wanted: &str) {
        for step in steps {
            if classifiers.contains(&step.kind.as_str()) && step.kind != wanted {
                (step.kind, step.settings) = (wanted.into(), Table::new());
            }
            step.children().for_each(|steps| swap(steps, classifiers, wanted));
        }
    }
    let classifiers: Vec<_> =
        catalog.names().filter(|name| catalog.kind(name).is_some_and(|kind| kind.classifies)).collect();
    let kind = wanted.as_str().filter(|kind| classifiers.contains(kind)).ok_or_else(|| {
        Error::setting(
            "classifier",
            format!("{wanted} is unknown"),
            format!("choose from {}", classifiers.join(", ")),
        )
    })?;
    swap(steps, &classifiers, kind);
    Ok(())
}
