//! Explanations and their pictures.

use sonodict::explain::picture;
use sonodict::linear::Logistic;
use sonodict::synthetic::Sounds;
use sonodict::{Context, Corpus, DMatrix, Input, Model, Pipeline, Pool, Recipe, System};
use std::ops::Range;

/// A spectrogram that is loud in one band, in the frames `when`.
fn tone(band: usize, frames: usize, when: Range<usize>) -> Input {
    let loud = |row, frame| 0.01 + f32::from(row == band && when.contains(&frame));
    Input::Spectrogram(DMatrix::from_fn(4, frames, loud))
}

/// Five clips of a low tone, and two of a high one.
fn trained() -> Model {
    let clips = (0..7).map(|clip| tone(if clip < 5 { 0 } else { 3 }, 10, 0..2 + clip % 5)).collect();
    let corpus = Corpus::new(clips, &["low", "low", "low", "low", "low", "<high>", "<high>"]).unwrap();
    let steps = Pipeline::new().featurizer(Pool::default()).classifier(Logistic::default());
    System::new(sonodict::tfr::Cqt::default(), steps).train(&corpus, &Context::default()).unwrap()
}

#[test]
fn a_long_recording_has_evidence_where_its_sound_is_and_a_view_of_that_window() {
    let explanation = trained().explain(&tone(3, 60, 27..30), Some("<high>"), &Context::default()).unwrap();
    assert_eq!(explanation.window, 20..30);
    assert!(
        explanation.evidence.view((2, 26), (2, 4)).sum()
            > 0.8 * explanation.evidence.columns(20, 10).abs().sum()
    );
    let svg = picture(&explanation, "<b>").svg();
    assert!(svg.contains("The strongest window") && svg.contains("for &lt;high&gt;"));
    assert!(!svg.contains("<high>") && !svg.contains("<b>"));
}

#[test]
fn why_not_shows_evidence_against_the_label_and_its_nearest_clip_also_after_saving() {
    let (model, ctx) = (Model::from_bytes(&trained().to_bytes().unwrap()).unwrap(), Context::default());
    let explanation = model.explain(&tone(0, 10, 0..6), Some("<high>"), &ctx).unwrap();
    assert_eq!(explanation.prediction, model.predict(&tone(0, 10, 0..6), &ctx).unwrap());
    assert!(explanation.evidence.view((0, 0), (1, 6)).max() < 0.0);
    let names = Vec::from_iter(explanation.neighbours.iter().map(|clip| &clip.name[..]));
    assert_eq!(names, ["clip 4", "clip 3", "clip 2", "clip 5"]);
    assert!(
        explanation.neighbours[3].thumbnail[(23, 0)] == 1.0
            && explanation.neighbours[3].thumbnail[(0, 0)] < 0.02
    );
    assert!(picture(&explanation, "").svg().contains("Why not &lt;high&gt;?"));
    assert!(
        model
            .explain(&tone(0, 10, 0..6), Some("rooster"), &ctx)
            .unwrap_err()
            .to_string()
            .contains("<high>, low")
    );
}

#[test]
fn silence_and_a_single_frame_get_a_picture() {
    let (model, ctx) = (trained(), Context::default());
    let svg = |input: Input| picture(&model.explain(&input, None, &ctx).unwrap(), "").svg();
    assert!(svg(Input::Spectrogram(DMatrix::zeros(4, 30))).contains("No evidence"));
    assert!(!svg(tone(0, 1, 0..1)).contains("NaN"));
}

#[test]
fn the_sound_of_the_evidence_is_nearer_to_the_labelled_source_than_the_mix_is() {
    let (sounds, ctx) = (Sounds::default().clips_per_class(5).seconds(1.0).rate_hz(8000), Context::default());
    let model = Recipe::named("default").unwrap().train(&sounds.corpus(0).unwrap(), &ctx).unwrap();
    let norm = |samples: &[f32]| samples.iter().map(|sample| sample * sample).sum::<f32>().sqrt();
    let [chirp, hum] = [1, 3].map(|class| sounds.samples(class, 1).unwrap());
    let gain = norm(&chirp) / norm(&hum);
    let mix = Vec::from_iter(chirp.iter().zip(&hum).map(|(chirp, hum)| chirp + gain * hum));
    let explanation = model.explain(&Input::samples(mix.clone(), 8000), Some("chirp"), &ctx).unwrap();
    let cosine = |sound: &[f32]| {
        sound.iter().zip(&chirp).map(|(a, b)| a * b).sum::<f32>() / norm(sound) / norm(&chirp)
    };
    let isolated = explanation.isolate(&mix, 8000).unwrap();
    assert!(
        isolated.len() == mix.len() && cosine(&mix) < 0.75 && cosine(&isolated) > 0.85,
        "{}",
        cosine(&isolated)
    );
    assert!(explanation.isolate(&mix[..4000], 8000).is_err());
}
