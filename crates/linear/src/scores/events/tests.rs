use super::*;
use approx::assert_abs_diff_eq;
use serde::Deserialize;
use sonodict_core::Span;

type Row = (f64, f64, usize, f32);

#[derive(Deserialize)]
struct Fixture {
    cases: Vec<Case>,
}

/// Scores are those of each class, then of all together, then the mean over classes.
#[derive(Deserialize)]
struct Case {
    tolerances: Tolerances,
    recordings: Vec<Recording>,
    event_f1: Vec<f64>,
    segment_f1: Vec<f64>,
    false_alarms: Vec<f64>,
    average_precision: Vec<f64>,
    frame_error: Vec<f64>,
}

#[derive(Deserialize)]
struct Recording {
    seconds: f64,
    truth: Vec<Row>,
    detected: Vec<Row>,
}

fn timelines(seconds: f64, truth: &[Row], detected: &[Row]) -> Timelines {
    let span = |&(onset_seconds, offset_seconds, class, confidence): &Row| ClassEvent {
        span: Span::new(onset_seconds, offset_seconds),
        class,
        confidence,
    };
    Timelines {
        seconds,
        truth: truth.iter().map(span).collect(),
        detected: detected.iter().map(span).collect(),
    }
}

#[test]
fn scores_agree_with_sed_eval_on_generated_lists() {
    let Fixture { cases } =
        serde_json::from_str(include_str!("../../../tests/fixtures/sed_eval.json")).unwrap();
    assert_eq!(cases.len(), 5);
    for case in cases {
        let recordings: Vec<_> =
            case.recordings.iter().map(|it| timelines(it.seconds, &it.truth, &it.detected)).collect();
        let scores = EventScores::new(&recordings, 3, &case.tolerances).unwrap();
        let assert_agrees = |score: fn(&DetectionScores) -> f64, mean: Option<f64>, expected: &[f64]| {
            let ours: Vec<_> =
                scores.per_class.iter().chain([&scores.overall]).map(score).chain(mean).collect();
            assert_abs_diff_eq!(ours.as_slice(), expected, epsilon = 1e-12);
        };
        assert_agrees(|it| it.event_f1, Some(scores.macro_event_f1), &case.event_f1);
        assert_agrees(|it| it.segment_f1, Some(scores.macro_segment_f1), &case.segment_f1);
        assert_agrees(|it| it.average_precision, None, &case.average_precision);
        assert_agrees(|it| it.frame_error, None, &case.frame_error);
        // The recordings last a minute together.
        let alarms = [case.false_alarms.clone(), vec![case.false_alarms.iter().sum()]].concat();
        assert_agrees(|it| it.false_alarms_per_hour / 60.0, None, &alarms);
    }
}

#[test]
fn a_confident_event_gives_way_so_that_another_is_paired_too() {
    let truth = [(1.0, 2.0, 0, 0.0), (1.3, 2.0, 0, 0.0)];
    let recording = timelines(10.0, &truth, &[(1.15, 2.0, 0, 0.9), (0.9, 2.0, 0, 0.1)]);
    assert_eq!(EventScores::new(&[recording], 1, &Tolerances::default()).unwrap().overall.hits, 2);
}

#[test]
fn a_class_that_is_never_detected_lowers_the_mean_and_one_that_never_occurs_does_not() {
    let recording = timelines(10.0, &[(1.0, 2.0, 0, 0.0), (3.0, 4.0, 1, 0.0)], &[(1.0, 2.0, 0, 1.0)]);
    let scores = EventScores::new(&[recording], 3, &Tolerances::default()).unwrap();
    assert_eq!(
        (scores.macro_event_f1, scores.overall.average_precision, scores.overall.frame_error),
        (0.5, 0.5, 0.1)
    );
    let nothing = EventScores::new(&[], 1, &Tolerances::default()).unwrap().overall;
    assert_eq!((nothing.event_f1, nothing.frame_error, nothing.false_alarms_per_hour), (0.0, 0.0, 0.0));
}

#[test]
fn events_and_tolerances_that_make_no_sense_are_refused() {
    for row in [(2.0, 1.0, 0, 1.0), (f64::NAN, 1.0, 0, 1.0), (0.0, 1.0, 1, 1.0), (0.0, 1.0, 0, f32::NAN)] {
        assert!(
            EventScores::new(&[timelines(5.0, &[], &[row])], 1, &Tolerances::default()).is_err(),
            "{row:?}"
        );
    }
    assert!(EventScores::new(&[], 1, &Tolerances::default().segment_seconds(0.0)).is_err());
}
