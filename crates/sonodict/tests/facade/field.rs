//! Input unlike the training clips: other rates, ranges, silence and sounds.

use crate::{listening, sounds, trained, wav};
use sonodict::{Context, Corpus, Detection, Input, Inspection, Model, Reading, Recipe};
use sonodict_core::Random;
use std::f32::consts::TAU;

/// Two thirds of a second of a warbling tone in faint noise.
fn tone(hz: f32, rate_hz: u32, seed: u64) -> Vec<f32> {
    let (mut random, count) = (Random::new(seed, 0), rate_hz as usize * 2 / 3);
    let hz = hz * (0.95 + 0.1 * random.uniform::<f32>());
    let sample =
        |n: usize| (n as f32 / count as f32 * TAU).sin().abs() * (TAU * hz * n as f32 / rate_hz as f32).sin();
    (0..count).map(|n| 0.3 * sample(n) + 0.01 * random.normal::<f32>()).collect()
}

fn tones(pitches: &[(f32, u32)]) -> Corpus {
    let clips = 0..8 * pitches.len();
    let clip = |clip: usize| {
        let (hz, rate_hz) = pitches[clip % pitches.len()];
        Input::samples(tone(hz, rate_hz, clip as u64), rate_hz)
    };
    let labels = Vec::from_iter(clips.clone().map(|clip| pitches[clip % pitches.len()].0.to_string()));
    Corpus::new(clips.map(clip).collect(), &labels).unwrap()
}

fn default_on(corpus: &Corpus) -> Model {
    let model = Recipe::named("default").unwrap().train(corpus, &Context::default()).unwrap();
    Model::from_bytes(&model.to_bytes().unwrap()).unwrap()
}

#[test]
fn a_lower_rate_is_classified_on_the_bands_it_has_with_one_warning() {
    let model = default_on(&tones(&[(300.0, 32_000), (700.0, 32_000), (1500.0, 32_000)]));
    let (ctx, warnings) = listening();
    for hz in [300.0, 700.0, 1500.0] {
        let prediction = model.predict(&Input::samples(tone(hz, 8000, 99), 8000), &ctx).unwrap();
        assert_eq!(prediction.label, hz.to_string());
    }
    assert!(model.bandwidths_hz().contains(&3600.0) && model.training_rates_hz() == [32_000]);
    assert_eq!(warnings.0.lock().unwrap().matches("classified on the bands").count(), 1);
}

#[test]
fn the_default_follows_sounds_out_of_the_ordinary_range_and_a_fixed_range_warns() {
    let range = |corpus: &Corpus| {
        let bands =
            Recipe::named("default").unwrap().adapted(corpus).unwrap().front_end().unwrap().axes().unwrap();
        bands.frequencies_hz.map(|hz| (hz[0], hz[hz.len() - 1])).unwrap()
    };
    let (ordinary, bats) =
        (tones(&[(900.0, 96_000), (3000.0, 96_000)]), tones(&[(3000.0, 192_000), (45_000.0, 192_000)]));
    assert!(range(&ordinary).0 == 40.0 && range(&ordinary).1 < 16_000.0);
    assert!((48_000.0..92_160.0).contains(&range(&bats).1));
    let moan = |seed| Input::samples(tone(120.0, 8000, seed), 1000);
    assert!(range(&Corpus::new((0..4).map(moan).collect(), &["a", "b", "a", "b"]).unwrap()).0 < 13.0);

    let (ctx, warnings) = listening();
    Recipe::named("patches").unwrap().set("atoms", "4").unwrap().train(&bats, &ctx).unwrap();
    assert!(warnings.0.lock().unwrap().contains("set fmax="));
}

#[test]
fn silence_does_not_vote_and_a_short_sound_counts_as_much_as_a_long_one() {
    let (model, (ctx, warnings)) = (default_on(&tones(&[(300.0, 8000), (1500.0, 8000)])), listening());
    let of = |parts: &[&[f32]]| model.predict(&Input::samples(parts.concat(), 8000), &ctx).unwrap();
    let (low, high, zeros) = (tone(300.0, 8000, 90), tone(1500.0, 8000, 91), vec![0.0; 21_000]);
    let hiss = Vec::from_iter(tone(300.0, 8000, 92).repeat(5).iter().map(|sample| 0.004 * sample));
    for quiet in [&zeros, &hiss] {
        let padded = of(&[quiet, &high, quiet]);
        assert!(padded.label == "1500" && padded.confidence > 0.7, "{padded:?}");
    }
    let both = of(&[&low.repeat(6), &zeros, &high]);
    assert!((both.probabilities[0] - 0.5).abs() < 0.15, "{both:?}");
    assert!(warnings.0.lock().unwrap().is_empty());

    let faint = Vec::from_iter(high.iter().map(|sample| 1e-4 * sample));
    assert_eq!([of(&[&zeros]).confidence, of(&[&faint]).confidence], [0.5; 2]);
    assert_eq!(warnings.0.lock().unwrap().matches("it is silent").count(), 2);

    let mut predictor = model.predictor(8000).unwrap();
    [&zeros[..], &high, &zeros].concat().chunks(333).for_each(|piece| predictor.push(piece).unwrap());
    assert_eq!(predictor.latest().unwrap().unwrap().confidence, 0.5);
    assert_eq!(predictor.finish().unwrap(), of(&[&zeros, &high, &zeros]));
}

