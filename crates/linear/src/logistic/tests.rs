use super::problem::{Coordinates, Problem};
use crate::columns::ColumnTargets;
use crate::fixtures::*;
use crate::*;
use sonodict_core::conformance;

fn probabilities<T: Real>(settings: &Logistic, data: &dyn Source<T>, test: &DMatrix<T>) -> DMatrix<T> {
    settings.fitted(data).model.probabilities(test.as_view()).unwrap()
}

/// The documented objective, written plainly.
fn objective(model: &LogisticModel<f64>, vectors: &DMatrix<f64>, labels: &[usize], c: f64) -> f64 {
    let probabilities = model.probabilities(vectors.as_view()).unwrap();
    let loss: f64 =
        labels.iter().enumerate().map(|(index, &label)| -probabilities[(label, index)].ln()).sum();
    (loss + model.weights().norm_squared() / (2.0 * c)) / labels.len() as f64
}

#[test]
fn probabilities_agree_with_scikit_learn() {
    for (name, balanced) in [("logistic", false), ("logistic-balanced", true)] {
        let settings = Logistic::default().c(0.5).class_weights(balanced);
        let exact = settings.clone().classifier_tolerance(0.0);
        assert_close(&probabilities::<f64>(&exact, &training(), &matrix("test")), &matrix(name), 1e-6);
        for_each_instruction_set(|| {
            assert_close(&probabilities::<f32>(&exact, &training(), &matrix("test")), &matrix(name), 2e-3);
            assert_close(&probabilities::<f32>(&settings, &training(), &matrix("test")), &matrix(name), 1e-2);
        });
    }
}

#[test]
fn the_gradient_agrees_with_finite_differences() {
    let (vectors, labels) = blobs::<f64>(3, 301, 18, 0);
    let (data, weights) = (labelled(vectors.clone(), &labels, 19), uniform::<f64>(301, 1, 0));
    let targets = ColumnTargets::new(data.clips(), data.targets().unwrap(), weights.as_slice(), true);
    let coordinates = Coordinates::even(Moments::of(&vectors), targets.total(), 1.0);
    let problem = Problem::new(1.0, vectors.as_slice(), &targets, &coordinates);
    let point = blobs::<f64>(32, 4, 1, 1).0;
    for_each_instruction_set(|| {
        let mut gradient = vec![0.0; point.len()];
        problem.evaluate(point.as_slice(), &mut gradient);
        for (index, slope) in gradient.iter().enumerate() {
            let numeric = finite_difference(1e-5, |shift| {
                let mut moved = point.clone();
                moved[index] += shift;
                problem.evaluate(moved.as_slice(), &mut vec![0.0; moved.len()])
            });
            assert!((numeric - slope).abs() < 1e-8);
        }
    });
}

#[test]
fn tall_and_wide_problems_fall_to_the_minimum_of_the_documented_objective() -> Result<()> {
    for (features, count) in [(6, 500), (40, 40), (300, 110), (2000, 14)] {
        let (mut vectors, labels) = blobs::<f64>(features, count, 3, 1);
        vectors.row_mut(1).fill(0.0);
        vectors.column_mut(2).fill(0.0);
        let settings = Logistic::default().c(0.1).classifier_tolerance(0.0);
        let Fitted { model, trace, .. } = settings.fitted(&labelled(vectors.clone(), &labels, 3));
        assert!(trace.converged && never_rises(&trace.objective, 0.0));
        assert!((objective(&model, &vectors, &labels, 0.1) - trace.objective.last().unwrap()).abs() < 1e-10);

        let mut residuals = model.probabilities(vectors.as_view())?;
        labels.iter().enumerate().for_each(|(index, &label)| residuals[(label, index)] -= 1.0);
        assert!((&residuals * vectors.transpose() + model.weights() / 0.1).amax() < 1e-4);
        assert!(residuals.column_sum().amax() < 1e-4);
    }
    Ok(())
}

#[test]
fn scaling_the_features_with_c_to_match_changes_nothing() {
    for features in [5, 200] {
        let (vectors, labels) = blobs::<f32>(features, 60, 3, 2);
        let at = |scale: f32| {
            let (settings, scaled) = (Logistic::default().c(f64::from(scale).powi(-2)), &vectors * scale);
            probabilities(&settings, &labelled(scaled.clone(), &labels, 3), &scaled)
        };
        assert_close(&at(1e-10), &at(1.0), 5e-3);
        assert_close(&at(1e10), &at(1.0), 5e-3);
    }
}

#[test]
fn an_unseen_class_gets_probability_zero_and_constant_features_give_the_priors() {
    let vectors = DMatrix::from_element(2, 4, 7.0f32);
    let found = probabilities(&Logistic::default(), &labelled(vectors.clone(), &[0, 2, 2, 2], 3), &vectors);
    assert!((found[0] - 0.25).abs() < 1e-3 && found[1] == 0.0);
}

#[test]
fn a_warm_start_begins_at_the_given_model() -> Result<()> {
    let ((vectors, labels), ctx) = (blobs::<f64>(50, 30, 3, 3), Context::default());
    let (data, settings) = (labelled(vectors, &labels, 4), Logistic::default());
    let cold = settings.fit(&data, &ctx)?;
    let warm = settings.fit_from(&cold.model, &data, None, &ctx)?;
    assert!((warm.trace.objective[0] - cold.trace.objective.last().unwrap()).abs() < 1e-10);
    assert!(matches!(
        settings.fit_from(&LogisticModel::zeros(4, 3)?, &data, None, &ctx),
        Err(Error::Shape { .. })
    ));
    Ok(())
}

#[test]
fn single_steps_follow_moving_features_and_resume_bit_for_bit() -> Result<()> {
    let (vectors, labels) = blobs::<f64>(6, 50, 3, 4);
    let mut stepper = LogisticStepper::new(Logistic::default(), LogisticModel::zeros(3, 6)?)?;
    for step in 0..15 {
        let moved = vectors.add_scalar(0.02 * f64::from(step));
        let before = objective(stepper.model(), &moved, &labels, 1.0);
        let data = Labelled::from_columns(&moved, &labels)?;
        let mut resumed = LogisticStepper::restore(&stepper.save()?)?;
        let after = stepper.step(&data, None, 1)?;
        assert!(after < before && (after - objective(stepper.model(), &moved, &labels, 1.0)).abs() < 1e-12);
        assert_eq!((resumed.step(&data, None, 1)?, resumed.model()), (after, stepper.model()));
    }
    Ok(())
}

#[test]
fn logistic_regression_conforms() {
    for data in [conformance::sample::<f32>(12, 30, 3), conformance::sample::<f32>(400, 3, 3)] {
        Logistic::default().conforms_as_classifier(&data);
    }
}

#[test]
fn bad_settings_input_and_states_are_errors() -> Result<()> {
    let (data, ctx) = (training::<f32>(), Context::default());
    assert!(Logistic::default().c(f64::NAN).fit(&data, &ctx).unwrap_err().to_string().starts_with("`c`"));
    assert!(Logistic::default().fit(data.clips(), &ctx).is_err());
    let model = Logistic::default().fit(&data, &ctx)?.model;
    assert!(model.probabilities(DMatrix::from_element(5, 1, f32::NAN).as_view()).is_err());
    assert!(LogisticModel::<f32>::restore(&model.save()?.with_vector("intercepts", &[0.0f32])).is_err());
    Ok(())
}

#[test]
fn the_gradient_in_the_input_agrees_with_finite_differences() {
    assert_gradient_agrees_with_differences(Logistic::default());
}
