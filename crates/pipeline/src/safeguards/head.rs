//! A pipeline's last step, with its novelty, on all of the features or on some.

use super::novelty::{Novelty, columns};
use crate::chain::{Chain, logarithms};
use sonodict_core::{Clips, DMatrix, Featurizer, Pool, Real, Result, Save, Stage, check};
use std::borrow::Cow;

/// What a fitted pipeline says of some clips.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Classification<T = f32> {
    /// Classes x clips.
    pub probabilities: DMatrix<T>,
    /// How unlike the training clips each clip is, if the pipeline [can tell](super::Safeguard::Novelty).
    pub novelty: Option<Vec<f32>>,
}

pub(crate) struct Head<T> {
    /// The features that it takes, if not all.
    pub rows: Option<Rows>,
    pub chain: Chain<T>,
    pub novelty: Option<Novelty>,
}

impl<T: Real> Head<T> {
    /// The rows of `features` that it takes.
    pub(super) fn select<'f>(&self, features: &'f Clips<T>) -> Result<Cow<'f, Clips<T>>> {
        let kept = self.rows.as_ref().map(|rows| rows.transform(features)).transpose()?;
        let kept = kept.map_or(Cow::Borrowed(features), Cow::Owned);
        self.novelty.iter().try_for_each(|novelty| check::rows(kept.rows(), novelty.features()))?;
        Ok(kept)
    }

    pub(super) fn classify(&self, features: &Clips<T>) -> Result<Classification<T>> {
        // Novelty reads the probabilities before the temperature, which may drive them to zero.
        let (features, [classifier, temperature]) =
            (self.select(features)?, self.chain.split_at_temperature());
        let raw = classifier.transform(&features)?;
        let mut probabilities = temperature.transform(&raw)?.into_matrix();
        let Some(novelty) = &self.novelty else { return Ok(Classification { probabilities, novelty: None }) };
        let novelty = novelty.of(&vectors(&features)?, &logarithms(&raw));
        for (column, &novelty) in probabilities.as_mut_slice().chunks_exact_mut(raw.rows()).zip(&novelty) {
            let (trust, chance) = (T::of(trust(novelty).into()), T::one() / T::of(column.len() as f64));
            column.iter_mut().for_each(|own| *own = trust * *own + (T::one() - trust) * chance);
        }
        Ok(Classification { probabilities, novelty: Some(novelty) })
    }
}

/// The weight of the classifier's probabilities against chance. Some is always left, so no label changes.
fn trust(novelty: f32) -> f32 {
    const HALVED_AT: f32 = 1.2;
    (1.0 + (novelty / HALVED_AT).powi(8)).recip().max(0.01)
}

/// The mean column of each clip, one after another.
pub(crate) fn vectors<T: Real>(features: &Clips<T>) -> Result<Cow<'_, [T]>> {
    if features.columns() == features.len() {
        return Ok(Cow::Borrowed(features.as_slice()));
    }
    Ok(Cow::Owned(Pool::default().features(features)?.data.into()))
}

/// Keeps some rows.
#[derive(Clone)]
pub(crate) struct Rows(pub Vec<usize>);

impl Save for Rows {}

impl<T: Real> Stage<T> for Rows {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        let needed = self.0.iter().max().map_or(0, |last| last.saturating_add(1));
        check::rows(clips.rows(), clips.rows().max(needed))?;
        let mut kept = Vec::with_capacity(self.0.len() * clips.columns());
        for column in clips.as_slice().chunks_exact(clips.rows()) {
            kept.extend(self.0.iter().map(|&row| column[row]));
        }
        clips.with_columns(DMatrix::from_vec(self.0.len(), clips.columns(), kept))
    }

    fn locate(&self, clip: &Clips<T>, _: &Clips<T>, evidence: &DMatrix<T>) -> Option<DMatrix<T>> {
        let mut located = DMatrix::zeros(clip.rows(), clip.columns());
        for (column, own) in columns(evidence).enumerate() {
            self.0.iter().zip(own).for_each(|(&row, &own)| located[(row, column)] += own);
        }
        Some(located)
    }
}
