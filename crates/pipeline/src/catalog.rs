//! The kinds of step that a recipe can name.

use crate::table::{RecipeSettings, Table, checked, resolve};
use crate::{augment::Augment, class_wise::ClassWise, fitted::FittedPipeline, steps::Pipeline};
use sonodict_core::{
    Classifier, Context, DMatrix, Dictionary, Error, Factorize, Factors, Featurizer, Fit, Fitted, FromAtoms,
    Piece, Real, Registry, Restore, Result, Stage, State, Trace, Trainer,
};
use std::collections::BTreeMap;

const CLASS_WISE: &str = "class-wise";

type Factorizer<T> = fn(Table, DMatrix<T>, Option<DMatrix<T>>, &Context) -> Result<Factors<Piece<T>, T>>;
type RestoreTrainer<T> = fn(&State) -> Result<Box<dyn Trainer<T>>>;

/// What a recipe can do with one kind of step.
#[derive(Clone)]
#[non_exhaustive]
pub struct Kind<T> {
    /// Checks the keys of a step's table, and fills in their defaults.
    pub resolve: fn(Table) -> Result<Table>,
    /// Checks the values, and gives a pipeline of that one step.
    pub build: fn(Table) -> Result<Pipeline<T>>,
    /// For a dictionary: factorises a plain matrix, or only encodes it if the dictionary is given.
    pub factorize: Option<Factorizer<T>>,
    /// Whether the step is a classifier.
    pub classifies: bool,
}

/// The kinds of step that recipes, changes of settings, tuning and model files know. [`Register`] adds one.
#[derive(Clone)]
pub struct Catalog<T = f32> {
    kinds: BTreeMap<&'static str, Kind<T>>,
    registry: Registry<T>,
    trainers: BTreeMap<&'static str, RestoreTrainer<T>>,
}

