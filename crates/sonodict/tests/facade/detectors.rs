//! Detectors, from marked events to timelines.

use crate::listening;
use sonodict::linear::Tolerances;
use sonodict::{Context, Detection, Detector, Event, EventCorpus, Input, Model};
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
    Detector::default().bands(12).channels(12).updates(Some(200))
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
            assert!(f64::from(123 * pushed) / 8000.0 - event.offset_seconds < 0.4, "{event:?} is late");
            live.push(event);
        }
    }
    assert!(predictor.latest().is_err());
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
    assert!(MODEL.predict(&silence, &ctx).unwrap_err().to_string().contains("`detect`"));
    assert!(crate::trained("statistics").0.predictor(8000).unwrap().events().is_err());
    for (onset, offset, words) in [(0.2, 0.4, "no sound"), (3.0, 4.0, "ends at"), (0.5, 4.0, "ends at")] {
        let corpus = EventCorpus::new(vec![(silence.clone(), vec![(onset, offset, "a".into())])]).unwrap();
        assert!(small().train(&corpus, &ctx).unwrap_err().to_string().contains(words), "{words}");
    }
    let alone = small().evaluate(&corpus(&BEEPS, 1.0, 1), &Tolerances::default(), &ctx);
    assert!(alone.unwrap_err().to_string().contains("only one recording"));
    for (key, value) in [("atoms", "3"), ("bands", "0"), ("updates", "many")] {
        assert!(Detector::default().set(key, value).unwrap_err().to_string().contains(key));
    }
    MODEL
        .detect(&Input::samples(tape(&BEEPS[1..], 1.0, 3000, 0).0, 3000), &Detection::default(), &ctx)
        .unwrap();
    assert!(warnings.0.lock().unwrap().contains("fmax"));
}
