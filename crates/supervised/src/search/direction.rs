//! Which way a window's features lie from those of the archive. How far they lie is dropped, or every loud and
//! unusual sound would score high.

use sonodict_kernels::{normalize, vectorized};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Direction {
    pub centre: Vec<f32>,
    pub scales: Vec<f32>,
}

impl Direction {
    /// The mean deviation is added to each feature's own, so that one which hardly varies is not blown up.
    pub fn among(windows: &[&Vec<f32>]) -> Self {
        let (count, share) = (windows[0].len(), 1.0 / windows.len() as f32);
        let (mut centre, mut variances) = (vec![0.0; count], vec![0.0f32; count]);
        for window in windows {
            centre.iter_mut().zip(*window).for_each(|(mean, x)| *mean += share * x);
        }
        for window in windows {
            let terms = variances.iter_mut().zip(*window).zip(&centre);
            terms.for_each(|((variance, x), mean)| *variance += share * (x - mean).powi(2));
        }
        let floor = variances.iter().map(|variance| variance.sqrt()).sum::<f32>() / count as f32 + 1e-6;
        Self { centre, scales: variances.iter().map(|variance| (variance.sqrt() + floor).recip()).collect() }
    }

    /// A unit vector, or zeros at the centre itself.
    pub fn of(&self, features: &[f32]) -> Vec<f32> {
        let mut away = features.to_vec();
        vectorized!(|| {
            let terms = away.iter_mut().zip(&self.centre).zip(&self.scales);
            terms.for_each(|((x, mean), scale)| *x = (*x - mean) * scale);
        });
        normalize(&mut away);
        away
    }
}