/// Adds a kind of step by its settings type `S` and the `name` that recipes call it, in place of any of that name.
///
/// A [`Catalog`] takes all that is known of the kind. A [`Registry`] takes only how to restore its fitted
/// value, so one list of kinds also serves a program that predicts, and links no learner into it.
pub trait Register<T: Real> {
    /// A stage that needs no fitting.
    fn stage<S: RecipeSettings + Stage<T> + Restore>(&mut self, name: &'static str);
    /// A featurizer that needs no fitting.
    fn featurizer<S: RecipeSettings + Featurizer<T> + Restore>(&mut self, name: &'static str);
    /// A stage to be fitted.
    fn learned_stage<S: RecipeSettings + Fit<T, Model: Stage<T> + Restore>>(&mut self, name: &'static str);
    /// A featurizer to be fitted.
    fn learned_featurizer<S: RecipeSettings + Fit<T, Model: Featurizer<T> + Restore>>(
        &mut self,
        name: &'static str,
    );
    /// A classifier, which the key `classifier` can then choose.
    fn classifier<S: RecipeSettings + Fit<T, Model: Classifier<T> + Restore>>(&mut self, name: &'static str);
    /// A learned stage that also factorises a plain matrix, and has the key `class-wise`.
    fn dictionary<S: RecipeSettings + Factorize<T, Model: Restore + Dictionary<T>> + FromAtoms<T>>(
        &mut self,
        name: &'static str,
    );
    /// Adds a learner that factorises a plain matrix, but cannot be given its atoms, as PCA cannot.
    fn factorizer<S: RecipeSettings + Factorize<T, Model: Restore>>(&mut self, name: &'static str);
    /// A learner's [`Trainer`], for the workers of a cluster to restore.
    fn trainer<R: Trainer<T> + Restore + 'static>(&mut self);
}

fn take_class_wise(table: &mut Table) -> Result<bool> {
    table.shift_remove(CLASS_WISE).map_or(Ok(false), |value| {
        value.as_bool().ok_or_else(|| {
            Error::setting(CLASS_WISE, format!("{value} cannot be used"), "give true or false")
        })
    })
}

impl<T: Real> Catalog<T> {
    /// A catalog with no kind of step. `sonodict::catalog` gives one with all of ours.
    pub fn empty() -> Self {
        Self { kinds: BTreeMap::new(), registry: FittedPipeline::registry(), trainers: BTreeMap::new() }
    }

    /// The names of the kinds, sorted.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.kinds.keys().copied()
    }

    /// What restores the fitted values of these kinds from a model file.
    pub fn registry(&self) -> &Registry<T> {
        &self.registry
    }

    /// What restores a saved trainer of this [`State::kind`], if it is known.
    pub fn trainer_of(&self, kind: &str) -> Option<RestoreTrainer<T>> {
        self.trainers.get(kind).copied()
    }

    /// The kind that recipes call `name`.
    pub fn kind(&self, name: &str) -> Option<&Kind<T>> {
        self.kinds.get(name)
    }

    /// Adds [`Augment`], which is no fitted step, as the kind `name`.
    pub fn augment(&mut self, name: &'static str) {
        self.add::<Augment>(name, |table| Ok(Pipeline::new().augment(checked(table)?)));
    }

    fn add<S: RecipeSettings>(
        &mut self,
        name: &'static str,
        build: fn(Table) -> Result<Pipeline<T>>,
    ) -> &mut Kind<T> {
        let kind = Kind { resolve: resolve::<S>, build, factorize: None, classifies: false };
        self.kinds.remove(name);
        self.kinds.entry(name).or_insert(kind)
    }
}

impl<T: Real> Register<T> for Registry<T> {
    fn stage<S: RecipeSettings + Stage<T> + Restore>(&mut self, _: &'static str) {
        self.stage::<S>();
    }

    fn featurizer<S: RecipeSettings + Featurizer<T> + Restore>(&mut self, _: &'static str) {
        self.featurizer::<S>();
    }

    fn learned_stage<S: RecipeSettings + Fit<T, Model: Stage<T> + Restore>>(&mut self, _: &'static str) {
        self.stage::<S::Model>();
    }

    fn learned_featurizer<S: RecipeSettings + Fit<T, Model: Featurizer<T> + Restore>>(
        &mut self,
        _: &'static str,
    ) {
        self.featurizer::<S::Model>();
    }

    fn classifier<S: RecipeSettings + Fit<T, Model: Classifier<T> + Restore>>(&mut self, _: &'static str) {
        self.classifier::<S::Model>();
    }

    fn dictionary<S: RecipeSettings + Factorize<T, Model: Restore + Dictionary<T>> + FromAtoms<T>>(
        &mut self,
        _: &'static str,
    ) {
        self.stage::<S::Model>();
    }

    fn factorizer<S: RecipeSettings + Factorize<T, Model: Restore>>(&mut self, _: &'static str) {
        self.stage::<S::Model>();
    }

    fn trainer<R: Trainer<T> + Restore + 'static>(&mut self) {}
}

impl<T: Real> Register<T> for Catalog<T> {
    fn stage<S: RecipeSettings + Stage<T> + Restore>(&mut self, name: &'static str) {
        self.registry.stage::<S>();
        self.add::<S>(name, |table| Ok(Pipeline::new().stage(checked::<S>(table)?)));
    }

    fn featurizer<S: RecipeSettings + Featurizer<T> + Restore>(&mut self, name: &'static str) {
        self.registry.featurizer::<S>();
        self.add::<S>(name, |table| Ok(Pipeline::new().featurizer(checked::<S>(table)?)));
    }

    fn learned_stage<S: RecipeSettings + Fit<T, Model: Stage<T> + Restore>>(&mut self, name: &'static str) {
        self.registry.stage::<S::Model>();
        self.add::<S>(name, |table| Ok(Pipeline::new().learned_stage(checked::<S>(table)?)));
    }

    fn learned_featurizer<S: RecipeSettings + Fit<T, Model: Featurizer<T> + Restore>>(
        &mut self,
        name: &'static str,
    ) {
        self.registry.featurizer::<S::Model>();
        self.add::<S>(name, |table| Ok(Pipeline::new().learned_featurizer(checked::<S>(table)?)));
    }

    fn classifier<S: RecipeSettings + Fit<T, Model: Classifier<T> + Restore>>(&mut self, name: &'static str) {
        self.registry.classifier::<S::Model>();
        self.add::<S>(name, |table| Ok(Pipeline::new().classifier(checked::<S>(table)?))).classifies = true;
    }

    fn dictionary<S: RecipeSettings + Factorize<T, Model: Restore + Dictionary<T>> + FromAtoms<T>>(
        &mut self,
        name: &'static str,
    ) {
        self.registry.stage::<S::Model>();
        let kind = self.add::<S>(name, |mut table| {
            Ok(match (take_class_wise(&mut table)?, checked::<S>(table)?) {
                (true, learner) => Pipeline::new().learned_stage(ClassWise::new(learner)),
                (false, learner) => Pipeline::new().learned_stage(learner),
            })
        });
        kind.resolve = resolve_with_class_wise::<S>;
        kind.factorize =
            Some(|table, data, atoms, ctx| factorize(table, data, atoms, S::model_from_atoms, ctx));
    }

    fn factorizer<S: RecipeSettings + Factorize<T, Model: Restore>>(&mut self, name: &'static str) {
        self.registry.stage::<S::Model>();
        let kind = self.add::<S>(name, |mut table| match take_class_wise(&mut table)? {
            true => Err(Error::setting(CLASS_WISE, "this method's atoms cannot be joined", "turn it off")),
            false => Ok(Pipeline::new().learned_stage(checked::<S>(table)?)),
        });
        kind.resolve = resolve_with_class_wise::<S>;
        kind.factorize = Some(|table, data, atoms, ctx| {
            let refuse = |_: &S, _| {
                Err(Error::data("this method cannot be given a dictionary", "fit it to data instead"))
            };
            factorize(table, data, atoms, refuse, ctx)
        });
    }

    fn trainer<R: Trainer<T> + Restore + 'static>(&mut self) {
        self.trainers.insert(R::KIND, |state| Ok(Box::new(R::restore(state)?)));
    }
}

fn resolve_with_class_wise<S: RecipeSettings>(mut table: Table) -> Result<Table> {
    let class_wise = take_class_wise(&mut table)?;
    Ok(resolve::<S>(table)?.into_iter().chain([(CLASS_WISE.into(), class_wise.into())]).collect())
}

fn factorize<T: Real, S: RecipeSettings + Factorize<T>>(
    mut table: Table,
    data: DMatrix<T>,
    dictionary: Option<DMatrix<T>>,
    from_atoms: fn(&S, DMatrix<T>) -> Result<S::Model>,
    ctx: &Context,
) -> Result<Factors<Piece<T>, T>> {
    if take_class_wise(&mut table)? {
        return Err(Error::setting(CLASS_WISE, "a plain matrix has no classes", "turn it off"));
    }
    let learner = checked::<S>(table)?;
    let Some(dictionary) = dictionary else { return Ok(learner.factorize(data, ctx)?.map(Piece::stage)) };
    let model = Piece::stage(from_atoms(&learner, dictionary)?);
    let activations = model.transform_matrix(data.as_view())?;
    Ok(Factors::new(Fitted::new(model, Trace::default()), activations))
}
