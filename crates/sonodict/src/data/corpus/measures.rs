//! What the rules of a recipe follow.

use super::range::{ORDINARY_HZ, Saliences};
use super::{Corpus, Splits};
use sonodict_core::Context;
use sonodict_model::{FrontEnd, Input};
use sonodict_pipeline::safeguards::survey::quantile;
use std::collections::BTreeSet;

/// Measures of a corpus. Arrays have no rate and no frequencies.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measures {
    pub(crate) clip_seconds: Option<f64>,
    pub(crate) rate_hz: Option<f64>,
    /// The lowest frequency of the sounds, if they lie below the ordinary range.
    pub(crate) infrasound_hz: Option<f64>,
    /// A frequency that the sounds lie under, if they reach above the ordinary range.
    pub(crate) ultrasound_hz: Option<f64>,
}

impl Corpus {
    /// Up to `count` of the clips that some split trains on, evenly spread.
    fn sample(&self, count: usize) -> Vec<&Input> {
        let clips: BTreeSet<usize> = match &self.splits {
            Splits::Given(splits) => splits.iter().flat_map(|split| split.train.iter().copied()).collect(),
            Splits::Folds(_) => (0..self.len()).collect(),
        };
        clips.iter().step_by(clips.len().div_ceil(count).max(1)).map(|&clip| &self.inputs[clip]).collect()
    }

    fn measured(&self) -> &(Measures, Saliences) {
        self.measures.get_or_init(|| {
            let median = |values: Vec<f64>| (!values.is_empty()).then(|| quantile(values, 0.5));
            let (seconds, rates): (Vec<_>, Vec<_>) =
                self.sample(48).iter().filter_map(|input| input.measure(&self.reading)).unzip();
            let rates = Vec::from_iter(rates.into_iter().flatten().map(f64::from));
            let (highest_hz, saliences) =
                (0.48 * quantile(rates.clone(), 1.0), Saliences::of(&self.sample(32), self.reading.channel));
            let measures = Measures {
                clip_seconds: median(seconds),
                rate_hz: median(rates),
                infrasound_hz: saliences.below(ORDINARY_HZ.0),
                ultrasound_hz: saliences.above(ORDINARY_HZ.1).map(|hz| highest_hz.min(1.4 * hz)),
            };
            (measures, saliences)
        })
    }

    pub(crate) fn measures(&self) -> Measures {
        self.measured().0
    }

    /// Warns if the sounds lie outside the bands of `front_end`.
    pub(super) fn check_range(&self, front_end: &FrontEnd, ctx: &Context) {
        let bands = front_end.axes().ok().and_then(|axes| axes.frequencies_hz).unwrap_or_default();
        let (&[lowest, .., highest], saliences) = (&bands[..], &self.measured().1) else { return };
        if let Some(hz) = saliences.below(lowest) {
            ctx.warn(format!(
                "much of the sound lies below the lowest band, {lowest:.0} Hz; to take it in, set fmin={:.0}",
                0.6 * hz
            ));
        }
        if let Some(hz) = saliences.above(highest) {
            ctx.warn(format!("much of the sound lies above the highest band, {highest:.0} Hz; to take it in, set fmax={:.0}", 1.25 * hz));
        }
    }
}
