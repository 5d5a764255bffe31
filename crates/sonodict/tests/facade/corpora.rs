use crate::listening;
use sonodict::io::Split;
use sonodict::{Context, Corpus, DMatrix, Error, FrontEnd, Input, Recipe};

/// An array in which band `class` is loud.
fn array(class: usize, clip: usize) -> Input {
    Input::Spectrogram(DMatrix::from_fn(4, 9, |band, frame| {
        f32::from(band == class) + 0.01 * (1 + (band + frame + clip) % 7) as f32
    }))
}

fn arrays(labels: &[&str]) -> Vec<Input> {
    labels
        .iter()
        .enumerate()
        .map(|(clip, label)| array(usize::from(label.as_bytes()[0] - b'a'), clip))
        .collect()
}

#[test]
fn one_error_names_every_bad_clip_and_skipping_keeps_the_splits_right() {
    let (labels, ctx) = (["a", "b"].repeat(6), Context::default());
    let mut inputs = arrays(&labels);
    inputs[0] = Input::Spectrogram(DMatrix::zeros(5, 9));
    inputs[3] = Input::from("absent.wav");
    inputs[8] = Input::Spectrogram(DMatrix::from_element(4, 9, -20.0));
    inputs[9] = Input::Spectrogram(DMatrix::from_element(4, 9, f32::NAN));
    let split = Split::new("1", (0..8).collect(), (8..12).collect());
    let mut corpus = Corpus::new(inputs, &labels).unwrap().with_splits(vec![split]).unwrap();
    let recipe = Recipe::named("statistics").unwrap();

    let Err(Error::Several(faults)) = recipe.evaluate(&corpus, &ctx) else { panic!("four clips are bad") };
    let expected =
        [("clip 0", "5 bands"), ("absent.wav", "check the path"), ("clip 8", "decibels"), ("clip 9", "NaN")];
    assert_eq!(faults.len(), expected.len());
    for (fault, (name, cause)) in faults.iter().map(Error::to_string).zip(expected) {
        assert!(fault.starts_with(name) && fault.contains(cause), "{fault}");
    }

    assert_eq!(corpus.skip_unreadable(&FrontEnd::default(), &ctx).unwrap().len(), 4);
    let evaluation = recipe.evaluate(&corpus, &ctx).unwrap();
    let answers: Vec<_> =
        evaluation.predictions.iter().map(|a| (a.path.as_str(), a.predicted.as_str())).collect();
    assert_eq!(answers, [("clip 10", "a"), ("clip 11", "b")]);
}

#[test]
fn a_test_set_may_have_other_classes_than_the_training_set() {
    let corpus = |labels: &[&str]| Corpus::new(arrays(labels), labels).unwrap();
    let both = corpus(&["b", "c"].repeat(3)).with_test(corpus(&["c", "a"])).unwrap();
    let (ctx, warnings) = listening();
    let evaluation = Recipe::named("statistics").unwrap().evaluate(&both, &ctx).unwrap();
    assert_eq!((evaluation.accuracy, evaluation.predictions[0].predicted.as_str()), (0.5, "c"));
    assert!(warnings.0.lock().unwrap().contains("no training clip of `a`"));
}

#[test]
fn a_single_class_is_named_and_a_leaking_group_is_reported() {
    let (ctx, warnings) = listening();
    let lonely = Corpus::new(arrays(&["b", "b"]), &["b", "b"]).unwrap();
    assert!(
        Recipe::named("default")
            .unwrap()
            .train(&lonely, &ctx)
            .unwrap_err()
            .to_string()
            .contains("single class, `b`")
    );

    let labels = ["a", "b", "a"];
    let corpus = Corpus::new(arrays(&labels), &labels).unwrap().with_groups(&["x", "y", "x"]).unwrap();
    corpus.with_splits(vec![Split::new("7", vec![0, 1], vec![2])]).unwrap().splits(&ctx).unwrap();
    assert!(warnings.0.lock().unwrap().contains("fold 7 has 1 groups on both sides"));
}

#[test]
fn a_class_or_fold_that_skipping_empties_is_dropped_with_a_warning() {
    let labels = ["a", "c", "a", "c", "b"];
    let (mut inputs, (ctx, warnings)) = (arrays(&labels), listening());
    (inputs[2], inputs[3], inputs[4]) = (inputs[0].clone(), inputs[1].clone(), Input::from("absent.wav"));
    let splits = vec![Split::new("1", vec![0, 1, 4], vec![2, 3]), Split::new("2", vec![0, 1], vec![4])];
    let mut corpus = Corpus::new(inputs, &labels).unwrap().with_splits(splits).unwrap();
    corpus.skip_unreadable(&FrontEnd::default(), &ctx).unwrap();
    let evaluation = Recipe::named("statistics").unwrap().evaluate(&corpus, &ctx).unwrap();
    assert_eq!(
        (evaluation.classes, evaluation.folds.len(), evaluation.accuracy),
        (vec!["a".into(), "c".into()], 1, 1.0)
    );
    let warnings = warnings.0.lock().unwrap();
    assert!(warnings.contains("class `b`") && warnings.contains("fold 2"), "{warnings}");
}

#[test]
fn a_class_that_some_folds_lack_counts_in_full() {
    let labels = [["a", "b"].repeat(10), vec!["c", "d"]].concat();
    let corpus = Corpus::new(arrays(&labels), &labels).unwrap();
    let evaluation = Recipe::named("statistics").unwrap().evaluate(&corpus, &Context::default()).unwrap();
    assert_eq!((evaluation.balanced_accuracy, evaluation.macro_f1), (0.5, evaluation.pooled.macro_f1));
}
