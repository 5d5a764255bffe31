//! Fitting with sample weights, and from a fitted model.

#[cfg(test)]
mod tests;

use sonodict_core::{Context, Error, Fit, Fitted, Real, Result, Source, Subset, check};

/// A learner that takes sample weights.
///
/// ```
/// use sonodict_linear::*;
/// // The same vector has both labels, and the second counts three times.
/// let data = Labelled::from_columns(DMatrix::<f64>::zeros(1, 2), &[0, 1])?;
/// let model = Logistic::default().fit_weighted(&data, &[1.0, 3.0], &Context::default())?.model;
/// assert!((model.probabilities(data.clips().matrix())?[(1, 0)] - 0.75).abs() < 1e-3);
/// # Ok::<(), Error>(())
/// ```
pub trait FitWeighted<T: Real>: Fit<T> {
    /// As [`Fit::fit`], with the loss of each clip multiplied by its weight. A clip of weight 0 is left out.
    fn fit_weighted(
        &self,
        data: &dyn Source<T>,
        weights: &[f64],
        ctx: &Context,
    ) -> Result<Fitted<Self::Model>>;
}

/// A learner that can go on from a fitted model, on the same data or on new data of the same shape.
pub trait WarmStart<T: Real>: FitWeighted<T> {
    /// As [`Fit::fit`] or, with `weights`, as [`FitWeighted::fit_weighted`], but beginning at `start`.
    fn fit_from(
        &self,
        start: &Self::Model,
        data: &dyn Source<T>,
        weights: Option<&[f64]>,
        ctx: &Context,
    ) -> Result<Fitted<Self::Model>>;
}

/// Checks sample weights, and gives the clips whose weight is above 0 with those weights. An implementation of
/// [`FitWeighted`] begins with it. Without `weights`, every clip weighs 1.
pub fn positively_weighted<'a, T: Real>(
    data: &'a dyn Source<T>,
    weights: Option<&[f64]>,
) -> Result<(Subset<'a, T>, Vec<f64>)> {
    data.require_targets()?;
    let weights = weights.map_or_else(|| vec![1.0; data.len()], <[f64]>::to_vec);
    check::one_for_each_clip("weights", weights.len(), data.len())?;
    if let Some(clip) = weights.iter().position(|weight| !(0.0..=1e12).contains(weight)) {
        let problem = format!("the weight of clip {clip} is {}", weights[clip]);
        return Err(Error::data(problem, "give weights from 0 to 1e12"));
    }
    if weights.iter().all(|&weight| weight < 1e-12) {
        return Err(Error::data("no weight reaches 1e-12", "give some clips a weight of about 1"));
    }
    let (kept, weights) = weights.into_iter().enumerate().filter(|(_, weight)| weight.is_normal()).unzip();
    Ok((Subset::new(data, kept)?, weights))
}
