//! The windows of a short-time transform.

use sonodict_core::{Error, Result, check};
use std::f64::consts::TAU;

/// The weights that a frame is multiplied by. The named windows are periodic, as those of librosa and of
/// SciPy's `get_window` are.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Window {
    /// The raised cosine.
    Hann,
    /// The root of Hann's, whose squares add up to one at a hop of half the window.
    SqrtHann,
    /// Hamming's, with the coefficients 0.54 and 0.46.
    Hamming,
    /// Blackman's, whose side lobes are 58 dB down.
    Blackman,
    /// The four-term Blackman-Harris window, whose side lobes are 92 dB down.
    BlackmanHarris,
    /// A triangle.
    Bartlett,
    /// All ones.
    Rectangular,
    /// Kaiser's, with its beta from 0 to 40. A larger beta lowers the side lobes and widens the main one.
    Kaiser(f64),
    /// Any weights, one for each sample of the window.
    Custom(Vec<f64>),
}

impl Window {
    /// The weights of a window of `length` samples. Custom weights of another length are interpolated.
    pub(crate) fn weights(&self, length: usize) -> Vec<f64> {
        let cosines = |place: f64, terms: &[f64]| {
            terms
                .iter()
                .enumerate()
                .map(|(order, term)| term * (TAU * order as f64 * place).cos())
                .sum::<f64>()
        };
        let weight = |sample: usize| {
            let place = sample as f64 / length as f64;
            match self {
                Self::Hann => (TAU / 2.0 * place).sin().powi(2),
                Self::SqrtHann => (TAU / 2.0 * place).sin(),
                Self::Hamming => cosines(place, &[0.54, -0.46]),
                Self::Blackman => cosines(place, &[0.42, -0.5, 0.08]),
                Self::BlackmanHarris => cosines(place, &[0.35875, -0.48829, 0.14128, -0.01168]),
                Self::Bartlett => 1.0 - (2.0 * place - 1.0).abs(),
                Self::Rectangular => 1.0,
                Self::Kaiser(beta) => {
                    bessel(beta * (1.0 - (2.0 * place - 1.0).powi(2)).sqrt()) / bessel(*beta)
                }
                Self::Custom(weights) => {
                    let at = sample as f64 * weights.len() as f64 / length as f64;
                    let (before, after) = (weights[at as usize], weights[(at as usize + 1) % weights.len()]);
                    before + at.fract() * (after - before)
                }
            }
        };
        (0..length).map(weight).collect()
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Kaiser(beta) => check::within("window", *beta, 0.0..=40.0),
            Self::Custom(weights) => {
                weights.iter().try_for_each(|&weight| check::within("window", weight, -1e6..=1e6))?;
                let (sum, size) = (weights.iter().sum::<f64>(), weights.iter().map(|w| w.abs()).sum::<f64>());
                if sum < 1e-6 || sum < 0.1 * size {
                    let problem = format!("its weights add up to {sum}");
                    return Err(Error::setting("window", problem, "give weights that are mostly positive"));
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// The modified Bessel function of order zero, for `x` up to 40.
pub(crate) fn bessel(x: f64) -> f64 {
    (1..60).rev().fold(1.0, |tail, k| 1.0 + tail * (x / f64::from(2 * k)).powi(2))
}