#[test]
fn an_unknown_sound_is_novel_gets_little_confidence_and_is_not_detected() {
    let (model, ctx) =
        (default_on(&tones(&[(300.0, 8000), (600.0, 8000), (1500.0, 8000)])), Context::default());
    let novelty = |seed: u64| {
        model.predict(&Input::samples(tone(600.0, 8000, seed), 8000), &ctx).unwrap().novelty.unwrap()
    };
    assert!((100..140).filter(|&seed| novelty(seed) > 1.0).count() <= 4);
    let mut random = Random::new(0, 0);
    let noise = Input::samples((0..16_000).map(|_| 0.1 * random.normal::<f32>()).collect(), 8000);
    let prediction = model.predict(&noise, &ctx).unwrap();
    assert!(prediction.novelty.unwrap() > 1.0 && prediction.confidence < 0.5, "{prediction:?}");
    for (most, is_labelled) in [(1.0, false), (1e6, true)] {
        let ((ctx, warnings), settings) =
            (listening(), Detection::default().threshold(0.0).most_novelty(most));
        assert_eq!(model.detect(&noise, &settings, &ctx).unwrap().is_empty(), !is_labelled);
        assert_eq!(warnings.0.lock().unwrap().contains("unlike the training clips"), !is_labelled);
    }
}

#[test]
fn normal_clips_alone_train_a_model_that_finds_anomalies() {
    let (corpus, ctx, recipe) =
        (tones(&[(300.0, 8000), (420.0, 8000)]), Context::default(), Recipe::named("novelty").unwrap());
    let scores = recipe.system(&corpus).unwrap().evaluate_anomalies(&corpus, "300", &ctx).unwrap();
    assert!(scores.auc > 0.98 && scores.detected == 1.0 && scores.false_alarms < 0.2, "{scores:?}");
    assert!(recipe.train(&corpus, &ctx).unwrap_err().to_string().contains("which label is normal"));
    assert_eq!(recipe.train(&corpus.only("300").unwrap(), &ctx).unwrap().classes(), ["300"]);
}

#[test]
fn stress_shows_that_noise_hurts_and_that_the_robust_recipe_bears_it() {
    let corpus = sounds(5).noise(0.001).corpus(0).unwrap();
    let in_noise = |name: &str| {
        let system = Recipe::named(name)
            .unwrap()
            .set("atoms", "8")
            .unwrap()
            .system(&corpus)
            .unwrap()
            .with_stress(true);
        let stress = system.evaluate(&corpus, &Context::default()).unwrap().stress;
        stress.iter().find(|score| score.condition == "white noise at 10 dB").unwrap().accuracy
    };
    let (plain, robust) = (in_noise("default"), in_noise("robust"));
    assert!(robust > 0.85 && robust > plain + 0.1, "{plain} {robust}");
}

#[test]
fn a_rate_or_a_length_that_gives_the_label_away_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    for (class, rate_hz, repeats) in [("a", 8000, 1), ("b", 16_000, 2)] {
        std::fs::create_dir(folder.path().join(class)).unwrap();
        (0..5).for_each(|clip| {
            _ = wav(
                &folder.path().join(format!("{class}/{clip}.wav")),
                &[tone(500.0, rate_hz, clip).repeat(repeats)],
                rate_hz,
            )
        });
    }
    let dataset = sonodict::io::Dataset::open(folder.path(), &Default::default()).unwrap();
    let (ctx, warnings) = listening();
    let inspected = Inspection::of(&dataset, &Reading::default(), &ctx).unwrap().warnings.concat();
    let corpus = Corpus::from_dataset(&dataset).unwrap();
    let returned = Recipe::named("statistics").unwrap().evaluate(&corpus, &ctx).unwrap().warnings.concat();
    for said in [inspected, returned, warnings.0.lock().unwrap().clone()] {
        assert!(
            said.contains("sample rate alone") && said.contains("length alone") && !said.contains("channels"),
            "{said}"
        );
    }
    let ((_, fair), (ctx, warnings)) = (trained("statistics"), listening());
    Recipe::named("statistics").unwrap().evaluate(&fair, &ctx).unwrap();
    assert!(!warnings.0.lock().unwrap().contains("alone predicts"));
}
