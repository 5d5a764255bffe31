use crate::fixtures::*;
use crate::*;

/// Whole weights from 0 to 3 against so many copies of each vector, with more vectors than features and with fewer.
fn assert_weights_are_repeats<L: FitWeighted<f64>>(
    learner: L,
    answers: impl Fn(&L::Model, DMatrixView<f64>) -> Result<DMatrix<f64>>,
) {
    for (seed, features) in (0..6).zip([3, 70].repeat(3)) {
        let ((vectors, labels), (test, _)) = (blobs::<f64>(features, 30, 3, seed), blobs(features, 9, 3, 99));
        let weights = uniform::<f64>(30, 1, seed).map(|draw| (4.0 * draw).floor());
        let copies = Vec::from_iter((0..30).flat_map(|at| std::iter::repeat_n(at, weights[at] as usize)));
        let data = labelled(vectors, &labels, 3);
        let weighted = learner.fit_weighted(&data, weights.as_slice(), &Context::default()).unwrap().model;
        let repeated = learner.fitted(&Subset::new(&data, copies).unwrap()).model;
        let [found, expected] = [weighted, repeated].map(|model| answers(&model, test.as_view()).unwrap());
        assert_close(&found, &expected, 1e-4);
    }
}

#[test]
fn a_weight_counts_as_so_many_copies() {
    for balanced in [false, true] {
        let logistic = Logistic::default().c(0.1).class_weights(balanced).classifier_tolerance(0.0);
        assert_weights_are_repeats(logistic, Classifier::probabilities);
        // Some support vectors must be off their bounds, or the bias is not unique.
        let svm =
            Svm::default().c(2.0).svm_gamma(Some(0.1)).class_weights(balanced).classifier_tolerance(0.0);
        assert_weights_are_repeats(svm, SvmModel::decision_values);
    }
    assert_weights_are_repeats(
        Discriminant::default().classifier_tolerance(1e-10),
        Classifier::probabilities,
    );
}

#[test]
fn weighted_fits_agree_with_scikit_learn() -> Result<()> {
    let (weights, test, ctx) = (fixture::<Vec<f64>>("weights"), matrix::<f64>("test"), Context::default());
    let logistic =
        Logistic::default().c(0.5).classifier_tolerance(0.0).fit_weighted(&training(), &weights, &ctx)?;
    assert_close(&logistic.model.probabilities(test.as_view())?, &matrix("logistic-weighted"), 1e-6);
    let svm = Svm::default().c(2.0).svm_gamma(Some(0.1)).classifier_tolerance(0.0);
    let svm = svm.fit_weighted(&training(), &weights, &ctx)?;
    assert_close(&svm.model.decision_values(test.as_view())?, &matrix("svm-weighted"), 1e-5);
    Ok(())
}

#[test]
fn a_warm_start_from_any_model_ends_where_a_cold_one_does() -> Result<()> {
    let (learner, ctx) = (Logistic::default().c(0.5).classifier_tolerance(0.0), Context::default());
    for seed in 0..5 {
        let start = LogisticModel::new(normal::<f64>(4, 5, seed), vec![1.0, 0.0, -2.0, 0.5])?;
        let warm = learner.fit_from(&start, &training(), None, &ctx)?.model;
        assert_close(&warm.probabilities(matrix("test").as_view())?, &matrix("logistic"), 1e-5);
    }
    Ok(())
}

#[test]
fn bad_weights_are_refused_and_a_class_of_no_weight_is_never_predicted() {
    let vectors = DMatrix::from_row_slice(1, 3, &[0.0f32, 1.0, 2.0]);
    let data = Labelled::from_columns(&vectors, &[0, 1, 2]).unwrap();
    let fit = |weights: &[f64]| Logistic::default().fit_weighted(&data, weights, &Context::default());
    assert!(matches!(fit(&[1.0; 2]), Err(Error::Shape { .. })));
    for weights in [[1.0, -1.0, 1.0], [1.0, f64::NAN, 1.0], [1.0, 1e300, 1.0], [0.0; 3], [0.0, 0.0, 1.0]] {
        assert!(matches!(fit(&weights), Err(Error::Data { .. })), "{weights:?}");
    }
    assert_eq!(
        fit(&[1.0, 0.0, 1.0]).unwrap().model.probabilities(vectors.as_view()).unwrap().row(1).sum(),
        0.0
    );
}
