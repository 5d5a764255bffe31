//! Settings that follow the length, sample rate and range of the clips.

use crate::data::corpus::Measures;
use serde::{Deserialize, Serialize};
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
    pub(super) fn check(&self) -> Result<()> {
        check::within("least", self.least, f64::MIN..=self.most)
    }

    /// Whether this rule, in a recipe that extends another, takes the place of that one's rule `inherited`.
    pub(super) fn replaces(&self, inherited: &Self) -> bool {
        (&self.key, self.of) == (&inherited.key, inherited.of)
    }

    /// The value for the key, unless the measure is unknown.
    pub(super) fn value(&self, measures: Measures) -> Option<f64> {
        let measure = match self.of {
            Measure::ClipSeconds => measures.clip_seconds,
            Measure::RateHz => measures.rate_hz,
            Measure::InfrasoundHz => measures.infrasound_hz,
            Measure::UltrasoundHz => measures.ultrasound_hz,
        }?;
        Some((self.times * measure.powf(self.power.unwrap_or(1.0))).clamp(self.least, self.most))
    }
}
