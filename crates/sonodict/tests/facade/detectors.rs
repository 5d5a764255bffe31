//! Detectors, from marked events to timelines.

use crate::listening;
use sonodict::linear::Tolerances;
use sonodict::{
    Context, Detection, Detector, Event, EventCorpus, EventEvaluation, Input, Model, Recipe, TagEvaluation,
};
use sonodict_core::Random;
use std::path::Path;
use std::sync::LazyLock;

type Mark = (f64, f64, String);
/// A label, its pitch in Hz, its length, and the time in which it occurs once.
type Sound = (&'static str, f64, f64, f64);

const BEEPS: [Sound; 2] = [("high", 2000.0, 0.08, 0.5), ("low", 500.0, 0.15, 0.7)];

/// Tones in noise.
fn tape(sounds: &[Sound], seconds: f64, rate_hz: u32, seed: u64) -> (Vec<f32>, Vec<Mark>) {
    let (mut random, rate, mut marks) = (Random::new(seed, 0), f64::from(rate_hz), Vec::new());
    for &(label, _, length, period) in sounds {
        for index in 0..(seconds / period) as usize {
            let onset = index as f64 * period + (0.2 + 0.6 * random.uniform::<f64>()) * (period - length);
            marks.push((onset, onset + length, label.to_owned()));
        }
    }
    let mut samples =
        Vec::from_iter((0..(seconds * rate) as usize).map(|_| 0.03 * (random.uniform::<f32>() - 0.5)));
    for (onset, offset, label) in &marks {
        let turn = std::f64::consts::TAU * sounds.iter().find(|sound| sound.0 == label).unwrap().1 / rate;
        ((onset * rate) as usize..(offset * rate) as usize)
            .for_each(|n| samples[n] += 0.2 * (turn * n as f64).sin() as f32);
    }
    (samples, marks)
}

fn corpus(sounds: &[Sound], seconds: f64, tapes: u64) -> EventCorpus {
    let tapes = (0..tapes).map(|seed| tape(sounds, seconds, 8000, seed));
    EventCorpus::new(tapes.map(|(samples, marks)| (Input::samples(samples, 8000), marks)).collect()).unwrap()
}

fn small() -> Detector {
    Detector::default().recipe(crate::small_windows()).bands(12).channels(12).updates(Some(200))
}

static MODEL: LazyLock<Model> =
    LazyLock::new(|| small().train(&corpus(&BEEPS, 5.0, 4), &Context::default()).unwrap());

fn detected(model: &Model, samples: &[f32], rate_hz: u32) -> Vec<Event> {
    model
        .detect(&Input::samples(samples.to_vec(), rate_hz), &Detection::default(), &Context::default())
        .unwrap()
}

/// Requires just the marked events, with ends that are off by at most `share` of their length.
#[track_caller]
fn assert_finds(model: &Model, (samples, marks): (Vec<f32>, Vec<Mark>), rate_hz: u32, share: f64) {
    let mut events = detected(model, &samples, rate_hz);
    events.sort_by_key(|event| marks.iter().position(|mark| mark.2 == event.label));
    assert_eq!(events.len(), marks.len(), "{events:?}");
    for (event, (onset, offset, label)) in events.iter().zip(&marks) {
        let error = (event.onset_seconds - onset).abs().max((event.offset_seconds - offset).abs());
        assert!(
            event.label == *label && error <= share * (offset - onset),
            "{event:?} is not at {onset} to {offset}"
        );
    }
}

#[test]
fn overlapping_events_are_found_in_a_new_recording_at_any_rate() {
    for rate_hz in [8000, 22_050] {
        assert_finds(&MODEL, tape(&BEEPS, 8.0, rate_hz, 9), rate_hz, 0.12);
    }
    assert_eq!(detected(&MODEL, &[0.0; 8000], 8000), []);
    assert_eq!(detected(&MODEL, &[0.0], 8000), []);
}

#[test]
fn clicks_and_events_of_a_minute_are_learned_together() {
    let sounds = [("click", 3000.0, 0.02, 5.0), ("hum", 300.0, 60.0, 150.0)];
    let model = small().updates(Some(400)).train(&corpus(&sounds, 150.0, 3), &Context::default()).unwrap();
    assert_finds(&model, tape(&sounds, 150.0, 8000, 9), 8000, 0.25);
}

#[test]
fn live_events_are_those_of_the_whole_recording() {
    let samples = tape(&BEEPS, 6.0, 8000, 9).0;
    let (mut predictor, mut live) = (MODEL.predictor(8000).unwrap(), Vec::new());
    for (piece, pushed) in samples.chunks(123).zip(1..) {
        predictor.push(piece).unwrap();
        for event in predictor.events().unwrap() {
            assert!(f64::from(123 * pushed) / 8000.0 - event.offset_seconds < 2.5, "{event:?} is late");
            live.push(event);
        }
    }
    assert!(live.len() > 8);
    live.extend(predictor.finish_events().unwrap());
    live.sort_by(|one, other| one.onset_seconds.total_cmp(&other.onset_seconds));
    assert_eq!(live, detected(&MODEL, &samples, 8000));
}

#[test]
fn a_seed_gives_one_model_on_any_number_of_threads() {
    let train = || small().updates(Some(20)).train(&corpus(&BEEPS, 3.0, 4), &Context::default()).unwrap();
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(train);
    assert!(on(1).to_bytes().unwrap() == on(3).to_bytes().unwrap());
}

#[test]
fn a_saved_detector_finds_what_it_did() {
    let (samples, again) =
        (tape(&BEEPS, 3.0, 8000, 9).0, Model::from_bytes(&MODEL.to_bytes().unwrap()).unwrap());
    assert_eq!(detected(&again, &samples, 8000), detected(&MODEL, &samples, 8000));

    // The file is `MODEL` as it was first saved.
    let stored =
        Model::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/detector.sonodict")).unwrap();
    assert_finds(&stored, tape(&BEEPS, 8.0, 8000, 9), 8000, 0.12);
}

#[test]
fn each_recording_is_tested_once_and_with_its_group() {
    let corpus = corpus(&BEEPS, 5.0, 4).with_groups(&[0, 1, 1, 0]).unwrap().with_folds(2);
    let evaluation =
        small().evaluate(&corpus, &Tolerances::default().collar_seconds(0.03), &Context::default()).unwrap();
    let mut tested = Vec::from_iter(
        evaluation.folds.iter().map(|fold| Vec::from_iter(fold.detected.iter().map(|it| &it.0))),
    );
    tested.sort();
    assert_eq!(tested, [["recording 0", "recording 3"], ["recording 1", "recording 2"]]);
    assert_eq!(Vec::from_iter(evaluation.pooled.per_class.iter().map(|class| class.events)), [40, 28]);
    assert!(evaluation.pooled.overall.event_f1 > 0.95);
}

#[test]
fn a_detector_warns_of_a_dead_microphone_and_of_missing_bands_while_it_listens() {
    let warnings = |samples: &[f32], rate_hz: u32| {
        let (ctx, warnings) = listening();
        let mut predictor = MODEL.predictor(rate_hz).unwrap().detecting(&Detection::default(), &ctx).unwrap();
        samples.chunks(1000).for_each(|piece| predictor.push(piece).unwrap());
        warnings.0.lock().unwrap().clone()
    };
    let ten_seconds = |rate_hz: u32| {
        let sound = tape(&BEEPS[1..], 1.0, rate_hz, 0).0;
        Vec::from_iter(sound.into_iter().cycle().take(10 * rate_hz as usize))
    };
    let last_bit = Vec::from_iter((0..8000 * 40u32).map(|at| (at.count_ones() % 2) as f32 / 32768.0));
    assert_eq!(warnings(&last_bit, 8000).matches("no signal").count(), 1);
    assert_eq!(warnings(&ten_seconds(3000), 3000).matches("nothing above").count(), 1);
    assert_eq!(warnings(&[vec![0.0; 80_000], ten_seconds(8000)].concat(), 8000), "");
}

#[test]
fn what_a_detector_cannot_do_is_refused_or_warned_of() {
    let ((ctx, warnings), silence) = (listening(), Input::samples(vec![0.0; 8000], 8000));
    assert_eq!(MODEL.predict(&silence, &ctx).unwrap().label, "");
    assert!(crate::trained("statistics").0.predictor(8000).unwrap().events().is_err());
    for (onset, offset, words) in [(0.2, 0.4, "no sound"), (3.0, 4.0, "ends at"), (0.5, 4.0, "ends at")] {
        let corpus = EventCorpus::new(vec![(silence.clone(), vec![(onset, offset, "a".into())])]).unwrap();
        assert!(small().train(&corpus, &ctx).unwrap_err().to_string().contains(words), "{words}");
    }
    let alone = small().evaluate(&corpus(&BEEPS, 1.0, 1), &Tolerances::default(), &ctx);
    assert!(alone.unwrap_err().to_string().contains("only one recording"));
    for (key, value) in [("atom", "3"), ("ridge", "0"), ("bands", "0"), ("updates", "many")] {
        assert!(Detector::default().set(key, value).unwrap_err().to_string().contains(key));
    }
    MODEL
        .detect(&Input::samples(tape(&BEEPS[1..], 1.0, 3000, 0).0, 3000), &Detection::default(), &ctx)
        .unwrap();
    assert!(warnings.0.lock().unwrap().contains("fmax"));
}

#[test]
fn the_gain_changes_no_event_and_each_carries_its_band() {
    let samples = tape(&BEEPS, 6.0, 8000, 9).0;
    let [loud, quiet] =
        [1.0, 0.01].map(|gain| detected(&MODEL, &Vec::from_iter(samples.iter().map(|x| gain * x)), 8000));
    assert_eq!(loud.len(), quiet.len());
    for (loud, quiet) in loud.iter().zip(&quiet) {
        assert!(
            (loud.onset_seconds - quiet.onset_seconds).abs() < 1e-3
                && (loud.confidence - quiet.confidence).abs() < 0.02
        );
        let ((low, high), hz) = (loud.band_hz.unwrap(), if loud.label == "high" { 2000.0 } else { 500.0 });
        assert!(low < hz && hz < high && high - low < 1200.0, "{loud:?}");
    }
}

#[test]
fn thresholds_are_stored_and_a_saved_model_is_scored_without_training() {
    let ((ctx, warnings), corpus) = (listening(), corpus(&BEEPS, 5.0, 4));
    let model =
        Model::from_bytes(&small().precision(0.999).train(&corpus, &ctx).unwrap().to_bytes().unwrap())
            .unwrap();
    assert!(model.thresholds().len() == 2 && warnings.0.lock().unwrap().contains("too thin"));
    let model = model.with_thresholds(vec![1.0, 0.5]).unwrap();
    let scores = EventEvaluation::of_model(&model, &corpus, &Tolerances::default(), &ctx).unwrap();
    assert_eq!(Vec::from_iter(scores.pooled.per_class.iter().map(|class| class.detected)), [0, 28]);
    assert_eq!(scores.without_thresholds.unwrap().overall.detected, 68);
}

const CALLS: [Sound; 3] =
    [("high", 2000.0, 0.2, 2.0), ("low", 500.0, 0.3, 3.0), ("middle", 1100.0, 0.2, 1.5)];

/// Each of the eight sets of calls, so many times, with only their names.
fn tagged(seeds: std::ops::Range<u64>) -> EventCorpus {
    let clip = |seed: u64| {
        let sounds = Vec::from_iter((0..3).filter(|bit| seed >> bit & 1 == 1).map(|bit| CALLS[bit]));
        (
            Input::samples(tape(&sounds, 3.0, 8000, seed).0, 8000),
            sounds.iter().map(|sound| sonodict::Mark::tag(sound.0)).collect(),
        )
    };
    EventCorpus::from_marks(seeds.map(clip).collect()).unwrap()
}

#[test]
fn tags_alone_give_tags_times_and_explanations() {
    let ctx = Context::default();
    let model = small().train(&tagged(0..32), &ctx).unwrap();
    let scores = TagEvaluation::of_model(&model, &tagged(32..48), &ctx).unwrap();
    assert!(scores.auc > 0.98 && scores.average_precision > 0.98, "{scores:?}");
    let both = Input::samples(tape(&CALLS[..2], 3.0, 8000, 99).0, 8000);
    assert_eq!(model.predict(&both, &ctx).unwrap().label, "high;low");
    let explanation = model.explain(&both, Some("high"), &ctx).unwrap();
    let band = sonodict_core::most_probable(explanation.evidence.column_sum().as_slice());
    let hz = model.front_end().unwrap().axes().unwrap().frequencies_hz.unwrap()[band];
    assert!((1600.0..2400.0).contains(&hz), "{hz}");

    let quiet = |seed| tape(&[], 9.0, 8000, seed).0;
    let events = detected(&model, &[quiet(1), tape(&CALLS[2..], 3.0, 8000, 99).0, quiet(2)].concat(), 8000);
    assert!(
        !events.is_empty()
            && events
                .iter()
                .all(|it| it.label == "middle" && it.onset_seconds > 7.5 && it.offset_seconds < 13.5),
        "{events:?}"
    );
}

#[test]
fn a_label_for_a_long_recording_is_learned_from_its_rare_calls() {
    let long = |class: usize, seed: u64| {
        Input::samples(tape(&[(CALLS[class].0, CALLS[class].1, 0.3, 20.0)], 60.0, 8000, seed).0, 8000)
    };
    let clips = Vec::from_iter((0..6).map(|at| long(at % 2, at as u64)));
    let (corpus, ctx) =
        (sonodict::Corpus::new(clips, &["high", "low"].repeat(3)).unwrap(), Context::default());
    let model = Recipe::named("default").unwrap().train(&corpus, &ctx).unwrap();
    assert_eq!([0, 1].map(|class| model.predict(&long(class, 9), &ctx).unwrap().label), ["high", "low"]);
    let events = model.detect(&long(1, 9), &Detection::default(), &ctx).unwrap();
    assert!(
        events.len() == 3 && events.iter().all(|it| it.label == "low" && it.seconds() < 3.0),
        "{events:?}"
    );
}

#[test]
fn features_below_zero_are_learned_from() {
    let array = |seed: u64| {
        let mut random = Random::new(seed, 0);
        let value = |row: usize, frame: usize| {
            random.normal::<f32>() - if row == 2 && (100..130).contains(&frame) { 4.0 } else { 0.0 }
        };
        Input::Spectrogram(sonodict::DMatrix::from_fn(6, 300, value))
    };
    let corpus =
        EventCorpus::new((0..6).map(|seed| (array(seed), vec![(6.0, 7.8, "dip".into())])).collect()).unwrap();
    let pooling =
        Recipe::from_toml("version = 2\nsteps = [{ kind = \"pool\" }, { kind = \"logistic\" }]").unwrap();
    let ctx = Context::default();
    let model = Detector::default().recipe(pooling).window_seconds(Some(1.0)).train(&corpus, &ctx).unwrap();
    let events = model.detect(&array(9), &Detection::default().threshold(0.5), &ctx).unwrap();
    assert!(events.len() == 1 && (events[0].middle_seconds() - 6.9).abs() < 0.5, "{events:?}");
}
