//! Settings that follow the length, sample rate and range of the clips.

use super::Recipe;
use crate::data::corpus::Measures;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sonodict_core::{Result, check};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Measure {
    ClipSeconds,
    RateHz,
    InfrasoundHz,
    UltrasoundHz,
}

/// Sets `key` to `times * of^power`, kept between `least` and `most`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    pub(super) key: String,
    of: Measure,
    times: f64,
    power: Option<f64>,
    least: f64,
    most: f64,
}

impl Rule {
    pub(super) fn check(&self, recipe: &Recipe) -> Result<()> {
        check::within("least", self.least, f64::MIN..=self.most)?;
        self.apply(
            recipe.clone(),
            Measures {
                clip_seconds: Some(1.0),
                rate_hz: Some(44_100.0),
                infrasound_hz: Some(20.0),
                ultrasound_hz: Some(20_000.0),
            },
        )
        .map(drop)
    }

    /// Leaves the recipe's own value where the measure is unknown.
    pub(super) fn apply(&self, recipe: Recipe, measures: Measures) -> Result<Recipe> {
        let measure = match self.of {
            Measure::ClipSeconds => measures.clip_seconds,
            Measure::RateHz => measures.rate_hz,
            Measure::InfrasoundHz => measures.infrasound_hz,
            Measure::UltrasoundHz => measures.ultrasound_hz,
        };
        let Some(measure) = measure else { return Ok(recipe) };
        let exact = (self.times * measure.powf(self.power.unwrap_or(1.0))).clamp(self.least, self.most);
        // Three digits, so that near-equal sets get one grid and share their cached spectrograms.
        let rounded = format!("{exact:.2e}").parse().unwrap_or(exact);
        let whole = recipe.value(&self.key).is_some_and(|value| value.is_u64());
        recipe.with_value(
            &self.key,
            &if whole { Value::from(exact.round() as u64) } else { Value::from(rounded) },
        )
    }
}
