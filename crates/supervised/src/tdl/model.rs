//! A dictionary with the classifier that it was trained for.

#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Classifier, Clips, ClipsView, DMatrix, DMatrixView, Dictionary, Featurizer, Pool, Pooled, Real, Restore,
    Result, Save, Stage,
};
use sonodict_factorize::SparseCoder;
use sonodict_linear::LogisticModel;

/// A fitted [`Tdl`](crate::Tdl), in every role:
///
/// | As a | It gives |
/// |---|---|
/// | [`Stage`] | each column's sparse code |
/// | [`Featurizer`] | each clip's codes, pooled as in training |
/// | [`Classifier`] | the probabilities of those features under the classifier that was trained with the atoms. A bare vector is a clip of one column. |
/// | [`Dictionary`] | the atoms |
#[derive(Clone, Debug)]
pub struct TdlModel<T: Real = f32> {
    pub(super) codes: Pooled<SparseCoder<T>>,
    pub(super) classifier: LogisticModel<T>,
}

impl<T: Real> TdlModel<T> {
    /// Rows x atoms.
    pub fn dictionary(&self) -> &DMatrix<T> {
        self.coder().dictionary()
    }

    /// The dictionary with the codes' penalties.
    pub fn coder(&self) -> &SparseCoder<T> {
        &self.codes.inner
    }

    /// The classifier of the [features](Featurizer::features) as they are: the standardiser is folded into its weights.
    pub fn classifier(&self) -> &LogisticModel<T> {
        &self.classifier
    }
}

impl<T: Real> Stage<T> for TdlModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        self.coder().transform(clips)
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        Some(self)
    }

    fn receptive_field(&self) -> Option<usize> {
        self.coder().receptive_field()
    }
}

impl<T: Real> Featurizer<T> for TdlModel<T> {
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        self.codes.features(clips)
    }

    fn pooled_stage(&self) -> Option<(&dyn Stage<T>, &Pool)> {
        Some((self, &self.codes.pool))
    }
}

impl<T: Real> Classifier<T> for TdlModel<T> {
    fn probabilities(&self, vectors: DMatrixView<'_, T>) -> Result<DMatrix<T>> {
        self.clip_probabilities(&*ClipsView::from_columns(vectors)?)
    }

    fn clip_probabilities(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        self.classifier.probabilities(self.features(clips)?.as_view())
    }
}

impl<T: Real> Dictionary<T> for TdlModel<T> {
    fn atoms(&self) -> DMatrix<T> {
        self.dictionary().clone()
    }
}

impl<T: Real> Save for TdlModel<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        Ok(State::new(Self::KIND).with_part(self.codes.save()?).with_part(self.classifier.save()?))
    }
}

impl<T: Real> Restore for TdlModel<T> {
    const KIND: &'static str = "task-driven-dictionary";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        Ok(Self {
            codes: Pooled::restore(state.part(0)?)?,
            classifier: LogisticModel::restore(state.part(1)?)?,
        })
    }
}

sonodict_core::serialized_as_state!(TdlModel<T>);
