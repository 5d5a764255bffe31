//! What users stored with a release opens whole, and keeps its answers and its defaults.
//! `fixtures/stored/record.py` says where the files come from.

use serde::de::DeserializeOwned;
use sonodict::{Context, Corpus, Detection, Input, Model, Recipe};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const FORMATS: [&str; 2] = ["format-1", "format-2"];

/// For each class its probability for each sound, and under `novelty` their novelties.
type Answers = BTreeMap<String, Vec<f32>>;

fn stored(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/stored").join(path)
}

fn recorded<V: DeserializeOwned>(path: &str) -> BTreeMap<String, V> {
    serde_json::from_slice(&std::fs::read(stored(path)).unwrap()).unwrap()
}

fn files(folder: &str) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(stored(folder).read_dir().unwrap().map(|file| file.unwrap().path()));
    files.sort();
    files
}

/// The samples of a WAV file of 16 bits with the plain header of 44 bytes.
fn samples(file: &Path) -> Vec<f32> {
    let bytes = std::fs::read(file).unwrap();
    bytes[44..].as_chunks().0.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / 32768.0).collect()
}

fn new_sounds() -> [Vec<f32>; 3] {
    ["high", "low", "middle"].map(|class| samples(&files(&format!("sounds/new/{class}"))[0]))
}

/// The answers for the new sounds, and then for them at half the rate, which a narrow head classifies.
fn answers(model: &Model) -> Answers {
    let mut answers = Answers::new();
    for (step, sound) in [1, 2].into_iter().flat_map(|step| new_sounds().map(|sound| (step, sound))) {
        let input = Input::samples(sound.into_iter().step_by(step).collect(), 8000 / step as u32);
        let prediction = model.predict(&input, &Context::default()).unwrap();
        let probabilities = model.classes().iter().cloned().zip(prediction.probabilities);
        for (name, value) in probabilities.chain(prediction.novelty.map(|value| ("novelty".into(), value))) {
            answers.entry(name).or_default().push(value);
        }
    }
    answers
}

/// Names every model that has strayed, since the first alone says little about the cause.
#[track_caller]
fn assert_answers_kept(record: &str, tolerance: f32, model: impl Fn(&str) -> Model) {
    let record = recorded::<Answers>(record);
    let stray = |(name, then): (&String, &Answers)| {
        let now = answers(&model(name));
        let close = |(then, now): (&f32, &f32)| (then - now).abs() <= tolerance * then.max(1.0);
        let kept =
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| then.iter().zip(now).all(close)));
        (!kept).then(|| format!("{name}:\n  was {then:?}\n  is  {now:?}"))
    };
    let strays = Vec::from_iter(record.iter().filter_map(stray));
    assert!(!record.is_empty() && strays.is_empty(), "{}", strays.join("\n"));
}

fn model(format: &str, name: &str) -> Model {
    Model::load(stored(format!("{format}/models/{name}.sonodict"))).unwrap()
}

#[test]
fn a_model_answers_as_it_did_and_also_after_it_is_saved_again() {
    for (format, record) in FORMATS.into_iter().zip(["format-1/answers.json", "format-2/trained.json"]) {
        assert_answers_kept(record, 2e-3, |name| model(format, name));
        assert_answers_kept(record, 2e-3, |name| {
            Model::from_bytes(&model(format, name).to_bytes().unwrap()).unwrap()
        });
    }
}

#[test]
fn a_detector_and_a_saved_search_find_the_events_that_they_did() {
    let high = files("sounds/train/high");
    let sounds = new_sounds().into_iter().chain(high[..3].iter().map(|file| samples(file)));
    let tape = Input::samples(sounds.flat_map(|sound| [vec![0.0; 3200], sound].concat()).collect(), 8000);
    let record = recorded::<Vec<(f64, f64, String, f32)>>("format-2/events.json");
    for name in ["detector", "search"] {
        let model = Model::load(stored(format!("format-2/{name}.sonodict"))).unwrap();
        let events = model.detect(&tape, &Detection::default(), &Context::default()).unwrap();
        assert!(!events.is_empty() && events.len() == record[name].len(), "{name}: {events:?}");
        for (now, then @ (onset, offset, label, confidence)) in events.iter().zip(&record[name]) {
            let shift = (now.onset_seconds - onset).abs().max((now.offset_seconds - offset).abs());
            let same = now.label == *label && (now.confidence - confidence).abs() < 2e-3;
            assert!(same && shift < 2e-3, "{name}: {now:?} was {then:?}");
        }
    }
}

#[test]
fn a_recipe_file_trains_the_model_that_it_did() {
    let corpus = Corpus::open(stored("sounds/train")).unwrap();
    for format in FORMATS {
        // Training magnifies the rounding in which instruction sets and kernels differ.
        assert_answers_kept(&format!("{format}/trained.json"), 2e-2, |name| {
            let recipe = Recipe::open(stored(format!("{format}/written/{name}.toml"))).unwrap();
            let corpus = if recipe.is_one_class() { &corpus.only("low").unwrap() } else { &corpus };
            recipe.train(corpus, &Context::default()).unwrap_or_else(|error| panic!("{name}: {error}"))
        });
    }
}

/// Each setting as `kind.key = value`, in the order of the steps.
fn settings(table: &toml::Table, name: &str) -> Vec<String> {
    let name = table.get("kind").and_then(toml::Value::as_str).unwrap_or(name);
    let (mut own, mut nested) = (Vec::new(), Vec::new());
    for (key, value) in BTreeMap::from_iter(table) {
        let members = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        match Vec::from_iter(members.iter().filter_map(toml::Value::as_table)).as_slice() {
            [] => own.push(format!("{name}.{key} = {value}")),
            tables => nested.extend(tables.iter().flat_map(|table| settings(table, key))),
        }
    }
    [own, nested].concat()
}

/// Today's recipe may print more settings and steps than `then` has, but must have all of those.
#[track_caller]
fn assert_settings_kept(file: &Path, then: &str) {
    let now = Recipe::open(file).unwrap().to_toml();
    let [then, mut rest] = [then, &now].map(|text| settings(&text.parse().unwrap(), "").into_iter());
    assert!(then.len() > 0);
    for setting in then {
        assert!(rest.any(|kept| kept == setting), "{} lost {setting}:\n{now}", file.display());
    }
}

#[test]
fn a_recipe_file_has_the_defaults_that_it_had() {
    for format in FORMATS {
        for file in files(&format!("{format}/written")) {
            // The model that it trained holds the recipe with every default of that release filled in.
            let model = model(format, file.file_stem().unwrap().to_str().unwrap());
            assert_settings_kept(&file, model.recipe().unwrap());
        }
    }
}

#[test]
fn a_printed_recipe_loses_no_setting() {
    for file in FORMATS.iter().flat_map(|format| files(&format!("{format}/printed"))) {
        assert_settings_kept(&file, &std::fs::read_to_string(&file).unwrap());
    }
}
