//! The page of an evaluation.

use sonodict::factorize::Tucker2;
use sonodict::linear::Logistic;
use sonodict::report::html;
use sonodict::{Context, Corpus, DMatrix, Input, Pipeline, Pool, System};

const HOSTILE: &str = "<script>\"&";

/// The page for two classes that are loud in one band each, with the last clip labelled wrongly.
fn page(features: Pipeline) -> String {
    let clip = |index: usize| {
        Input::Spectrogram(DMatrix::from_fn(4, 6, |row, _| f32::from(row == index % 2) + 0.01))
    };
    let labels: Vec<_> =
        (0..21).map(|index| if index % 2 == 0 && index < 20 { "hum" } else { HOSTILE }).collect();
    let (corpus, ctx) = (Corpus::new((0..21).map(clip).collect(), &labels).unwrap(), Context::default());
    let system = System::new(sonodict::tfr::Cqt::default(), features.classifier(Logistic::default()));
    let mut evaluation = system.evaluate(&corpus, &ctx).unwrap();
    evaluation.predictions.iter_mut().for_each(|answer| answer.fold = "<img>".into());
    evaluation.folds[0].fold = "<u>".into();
    html(&evaluation, &corpus, HOSTILE, &ctx).unwrap()
}

#[test]
fn the_page_has_atoms_curves_and_the_one_mistake_with_all_text_escaped() {
    let page = page(Pipeline::new().learned_featurizer(Tucker2::default().atoms(2).time_atoms(1)));
    assert_eq!(page.matches("&lt;img&gt;").count(), 1);
    assert!(
        page.contains("clip 20, fold")
            && page.contains("Likely mislabelled")
            && page.contains("<h3>hum</h3>")
            && page.contains(">iteration<")
    );
    for absent in ["<script", "<img", "<u>", "src=", "href=\"h", "NaN<", "NaN,", "NaN\""] {
        assert!(!page.contains(absent), "{absent}");
    }
}

#[test]
fn a_model_with_no_dictionary_still_gets_a_page() {
    assert!(page(Pipeline::new().featurizer(Pool::default())).contains("has no dictionary"));
}

#[test]
#[cfg(feature = "audio")]
fn patches_and_mistakes_have_players_and_the_page_stays_small_however_many_and_long_they_are() {
    let tone = |clip: usize| {
        let sample =
            |at: usize| if at % 24_000 < 4000 { (at as f32 * [0.2, 1.1][clip % 2]).sin() } else { 0.0 };
        Input::samples((0..7 * 24_000).map(sample).collect(), 24_000)
    };
    let labels = Vec::from_iter((0..30).map(|clip| ["low", "high"][clip % 2]));
    let (corpus, ctx) =
        (Corpus::new((0..30).map(tone).collect(), &labels).unwrap().with_folds(2), Context::default());
    let patches = sonodict::factorize::PatchDictionary::default().atoms(4).both_signs(true).patches(2000);
    let steps =
        Pipeline::new().learned_stage(patches).featurizer(Pool::default()).classifier(Logistic::default());
    let front_end = sonodict::tfr::Mel::default().bands(20).fmax_hz(8000.0).hop_seconds(0.05);
    let mut evaluation = System::new(front_end, steps).evaluate(&corpus, &ctx).unwrap();
    for (at, answer) in evaluation.predictions.iter_mut().enumerate().skip(6) {
        (answer.predicted, answer.confidence) = ("other".into(), [0.5, 0.99][at % 2]);
    }
    let page = html(&evaluation, &corpus, "", &ctx).unwrap();
    let (mistakes, atoms) = page.split_once("What each class").unwrap();
    assert_eq!((mistakes.matches("These are 9 of 12").count(), mistakes.matches("<audio").count()), (2, 18));
    let shown = atoms.matches(">Patch ").count();
    assert!(shown >= 2 && atoms.matches("<audio").count() >= shown && page.len() < 7_000_000, "{shown}");
    assert!(!atoms.contains("Patch 4") && !atoms.contains("Patch 7"));
}
