//! The part of the trainer that computes statistics, which is all that a worker needs.

use sonodict_core::{Clips, Error, Featurizer, Pool, Pooling, Real, Result, Stage, Statistics};
#[cfg(feature = "serde")]
use sonodict_core::{Restore, Save, State};
use sonodict_factorize::{PatchGradient, TrainablePatches};
use sonodict_kernels::sum_blocks;
use std::collections::BTreeMap;
use std::ops::Range;

/// The clips that a thread takes at a time.
const BLOCK: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Task<T> {
    pub dictionary: TrainablePatches<T>,
    /// The loss's gradient in each clip's features, once an episode's features are known.
    pub derivatives: Option<BTreeMap<usize, Vec<f64>>>,
}

impl<T: Real> Task<T> {
    /// Each clip's features or, given the derivatives in them, the sums `atoms` and `biases` of the gradient.
    pub fn statistics(&self, ids: &[usize], clips: &Clips<T>) -> Result<Statistics> {
        if ids.len() != clips.len() {
            let problem = format!("there are {} ids for {} clips", ids.len(), clips.len());
            return Err(Error::shape(problem, "give one for each clip"));
        }
        let model = self.dictionary.model();
        let pool = Pool::default().pooling(vec![Pooling::Mean, Pooling::Deviation, Pooling::Max]);
        let features = |block: Range<usize>| {
            let mut statistics = Statistics::default();
            for index in block {
                let features = pool.features(&model.transform(&clips.select(&[index])?)?)?;
                statistics.by_clip.insert(ids[index], features.iter().map(|value| value.as_f64()).collect());
            }
            Ok(statistics)
        };
        let gradient = |block: Range<usize>, derivatives: &BTreeMap<usize, Vec<f64>>| {
            let mut pass = PatchGradient::new(&model);
            for index in block {
                let slope =
                    Vec::from_iter(of_clip(derivatives, ids[index])?.iter().map(|&slope| T::of(slope)));
                pass.add(clips, index, &|activations| pool.backward(activations.as_view(), &slope))?;
            }
            let [atoms, biases] = self.dictionary.gradient(pass).map(|sum| sum.map(T::as_f64));
            Ok(Statistics::default().with_sum("atoms", atoms).with_sum("biases", biases))
        };
        let part = |block| match &self.derivatives {
            None => features(block),
            Some(derivatives) => gradient(block, derivatives),
        };
        sum_blocks(ids.len(), BLOCK, part, |left: Result<Statistics>, right| {
            let mut sum = left?;
            sum.merge(right?).map(|()| sum)
        })
    }

    /// Keeps the derivatives of the clips that are `wanted` alone.
    #[cfg(feature = "serde")]
    pub fn save(&self, wanted: &dyn Fn(usize) -> bool) -> Result<State> {
        let state = State::new("patch-task").with_part(self.dictionary.save());
        let Some(derivatives) = &self.derivatives else { return Ok(state) };
        let mut kept = Statistics::default();
        kept.by_clip.extend(
            derivatives.iter().filter(|&(&id, _)| wanted(id)).map(|(&id, slope)| (id, slope.clone())),
        );
        Ok(state.with_part(kept.save()?))
    }

    #[cfg(feature = "serde")]
    pub fn restore(state: &State) -> Result<Self> {
        let derivatives = state.parts.get(1).map(Statistics::restore).transpose()?.map(|kept| kept.by_clip);
        Ok(Self { dictionary: TrainablePatches::restore(state.part(0)?)?, derivatives })
    }
}

pub(super) fn of_clip(by_clip: &BTreeMap<usize, Vec<f64>>, id: usize) -> Result<&[f64]> {
    by_clip.get(&id).map(Vec::as_slice).ok_or_else(|| {
        Error::data(
            format!("this step knows nothing of clip {id}"),
            "give the trainer all of its next batch, and no more",
        )
    })
}
