use crate::error::{Error, Result};
use crate::piece::Piece;
use crate::pooled::{self, Pooled};
use crate::roles::{Classifier, Featurizer, Stage};
use crate::save::Restore;
use crate::state::State;
use sonodict_kernels::Real;
use std::collections::BTreeMap;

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
        if state.kind == pooled::KIND {
            return self.restore_pooled(state);
        }
        let restore = self.restorers.get(state.kind.as_str()).ok_or_else(|| {
            Error::data(
                format!("the model has a step of the unknown kind `{}`", state.kind),
                "add its type to the `Registry`, or upgrade sonodict if a newer release saved it",
            )
        })?;
        restore(state, self)
    }

    fn restore_pooled(&self, state: &State) -> Result<Piece<T>> {
        let (inner, pool) = (self.restore(state.part(0)?)?, state.get("settings")?);
        match &inner {
            Piece::Stage(_) => Ok(Piece::featurizer(Pooled { inner, pool })),
            Piece::Featurizer(own) if own.pooled_stage().is_some_and(|(_, own)| *own == pool) => Ok(inner),
            _ => Err(Error::data(
                format!("the model pools a `{}`, which is not known as a stage", state.part(0)?.kind),
                "add its type to the `Registry` as one",
            )),
        }
    }
}
