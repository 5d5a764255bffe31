//! The length, rate and frequency range of a corpus's clips, which the rules of a recipe follow.

use super::range::{ORDINARY_HZ, Saliences};
use sonodict_core::Context;
use sonodict_model::{FrontEnd, Input, Reading};
use sonodict_pipeline::safeguards::quantile;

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

pub(super) struct Measured {
    pub(super) measures: Measures,
    saliences: Saliences,
}

impl Measured {
    /// From a few of `clips`, evenly spread.
    pub(super) fn of(clips: &[&Input], reading: &Reading) -> Self {
        let sample =
            |count| Vec::from_iter(clips.iter().copied().step_by(clips.len().div_ceil(count).max(1)));
        let median = |values: Vec<f64>| (!values.is_empty()).then(|| quantile(values, 0.5));
        let (seconds, rates): (Vec<_>, Vec<_>) =
            sample(48).iter().filter_map(|input| input.measure(reading)).unzip();
        let rates = Vec::from_iter(rates.into_iter().flatten().map(f64::from));
        let (highest_hz, saliences) =
            (0.48 * quantile(rates.clone(), 1.0), Saliences::of(&sample(32), reading.channel));
        let measures = Measures {
            clip_seconds: median(seconds),
            rate_hz: median(rates),
            infrasound_hz: saliences.below(ORDINARY_HZ.0),
            ultrasound_hz: saliences.above(ORDINARY_HZ.1).map(|hz| highest_hz.min(1.4 * hz)),
        };
        Self { measures, saliences }
    }

    /// Warns if the sounds lie outside the bands of `front_end`.
    pub(super) fn check_range(&self, front_end: &FrontEnd, ctx: &Context) {
        let bands = front_end.axes().ok().and_then(|axes| axes.frequencies_hz).unwrap_or_default();
        let (&[lowest, .., highest], saliences) = (&bands[..], &self.saliences) else { return };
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
