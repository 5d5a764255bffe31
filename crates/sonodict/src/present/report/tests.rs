use super::*;
use crate::{Input, Pipeline, System};
use sonodict_core::{DMatrix, Pool};
use sonodict_factorize::Tucker2;
use sonodict_linear::Logistic;

const HOSTILE: &str = "<script>\"&";

/// The page for two classes that are loud in one band each, with the last clip labelled wrongly.
fn page(features: Pipeline) -> String {
    let clip = |index: usize| {
        Input::Spectrogram(DMatrix::from_fn(4, 6, |row, _| f32::from(row == index % 2) + 0.01))
    };
    let labels: Vec<_> =
        (0..21).map(|index| if index % 2 == 0 && index < 20 { "hum" } else { HOSTILE }).collect();
    let (corpus, ctx) = (Corpus::new((0..21).map(clip).collect(), &labels).unwrap(), Context::default());
    let system = System::new(sonodict_tfr::Cqt::default(), features.classifier(Logistic::default()));
    let mut evaluation = system.evaluate(&corpus, &ctx).unwrap();
    evaluation.predictions.iter_mut().for_each(|answer| answer.path = format!("<img {}>", answer.clip));
    evaluation.folds[0].fold = "<u>".into();
    html(&evaluation, &corpus, HOSTILE, &ctx).unwrap()
}

#[test]
fn the_page_has_atoms_curves_and_the_one_mistake_with_all_text_escaped() {
    let page = page(Pipeline::new().learned_featurizer(Tucker2::default().atoms(2).time_atoms(1)));
    assert_eq!(page.matches("&lt;img ").count(), 1);
    assert!(
        page.contains("&lt;img 20&gt;")
            && page.contains("<title>hum</title>")
            && page.contains(">iteration<")
    );
    for absent in ["<script", "<img", "<u>", "src=", "href=", "NaN"] {
        assert!(!page.contains(absent), "{absent}");
    }
}

#[test]
fn a_model_with_no_dictionary_still_gets_a_page() {
    assert!(page(Pipeline::new().featurizer(Pool::default())).contains("has no dictionary"));
}
