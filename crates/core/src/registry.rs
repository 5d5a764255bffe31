use crate::{Classifier, Clips, DMatrix, Error, Featurizer, Real, Restore, Result, Save, Stage, State};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A fitted value of any of the three roles. As a [`Stage`], a featurizer or a classifier gives
/// clips of one column.
///
/// ```
/// # use sonodict_core::{DMatrix, Piece, Pool, Stage};
/// let piece = Piece::<f32>::featurizer(Pool::default());
/// assert_eq!(piece.transform_matrix(DMatrix::zeros(3, 9).as_view())?.shape(), (3, 1));
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub enum Piece<T = f32> {
    /// Clips to clips.
    Stage(Arc<dyn Stage<T>>),
    /// Clips to vectors.
    Featurizer(Arc<dyn Featurizer<T>>),
    /// Vectors to probabilities.
    Classifier(Arc<dyn Classifier<T>>),
}

impl<T: Real> Piece<T> {
    /// Wraps a stage.
    pub fn stage(stage: impl Stage<T> + 'static) -> Self {
        Self::Stage(Arc::new(stage))
    }

    /// Wraps a featurizer.
    pub fn featurizer(featurizer: impl Featurizer<T> + 'static) -> Self {
        Self::Featurizer(Arc::new(featurizer))
    }

    /// Wraps a classifier.
    pub fn classifier(classifier: impl Classifier<T> + 'static) -> Self {
        Self::Classifier(Arc::new(classifier))
    }
}

impl<T: Real> Save for Piece<T> {
    fn save(&self) -> Result<State> {
        match self {
            Self::Stage(stage) => stage.save(),
            Self::Featurizer(featurizer) => featurizer.save(),
            Self::Classifier(classifier) => classifier.save(),
        }
    }
}

impl<T: Real> Stage<T> for Piece<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        let result = match self {
            Self::Stage(stage) => stage.transform(clips)?,
            Self::Featurizer(featurizer) => Clips::from_columns(featurizer.features(clips)?)?,
            Self::Classifier(classifier) => Clips::from_columns(classifier.clip_probabilities(clips)?)?,
        };
        if result.len() != clips.len() {
            let problem = format!("a step turned {} clips into {}", clips.len(), result.len());
            return Err(Error::data(problem, "make it return one result for each clip"));
        }
        Ok(result)
    }

    fn atoms(&self) -> Option<DMatrix<T>> {
        match self {
            Self::Stage(stage) => stage.atoms(),
            Self::Featurizer(featurizer) => featurizer.atoms(),
            Self::Classifier(_) => None,
        }
    }
}

type Restorer<T> = fn(&State, &Registry<T>) -> Result<Piece<T>>;

/// The types that saved states may name. Add your own to load a model that holds them.
///
/// ```
/// # use sonodict_core::{Pool, Registry, Save};
/// let mut registry = Registry::<f32>::empty();
/// registry.featurizer::<Pool>();
/// let piece = registry.restore(&Pool::default().save()?)?;
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Registry<T = f32> {
    restorers: BTreeMap<&'static str, Restorer<T>>,
}

impl<T: Real> Registry<T> {
    /// A registry that knows no type.
    pub fn empty() -> Self {
        Self { restorers: BTreeMap::new() }
    }

    /// Adds a stage type.
    pub fn stage<S: Stage<T> + Restore + 'static>(&mut self) -> &mut Self {
        self.composite(S::KIND, |state, _| S::restore(state).map(Piece::stage))
    }

    /// Adds a featurizer type.
    pub fn featurizer<F: Featurizer<T> + Restore + 'static>(&mut self) -> &mut Self {
        self.composite(F::KIND, |state, _| F::restore(state).map(Piece::featurizer))
    }

    /// Adds a classifier type.
    pub fn classifier<C: Classifier<T> + Restore + 'static>(&mut self) -> &mut Self {
        self.composite(C::KIND, |state, _| C::restore(state).map(Piece::classifier))
    }

    /// Adds a type that needs the registry to restore its parts.
    pub fn composite(&mut self, kind: &'static str, restore: Restorer<T>) -> &mut Self {
        self.restorers.insert(kind, restore);
        self
    }

    /// Rebuilds the value that `state` describes.
    pub fn restore(&self, state: &State) -> Result<Piece<T>> {
        let restore = self.restorers.get(state.kind.as_str()).ok_or_else(|| {
            Error::data(
                format!("the model has a step of the unknown kind `{}`", state.kind),
                "add its type to the `Registry`, or upgrade sonodict if a newer release saved it",
            )
        })?;
        restore(state, self)
    }
}
