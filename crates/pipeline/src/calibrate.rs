//! Temperature scaling.

use crate::chain::logarithms;
use sonodict_core::{Clips, DMatrix, Error, Real, Result};
use sonodict_kernels::softmax_columns;

/// Log probabilities of clips that their classifier was not fitted on, with the true classes.
#[derive(Default)]
pub(crate) struct HeldOut {
    logarithms: Vec<f64>,
    labels: Vec<usize>,
}

impl HeldOut {
    pub(crate) fn add<T: Real>(&mut self, probabilities: &Clips<T>, labels: &[usize]) {
        self.logarithms.extend(&logarithms(probabilities));
        self.labels.extend(labels);
    }

    /// The power of the probabilities that minimises the cross-entropy, or 1 without evidence.
    pub(crate) fn power(&self) -> Result<f64> {
        let clips = self.labels.len();
        if clips == 0 {
            return Ok(1.0);
        }
        let scores = DMatrix::from_column_slice(self.logarithms.len() / clips, clips, &self.logarithms);
        // Half a clip's worth of belief goes to the runner-up, so that folds without a mistake do not
        // drive confidence to certainty.
        let doubt = 0.5 / (clips + 1) as f64;
        let mut observed = 0.0;
        for (column, &label) in scores.column_iter().zip(&self.labels) {
            let others = column.iter().enumerate().filter(|&(class, _)| class != label);
            observed +=
                (1.0 - doubt) * column[label] + doubt * others.fold(f64::MIN, |best, (_, &s)| best.max(s));
        }
        // The loss is convex in the power. Its slope is the expected score less the observed one, and its curvature is
        // the scores' variance. Newton's steps are kept between powers that are known to be too low and too high.
        let (mut low, mut high, mut power) = (0.02f64, 20.0f64, 1.0);
        for _ in 0..30 {
            let (mut slope, mut curvature) = (-observed, 0.0);
            let probabilities = softmax_columns(&scores * power).map_err(Error::numerical)?;
            for (probabilities, scores) in probabilities.column_iter().zip(scores.column_iter()) {
                let mean = probabilities.dot(&scores);
                slope += mean;
                curvature += probabilities
                    .iter()
                    .zip(scores)
                    .map(|(p, score)| p * (score - mean).powi(2))
                    .sum::<f64>();
            }
            *(if slope > 0.0 { &mut high } else { &mut low }) = power;
            let (last, next) = (power, power - slope / curvature);
            power = if (low..=high).contains(&next) { next } else { (low * high).sqrt() };
            if (power - last).abs() < 1e-7 * last {
                break;
            }
        }
        Ok(power)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_classifier_that_is_right_three_times_in_four_ends_that_confident() {
        let probabilities =
            Clips::from_columns(DMatrix::from_fn(2, 400, |class, _| [0.99, 0.01][class])).unwrap();
        let labels: Vec<usize> = (0..400).map(|clip| usize::from(clip % 4 == 0)).collect();
        let mut held_out = HeldOut::default();
        held_out.add(&probabilities, &labels);
        let confidence = softmax_columns(logarithms(&probabilities) * held_out.power().unwrap()).unwrap()[0];
        assert!((confidence - 0.75).abs() < 0.005, "{confidence}");
    }
}
