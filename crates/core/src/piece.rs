use crate::clips::Clips;
use crate::dictionary::Dictionary;
use crate::error::{Error, Result};
use crate::roles::{Classifier, Featurizer, Stage};
use crate::save::Save;
#[cfg(feature = "serde")]
use crate::{pooled, state::State};
use nalgebra::DMatrix;
use sonodict_kernels::Real;
use std::any::Any;
use std::sync::Arc;

/// A fitted value of any of the three roles. As a [`Stage`], a featurizer or a classifier gives
/// clips of one column.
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

    /// The fitted value, if it is an `M`. The stage of a featurizer that pools one is found too.
    pub fn downcast_ref<M: Any>(&self) -> Option<&M> {
        let (own, pooled): (&dyn Any, _) = match self {
            Self::Stage(stage) => (&**stage, None),
            Self::Featurizer(featurizer) => (&**featurizer, featurizer.pooled_stage()),
            Self::Classifier(classifier) => (&**classifier, None),
        };
        own.downcast_ref().or_else(|| {
            let stage: &dyn Any = pooled?.0;
            // A pooled stage that was loaded is a piece itself.
            stage.downcast_ref().or_else(|| stage.downcast_ref::<Self>()?.downcast_ref())
        })
    }
}

impl<T: Real> std::fmt::Debug for Piece<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Stage(stage) => write!(f, "Stage({})", stage.type_name()),
            Self::Featurizer(featurizer) => write!(f, "Featurizer({})", featurizer.type_name()),
            Self::Classifier(classifier) => write!(f, "Classifier({})", classifier.type_name()),
        }
    }
}

impl<T: Real> Save for Piece<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        match self {
            Self::Stage(stage) => stage.save(),
            // The stage's own state would come back as a stage.
            Self::Featurizer(featurizer) => match featurizer.pooled_stage() {
                Some((stage, pool)) => pooled::save(stage, pool),
                None => featurizer.save(),
            },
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
            return Err(Error::shape(problem, "make it return one result for each clip"));
        }
        Ok(result)
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        match self {
            Self::Stage(stage) => stage.as_dictionary(),
            Self::Featurizer(featurizer) => featurizer.feature_dictionary(),
            Self::Classifier(_) => None,
        }
    }

    fn receptive_field(&self) -> Option<usize> {
        if let Self::Stage(stage) = self { stage.receptive_field() } else { None }
    }

    fn locate(&self, clip: &Clips<T>, output: &Clips<T>, evidence: &DMatrix<T>) -> Option<DMatrix<T>> {
        match self {
            Self::Stage(stage) => stage.locate(clip, output, evidence),
            Self::Featurizer(featurizer) => {
                featurizer.locate_features(clip, output.as_slice(), evidence.as_slice())
            }
            Self::Classifier(_) => None,
        }
    }
}
