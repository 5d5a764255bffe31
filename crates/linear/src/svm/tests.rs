use super::*;
use crate::calibration_error;
use crate::fixtures::*;
use sonodict_core::{Classifier, Restore, Save, conformance};

fn fit<T: Real>(settings: &Svm, data: &dyn Source<T>) -> SvmModel<T> {
    let fitted = settings.fitted(data);
    assert!(fitted.trace.converged);
    fitted.model
}

fn assert_like_libsvm<T: Real>(settings: Svm, tolerance: f64) {
    for (name, balanced) in [("svm", false), ("svm-balanced", true)] {
        let model =
            fit::<T>(&settings.clone().c(2.0).svm_gamma(Some(0.1)).class_weights(balanced), &training());
        assert_close(&model.decision_values(matrix("test").as_view()).unwrap(), &matrix(name), tolerance);
    }
}

#[test]
fn decision_values_agree_with_libsvm() {
    assert_like_libsvm::<f64>(Svm::default().classifier_tolerance(0.0), 1e-5);
    for_each_instruction_set(|| assert_like_libsvm::<f32>(Svm::default(), 3e-3));
}

#[test]
fn a_cache_of_two_columns_gives_the_same_decisions() {
    assert_like_libsvm::<f64>(Svm::default().classifier_tolerance(0.0).cache_megabytes(0), 1e-5);
}

#[test]
fn solutions_satisfy_the_optimality_conditions() -> Result<()> {
    for seed in 0..5 {
        let (vectors, labels) = blobs::<f64>(2, 120, 2, seed);
        let model = fit(&Svm::default().c(3.0), &labelled(vectors.clone(), &labels, 2));
        let (decisions, points) =
            (model.decision_values(vectors.as_view())?, model.embedding.points(vectors)?);
        assert!((model.coefficients.row(0).sum() - model.coefficients.row(1).sum()).abs() < 1e-9);
        for (index, point) in points.vectors.column_iter().enumerate() {
            let place = model.support.vectors.column_iter().position(|support| support == point);
            let weight = place.map_or(0.0, |place| model.coefficients[(1 - labels[index], place)]);
            let margin = decisions[index] * [1.0, -1.0][labels[index]];
            assert!((0.0..=3.0).contains(&weight));
            assert!((weight == 3.0 || margin > 0.998) && (weight == 0.0 || margin < 1.002));
        }
    }
    Ok(())
}

#[test]
fn held_out_margins_are_those_of_a_machine_trained_without_them() -> Result<()> {
    let ((vectors, labels), ctx) = (blobs::<f64>(2, 48, 2, 0), Context::default());
    let (settings, data) = (Svm::default().svm_gamma(Some(0.5)), labelled(vectors.clone(), &labels, 2));
    let classes = settings.classes(
        data.clips(),
        data.targets().unwrap(),
        &[1.0; 48],
        &settings.embedding(data.clips()),
    )?;
    let mut cache = KernelCache::new([&classes[0], &classes[1]], 10_000);
    let mut dual = Dual::new([&[10.0; 24]; 2]);
    dual.solve(&mut cache, 1e-6, &ctx)?;
    // The first six vectors, in the solver's order.
    let held_out = [0, 24, 1, 25, 2, 26];
    let mut rest = dual.without(&held_out, &mut cache);
    rest.solve(&mut cache, 1e-6, &ctx)?;

    let others = labelled(vectors.columns(6, 42).into_owned(), &labels[6..], 2);
    let expected =
        fit(&settings.classifier_tolerance(0.0), &others).decision_values(vectors.columns(0, 6))?;
    for (index, margin) in rest.margins(&held_out, 24).iter().enumerate() {
        assert!((margin * [1.0, -1.0][index % 2] - expected[index]).abs() < 1e-4);
    }
    Ok(())
}

#[test]
fn probabilities_are_calibrated() -> Result<()> {
    let ((vectors, labels), (test, truth)) = (blobs::<f32>(5, 500, 5, 1), blobs(5, 3000, 5, 2));
    let probabilities = fit(&Svm::default(), &labelled(vectors, &labels, 5)).probabilities(test.as_view())?;
    let best = probabilities.column_iter().map(|column| column.argmax()).zip(truth);
    let (confidence, correct): (Vec<_>, Vec<_>) =
        best.map(|((class, p), truth)| (f64::from(p), class == truth)).unzip();
    let error = calibration_error(&confidence, &correct, 10)?;
    assert!(error < 0.06, "{error}");
    Ok(())
}

#[test]
fn the_default_width_follows_the_scale_of_the_data() {
    let (vectors, labels) = blobs::<f32>(4, 60, 3, 3);
    let at = |scale: f32| {
        let model = fit(&Svm::default(), &labelled(&vectors * scale, &labels, 3));
        model.decision_values((&vectors * scale).as_view()).unwrap()
    };
    assert_close(&at(1e-10), &at(1.0), 5e-3);
    assert_close(&at(1e10), &at(1.0), 5e-3);
}

#[test]
fn classes_of_one_vector_or_none_and_identical_vectors_work() -> Result<()> {
    let vectors = DMatrix::from_row_slice(1, 3, &[0.0f32, 1.0, 2.0]);
    let found =
        fit(&Svm::default(), &labelled(vectors.clone(), &[0, 2, 3], 4)).probabilities(vectors.as_view())?;
    assert_eq!(found.column_iter().map(|column| column.argmax().0).collect::<Vec<_>>(), [0, 2, 3]);
    assert_eq!(found.row(1).sum(), 0.0);

    let silence = DMatrix::<f32>::zeros(2, 4);
    let found = fit(&Svm::default(), &labelled(silence.clone(), &[0, 1, 0, 1], 2))
        .probabilities(silence.as_view())?;
    assert_close(&found, &DMatrix::from_element(2, 4, 0.5), 1e-3);
    Ok(())
}

#[test]
fn the_svm_conforms() {
    Svm::default().conforms_as_classifier(&conformance::sample::<f32>(12, 9, 3));
}

#[test]
fn bad_settings_and_states_are_errors() -> Result<()> {
    for gamma in [0.0, f64::NAN, 1e300] {
        assert!(Svm::default().svm_gamma(Some(gamma)).refusal(&training::<f32>()).contains("svm-gamma"));
    }
    let state = fit::<f32>(&Svm::default(), &training()).save()?;
    assert!(SvmModel::<f32>::restore(&state.with_indices("counts", &[usize::MAX, 1, 1, 1])).is_err());
    Ok(())
}

#[test]
fn the_gradient_in_the_input_agrees_with_finite_differences() {
    assert_gradient_agrees_with_differences(Svm::default());
}

#[test]
fn a_model_goes_through_serde() {
    let model = fit::<f32>(&Svm::default(), &training());
    assert_eq!(serde_json::from_str::<SvmModel>(&serde_json::to_string(&model).unwrap()).unwrap(), model);
}
