//! Whether confidence means what it says.

use sonodict_core::{Result, check};

/// The expected calibration error: the gap between mean confidence and accuracy in each of `bins` equal
/// ranges of confidence, averaged by the number of predictions in each.
///
/// ```
/// let error = sonodict_linear::calibration_error(&[0.75; 4], &[true, true, false, false], 10)?;
/// assert_eq!(error, 0.25);
/// # Ok::<(), sonodict_linear::Error>(())
/// ```
pub fn calibration_error(confidence: &[f64], correct: &[bool], bins: usize) -> Result<f64> {
    super::pairs::check_pairs(confidence.len(), correct.len())?;
    check::within("bins", bins, 1..=10_000)?;
    let mut gaps = vec![0.0; bins];
    for (&confidence, &correct) in confidence.iter().zip(correct) {
        // A mean of probabilities can pass 1 by rounding.
        check::within("confidence", confidence, 0.0..=1.0001)?;
        gaps[((confidence * bins as f64) as usize).min(bins - 1)] += confidence - f64::from(correct);
    }
    Ok(gaps.iter().map(|gap| gap.abs()).sum::<f64>() / confidence.len() as f64)
}
