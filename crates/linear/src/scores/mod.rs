//! How good predictions are, and whether one method's are better than another's.

mod calibration;
mod events;
mod paired;
mod pairs;
pub(crate) mod ranking;
#[cfg(test)]
mod tests;

pub use calibration::calibration_error;
pub use events::{ClassEvent, DetectionScores, EventScores, Timelines, Tolerances};
pub use paired::PairedTest;

use pairs::check_pairs;
use sonodict_core::{Result, Targets};

/// The scores of one class. A ratio with nothing to count is 0.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ClassScores {
    /// The share of the clips given this class that belong to it.
    pub precision: f64,
    /// The share of this class's clips that were given it.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The number of clips that belong to this class.
    pub support: usize,
}

/// The scores of a set of predictions, as scikit-learn defines them.
///
/// ```
/// # use sonodict_linear::Scores;
/// let scores = Scores::new(&[0, 0, 1, 1], &[0, 1, 1, 1], 2)?;
/// assert_eq!((scores.accuracy, scores.confusion[0][1]), (0.75, 1));
/// # Ok::<(), sonodict_linear::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Scores {
    /// The share of right predictions.
    pub accuracy: f64,
    /// The mean recall of the classes that occur in the truth.
    pub balanced_accuracy: f64,
    /// The mean F1 of the classes that occur in the truth or in the predictions.
    pub macro_f1: f64,
    /// The scores of each class.
    pub per_class: Vec<ClassScores>,
    /// The number of clips by true class, then by predicted class.
    pub confusion: Vec<Vec<usize>>,
}

impl Scores {
    /// Scores `predicted` against `truth`. Both hold indices below `classes`.
    pub fn new(truth: &[usize], predicted: &[usize], classes: usize) -> Result<Self> {
        check_pairs(truth.len(), predicted.len())?;
        let support = Targets::new(truth.to_vec(), classes)?.counts();
        let chosen = Targets::new(predicted.to_vec(), classes)?.counts();
        let mut confusion = vec![vec![0; classes]; classes];
        truth.iter().zip(predicted).for_each(|(&truth, &predicted)| confusion[truth][predicted] += 1);

        let ratio = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        let score = |class: usize| ClassScores {
            precision: ratio(confusion[class][class], chosen[class]),
            recall: ratio(confusion[class][class], support[class]),
            f1: ratio(2 * confusion[class][class], chosen[class] + support[class]),
            support: support[class],
        };
        let per_class: Vec<_> = (0..classes).map(score).collect();
        let in_truth = support.iter().filter(|&&count| count > 0).count();
        let in_either = (0..classes).filter(|&class| support[class] + chosen[class] > 0).count();
        Ok(Self {
            accuracy: ratio((0..classes).map(|class| confusion[class][class]).sum(), truth.len()),
            balanced_accuracy: per_class.iter().map(|class| class.recall).sum::<f64>() / in_truth as f64,
            macro_f1: per_class.iter().map(|class| class.f1).sum::<f64>() / in_either as f64,
            per_class,
            confusion,
        })
    }
}
