//! The confidence from which a wanted share of a class's events is right.

use sonodict_core::{Context, Result, check};
use sonodict_model::{Detection, Model};

pub(super) fn check_precision(precision: Option<f64>) -> Result<()> {
    precision.map_or(Ok(()), |precision| check::within("precision", precision, 0.01..=0.999))
}

/// The lowest confidence down to which `trials` reach the `precision`, even if one more had been wrong.
fn threshold(trials: &[(f32, bool)], precision: f64) -> Option<f32> {
    let least = Detection::default().threshold as f32;
    let mut trials = Vec::from_iter(trials.iter().copied().filter(|trial| trial.0 >= least));
    trials.sort_by(|one, other| other.0.total_cmp(&one.0));
    let (mut right, mut lowest) = (0.0, None);
    for (count, &(confidence, is_right)) in (1..).zip(&trials) {
        right += f64::from(is_right);
        let is_last_of_its_confidence = trials.get(count).is_none_or(|next| next.0 < confidence);
        if is_right && is_last_of_its_confidence && right >= precision * (count + 1) as f64 {
            lowest = Some(confidence);
        }
    }
    lowest
}

/// The lowest confidence down to which the share that was right and the mean confidence reach `precision` on average.
/// A few lucky trials do not take it much below the confidence over which evenly spread ones have that mean.
fn expected(mut trials: Vec<(f32, bool)>, precision: f64) -> Option<f32> {
    const FEWEST: usize = 10;
    trials.sort_by(|one, other| other.0.total_cmp(&one.0));
    let means = (1..).zip(&trials).scan(0.0, |sum, (count, &(confidence, is_right))| {
        *sum += f64::from(confidence).midpoint(is_right.into());
        Some((confidence, count >= FEWEST && *sum >= precision * count as f64))
    });
    means.filter(|own| own.1).last().map(|own| {
        own.0.max((precision - 1.25 * (1.0 - precision)).max(Detection::default().threshold) as f32)
    })
}

/// Stores a threshold for each class from its `trials`: events that the model had not learned from, each with its
/// confidence and whether it was right. Where they are too few, it relies on those of all classes or else on the
/// confidence, and says so.
pub(super) fn store(
    model: Model,
    trials: &[Vec<(f32, bool)>],
    precision: Option<f64>,
    ctx: &Context,
) -> Result<Model> {
    const NAMED: usize = 12;
    let Some(precision) = precision else { return Ok(model) };
    let (mut thresholds, mut thin) = (Vec::new(), Vec::new());
    let pooled = expected(trials.concat(), precision).unwrap_or(precision as f32);
    for (class, label) in model.classes().iter().enumerate() {
        let trials = trials.get(class).map_or(&[][..], Vec::as_slice);
        thresholds.push(threshold(trials, precision).unwrap_or_else(|| {
            thin.push(format!("`{label}`"));
            let wrong = Vec::from_iter(
                trials.iter().filter(|trial| !trial.1 && trial.0 >= pooled).map(|trial| trial.0.next_up()),
            );
            let is_met = wrong.len() as f64
                <= (1.0 - precision) * trials.iter().filter(|trial| trial.0 >= pooled).count() as f64;
            wrong.into_iter().filter(|_| !is_met).fold(pooled, f32::max).min(1.0)
        }));
    }
    if !thin.is_empty() {
        let more =
            if thin.len() > NAMED { format!(" and {} more", thin.len() - NAMED) } else { String::new() };
        ctx.warn(format!(
            "the evidence is too thin to show a precision of {precision} for {}{more}, so the threshold there is {pooled:.2}, or above every wrong event; mark or judge more of them",
            thin[..thin.len().min(NAMED)].join(", ")
        ));
    }
    let mut training = model.training_data().cloned().unwrap_or_default();
    training.precision = Some(precision);
    model.with_training_data(training).with_thresholds(thresholds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_is_the_lowest_that_keeps_the_precision_and_a_few_trials_give_none() {
        let trials = Vec::from_iter((0..60).map(|rank| (1.0 - 0.01 * rank as f32, rank < 30 && rank != 10)));
        assert_eq!(threshold(&trials, 0.9), Some(trials[29].0));
        assert_eq!(threshold(&trials[..5], 0.9), None);
    }
}
