//! How well scores rank the cases that hold a class.

/// The area under the ROC curve and the average precision, as scikit-learn defines them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct RankingScores {
    /// The chance that a case with the class scores above one without. A tie counts half.
    pub auc: f64,
    /// The mean, over the cases with the class, of the precision down to their score.
    pub average_precision: f64,
    /// The cases with the class.
    pub support: usize,
}

impl RankingScores {
    /// From each case's score and whether it holds the class. There are none unless some do and some do not.
    pub fn new(cases: impl IntoIterator<Item = (f32, bool)>) -> Option<Self> {
        let mut cases = Vec::from_iter(cases);
        cases.sort_by(|one, other| other.0.total_cmp(&one.0));
        let (mut right, mut wrong, mut area, mut precisions) = (0.0, 0.0, 0.0, 0.0);
        for tie in cases.chunk_by(|one, other| one.0 == other.0) {
            let holding = tie.iter().filter(|case| case.1).count() as f64;
            area += (tie.len() as f64 - holding) * (right + holding / 2.0);
            (right, wrong) = (right + holding, wrong + tie.len() as f64 - holding);
            precisions += holding * right / (right + wrong);
        }
        (right * wrong > 0.0).then(|| Self {
            auc: area / (right * wrong),
            average_precision: precisions / right,
            support: right as usize,
        })
    }

    /// The means of several, with their cases added up.
    pub fn mean(all: &[Self]) -> Option<Self> {
        let mean = |of: fn(&Self) -> f64| all.iter().map(of).sum::<f64>() / all.len() as f64;
        let support = all.iter().map(|own| own.support).sum();
        (!all.is_empty()).then(|| Self {
            auc: mean(|own| own.auc),
            average_precision: mean(|own| own.average_precision),
            support,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scores_are_those_counted_by_hand_with_a_tie() {
        let scores =
            RankingScores::new([(0.9, true), (0.5, false), (0.5, true), (0.7, false), (0.1, false)]).unwrap();
        assert_eq!((scores.auc, scores.average_precision, scores.support), (4.5 / 6.0, 0.75, 2));
        assert_eq!(RankingScores::new([(0.9, true)]), None);
    }
}
