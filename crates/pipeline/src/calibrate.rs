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
        // The loss is convex in the power, and its slope is the expected score less the observed one.
        let (mut low, mut high) = (0.02f64, 20.0f64);
        for _ in 0..30 {
            let middle = (low * high).sqrt();
            let expected = softmax_columns(&scores * middle).map_err(Error::numerical)?.dot(&scores);
            *(if expected > observed { &mut high } else { &mut low }) = middle;
        }
        Ok((low * high).sqrt())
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
