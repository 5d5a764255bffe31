//! Standardises a window's features by those of the archive, and scales them to unit length. Without the scaling, every
//! loud and unusual sound would score high.

use sonodict_kernels::normalize;
use sonodict_linear::Moments;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Direction {
    pub centre: Vec<f32>,
    pub scales: Vec<f32>,
}

impl Direction {
    /// The mean deviation is added to each feature's own, so that one which hardly varies is not blown up.
    pub fn new(archive: &Moments) -> Self {
        let deviations = || archive.variances.iter().map(|variance| variance.sqrt());
        let floor = deviations().sum::<f64>() / archive.variances.len() as f64 + 1e-6;
        Self {
            centre: archive.means.iter().map(|&mean| mean as f32).collect(),
            scales: deviations().map(|deviation| (deviation + floor).recip() as f32).collect(),
        }
    }

    fn standardized(&self, features: &[f32]) -> impl Iterator<Item = f32> {
        features.iter().zip(&self.centre).zip(&self.scales).map(|((x, mean), scale)| (x - mean) * scale)
    }

    /// Writes the unit vector of `features`, or zeros at the centre itself.
    pub fn write(&self, features: &[f32], out: &mut [f32]) {
        out.iter_mut().zip(self.standardized(features)).for_each(|(out, x)| *out = x);
        normalize(out);
    }

    /// The inner product of that vector with `weights`.
    pub fn dot(&self, features: &[f32], weights: &[f32]) -> f32 {
        let add =
            |(along, squares): (f32, f32), (x, weight): (f32, &f32)| (along + x * weight, squares + x * x);
        let (along, squares) = self.standardized(features).zip(weights).fold((0.0, 0.0), add);
        if squares > 0.0 { along / squares.sqrt() } else { 0.0 }
    }
}
