//! Significance of a difference between two methods scored on the same folds.

use sonodict_core::{Result, check};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// Two-sided t-tests on the differences between two methods' scores, fold by fold.
///
/// The plain test is optimistic, because the folds' training sets overlap. The corrected one widens the
/// variance as Nadeau and Bengio (2003) propose. Equal scores, or a single fold, give p-values of 1; the
/// same difference on every fold gives 0.
///
/// ```
/// # use sonodict_linear::PairedTest;
/// let test = PairedTest::new(&[0.81, 0.78, 0.83, 0.80], &[0.72, 0.74, 0.75, 0.70], 1.0 / 3.0)?;
/// assert!(test.p_value < test.corrected_p_value && test.corrected_p_value < 0.05);
/// # Ok::<(), sonodict_linear::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PairedTest {
    /// The mean of the first method's scores less that of the second's.
    pub mean_difference: f64,
    /// The p-value of the paired t-test.
    pub p_value: f64,
    /// The p-value of the corrected test.
    pub corrected_p_value: f64,
}

impl PairedTest {
    /// Compares scores by fold. `test_to_train` is a fold's test clips over its training clips, which is
    /// `1 / (k - 1)` for `k` equal folds.
    pub fn new(first: &[f64], second: &[f64], test_to_train: f64) -> Result<Self> {
        super::pairs::check_pairs(first.len(), second.len())?;
        check::not_negative("test-to-train", test_to_train)?;
        let differences: Vec<f64> = first.iter().zip(second).map(|(a, b)| a - b).collect();
        check::finite(&differences, 1)?;
        let folds = differences.len() as f64;
        let mean = differences.iter().sum::<f64>() / folds;
        let variance = differences.iter().map(|d| (d - mean).powi(2)).sum::<f64>() / (folds - 1.0);
        let p_value = |overlap: f64| {
            let t = mean.abs() / (variance * (1.0 / folds + overlap)).sqrt();
            match StudentsT::new(0.0, 1.0, folds - 1.0) {
                Ok(_) if t > 1e100 => 0.0,
                Ok(student) if t > 0.0 => 2.0 * student.sf(t),
                _ => 1.0,
            }
        };
        Ok(Self { mean_difference: mean, p_value: p_value(0.0), corrected_p_value: p_value(test_to_train) })
    }
}
