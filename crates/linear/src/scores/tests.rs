use super::*;
use crate::fixtures::*;
use approx::assert_abs_diff_eq;

#[test]
fn scores_agree_with_scikit_learn() -> Result<()> {
    let scores = Scores::new(&fixture::<Vec<_>>("truth"), &fixture::<Vec<_>>("predicted"), 6)?;
    let found = [scores.accuracy, scores.balanced_accuracy, scores.macro_f1];
    assert_abs_diff_eq!(found[..], fixture::<Vec<f64>>("scores")[..], epsilon = 1e-8);
    for (class, expected) in scores.per_class.iter().zip(fixture::<Vec<Vec<f64>>>("per-class")) {
        let found = [class.precision, class.recall, class.f1, class.support as f64];
        assert_abs_diff_eq!(found[..], expected[..], epsilon = 1e-8);
    }
    assert_eq!(
        scores.confusion.iter().map(|row| row.iter().sum()).collect::<Vec<usize>>(),
        [6, 6, 6, 6, 0, 0]
    );
    Ok(())
}

#[test]
fn p_values_agree_with_scipy() -> Result<()> {
    let [first, second]: [Vec<f64>; 2] = fixture("folds");
    let test = PairedTest::new(&first, &second, 0.25)?;
    let found = [test.p_value, test.corrected_p_value];
    assert_abs_diff_eq!(found[..], fixture::<Vec<f64>>("p-values")[..], epsilon = 1e-8);
    Ok(())
}

#[test]
fn degenerate_comparisons_give_no_nan() -> Result<()> {
    assert_eq!(PairedTest::new(&[0.5, 0.7], &[0.5, 0.7], 1.0)?.corrected_p_value, 1.0);
    assert_eq!(PairedTest::new(&[0.9], &[0.1], 1.0)?.p_value, 1.0);
    assert_eq!(PairedTest::new(&[1.0, 1.0], &[0.5, 0.5], 1.0)?.p_value, 0.0);
    Ok(())
}

#[test]
fn calibration_gaps_of_opposite_sign_do_not_cancel() -> Result<()> {
    let error = calibration_error(&[0.25, 0.25, 1.0, 1.0], &[true, false, true, false], 10)?;
    assert_eq!(error, 0.5 * 0.25 + 0.5 * 0.5);
    Ok(())
}

#[test]
fn mismatched_or_invalid_lists_are_errors() {
    assert!(Scores::new(&[], &[], 2).is_err() && Scores::new(&[0], &[2], 2).is_err());
    assert!(PairedTest::new(&[0.5], &[], 1.0).is_err() && PairedTest::new(&[f64::NAN], &[0.0], 1.0).is_err());
    assert!(
        calibration_error(&[f64::NAN], &[true], 10).is_err()
            && calibration_error(&[0.5], &[true], 0).is_err()
    );
}
