//! Search by example.

use crate::{listening, wav};
use sonodict::io::{Cache, Span, Verdict};
use sonodict::{
    Context, Detection, Discovery, Event, Examples, Input, Mark, Model, Ranking, Reading, Search,
};
use sonodict_core::Random;
use std::f64::consts::TAU;
use std::path::Path;
use std::sync::LazyLock;

const RATE_HZ: u32 = 8000;
/// The first and last pitch of a sweep of half a second.
const RISING: [f64; 2] = [600.0, 1800.0];
const OTHERS: [[f64; 2]; 3] = [[1800.0, 600.0], [1000.0, 1000.0], [2500.0, 2400.0]];

fn sweep([from_hz, to_hz]: [f64; 2], pitch: f64) -> Vec<f32> {
    let phase = |time: f64| TAU * pitch * time * (from_hz + (to_hz - from_hz) * time);
    (0..RATE_HZ / 2).map(|n| phase(f64::from(n) / f64::from(RATE_HZ)).sin() as f32).collect()
}

/// 48 s of noise with a sweep every 2 s. Those at 1 s, 9 s and so on rise, and the others are louder.
fn night(seed: u64) -> Vec<f32> {
    let mut random = Random::new(seed, 0);
    let mut samples = Vec::from_iter((0..48 * RATE_HZ).map(|_| 0.1 * (random.uniform::<f32>() - 0.5)));
    for index in 0..24 {
        let (pitches, gain) = if index % 4 == 0 { (RISING, 0.08) } else { (OTHERS[index % 4 - 1], 0.2) };
        let sound = sweep(pitches, 0.92 + 0.16 * random.uniform::<f64>());
        let place = &mut samples[(2 * index + 1) * RATE_HZ as usize..];
        place.iter_mut().zip(sound).for_each(|(sample, sound)| *sample += gain * sound);
    }
    samples
}

fn audio(samples: Vec<f32>) -> Input {
    Input::samples(samples, RATE_HZ)
}

fn one_example() -> Examples {
    Examples::new("up").with_clip(audio(sweep(RISING, 1.0)))
}

fn searched(examples: &Examples, archive: &[Input]) -> Ranking {
    Search::default()
        .recipe(crate::small_windows())
        .top(20)
        .run(examples, archive, &Reading::default(), &Context::default())
        .unwrap()
}

static FOUND: LazyLock<Ranking> = LazyLock::new(|| searched(&one_example(), &[audio(night(0))]));

/// The whole second at which each event starts, in order.
fn starts<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<u32> {
    let mut starts = Vec::from_iter(events.into_iter().map(|event| event.onset_seconds.round() as u32));
    starts.sort_unstable();
    starts
}

fn best(ranking: &Ranking, count: usize) -> Vec<u32> {
    starts(ranking.hits[..count].iter().map(|hit| &hit.event))
}

fn detected(model: &Model, seed: u64) -> Vec<Event> {
    model.detect(&audio(night(seed)), &Detection::default(), &Context::default()).unwrap()
}

const RISES: [u32; 6] = [1, 9, 17, 25, 33, 41];

#[test]
fn one_example_ranks_each_occurrence_once_and_above_louder_sounds() {
    assert_eq!((best(&FOUND, 6), FOUND.hits.len()), (RISES.to_vec(), 20));
    assert!(FOUND.hits.is_sorted_by(|one, other| one.event.confidence >= other.event.confidence));
    assert!(FOUND.hits[5].event.confidence > 0.5 && FOUND.hits[6].event.confidence < 0.3, "{:?}", FOUND.hits);
}

#[test]
fn a_marked_range_is_an_example_and_a_wrong_one_is_no_hit() {
    let archive = [audio(night(1))];
    let examples = Examples::new("up").with_ranges(archive[0].clone(), &[(9.0, 9.5)], &[]).unwrap();
    assert_eq!(best(&searched(&examples, &archive), 6), RISES);

    // Two sounds are given, and then half the occurrences of the falling one are rejected.
    let both = one_example().with_clip(audio(sweep(OTHERS[0], 1.0)));
    let falls = |ranking: &Ranking| best(ranking, 6).iter().filter(|start| *start % 8 == 3).count();
    assert!(falls(&searched(&both, &archive)) > 0);
    let judged = both
        .with_ranges(archive[0].clone(), &[(1.0, 1.5)], &[(3.0, 3.5), (11.0, 11.5), (43.0, 43.5)])
        .unwrap();
    let again = searched(&judged, &archive);
    assert_eq!(best(&again, 6), RISES);
    assert!(!best(&again, again.hits.len()).iter().any(|start| [3, 11, 43].contains(start)));
}

#[test]
fn the_model_of_a_search_detects_live_and_after_saving() {
    let events = detected(&FOUND.model, 2);
    assert_eq!(starts(&events), RISES);
    assert_eq!(detected(&Model::from_bytes(&FOUND.model.to_bytes().unwrap()).unwrap(), 2), events);

    let (mut predictor, mut live) = (FOUND.model.predictor(RATE_HZ).unwrap(), Vec::new());
    for piece in night(2).chunks(3001) {
        predictor.push(piece).unwrap();
        live.extend(predictor.events().unwrap());
    }
    assert!(live.len() >= 5 && [live, predictor.finish_events().unwrap()].concat() == events);

    // The file is `FOUND.model` as it was first saved.
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/search.sonodict");
    assert_eq!(starts(&detected(&Model::load(stored).unwrap(), 2)), RISES);
}

#[test]
fn short_silent_and_bad_files_do_not_stop_a_search_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let [short, lost] = ["short.wav", "lost.wav"].map(|name| folder.path().join(name));
    wav(&short, &[night(3)[8000..11_000].to_vec()], RATE_HZ);
    let without_a_rise = |seed| night(seed)[16_000..70_000].to_vec();
    let others = audio((3..9).flat_map(without_a_rise).collect());
    let archive = [audio(vec![0.0; 20_000]), lost.into(), short.into(), others];
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| searched(&one_example(), &archive))
    };
    let (one, three) = (on(1), on(3));
    assert_eq!((one.hits[0].recording, one.hits[0].event.offset_seconds), (2, 0.38));
    assert!(one.faults.len() == 1 && one.faults[0].to_string().contains("lost.wav"));
    assert!(one.hits == three.hits && one.model.to_bytes().unwrap() == three.model.to_bytes().unwrap());
}

#[test]
fn an_archive_too_short_to_show_the_background_gets_a_warning() {
    let ((ctx, warnings), archive) = (listening(), [audio(night(3)[..40_000].to_vec())]);
    Search::default().run(&one_example(), &archive, &Reading::default(), &ctx).unwrap();
    assert!(warnings.0.lock().unwrap().contains("5 s are too little to learn the background from"));
}

#[test]
fn what_cannot_be_searched_is_refused() {
    let (ctx, sound) = (listening().0, [audio(sweep(RISING, 1.0))]);
    let range =
        |right: &[_], wrong: &[_]| Examples::new("up").with_ranges(sound[0].clone(), right, wrong).unwrap();
    for (search, examples, archive, words) in [
        (Search::default().top(0), one_example(), &sound[..], "top"),
        (Search::default().fmin_hz(Some(5000.0)), one_example(), &sound, "fmin"),
        (Search::default(), Examples::new("up"), &sound, "no example"),
        (Search::default(), range(&[], &[(0.1, 0.2)]), &sound, "no example"),
        (Search::default(), range(&[(3.0, 4.0)], &[]), &sound, "ends at"),
        (Search::default(), Examples::new("up").with_clip(audio(vec![0.0; 800])), &sound, "no sound"),
        (Search::default(), one_example(), &[], "no recording"),
        (Search::default(), one_example(), &["lost.wav".into()], "lost.wav"),
    ] {
        let error = search.run(&examples, archive, &Reading::default(), &ctx).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    assert!(Examples::new("up").with_ranges(sound[0].clone(), &[(2.0, 1.0)], &[]).is_err());
}

#[test]
fn several_sounds_are_sought_at_once_and_judged_hits_keep_their_times() {
    let (archive, examples) =
        ([audio(night(1))], one_example().with_clip_of("down", audio(sweep(OTHERS[0], 1.0))));
    let first = searched(&examples, &archive);
    let of = |ranking: &Ranking, label: &str| {
        Vec::from_iter(ranking.hits.iter().filter(|hit| hit.event.label == label).cloned())
    };
    assert_eq!(starts(of(&first, "up")[..6].iter().map(|hit| &hit.event)), RISES);
    assert_eq!(starts(of(&first, "down")[..6].iter().map(|hit| &hit.event)), RISES.map(|start| start + 2));

    let verdicts = [(0, Verdict::Right), (1, Verdict::Unsure), (9, Verdict::Wrong)]
        .map(|(rank, verdict)| (of(&first, "up")[rank].event.span, verdict));
    let judge = |all: Examples, (span, verdict): &(Span, Verdict)| {
        all.with_mark(archive[0].clone(), Mark::event(*span, "up"), Some(verdict.clone()))
    };
    let again = searched(&verdicts.iter().try_fold(examples, judge).unwrap(), &archive);
    let listed = again.hits.iter().filter_map(|hit| Some((hit.event.span, hit.verdict.clone()?)));
    assert_eq!(
        Vec::from_iter(listed.chain(again.set_aside.iter().map(|own| (own.1.span, own.2.clone())))),
        verdicts
    );
}

#[test]
fn the_index_changes_no_hit_and_follows_a_changed_file() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["a.wav", "b.wav"].map(|name| folder.path().join(name));
    let archive = paths.iter().zip(0..).map(|(path, seed)| wav(path, &[night(seed)], RATE_HZ).into());
    let (archive, cached) = (
        Vec::from_iter(archive),
        Reading::default().cache(Some(Cache::new(folder.path().join("cache"), 1 << 30))),
    );
    let search = Search::default().recipe(crate::small_windows());
    let hits = || search.run(&one_example(), &archive, &cached, &Context::default()).unwrap().hits;
    let plain =
        || search.run(&one_example(), &archive, &Reading::default(), &Context::default()).unwrap().hits;
    let before = plain();
    assert!(hits() == before && hits() == before);
    wav(&paths[1], &[night(7)[4000..].to_vec()], RATE_HZ);
    let after = hits();
    assert!(after != before && after == plain());
}

#[test]
fn a_dropout_or_an_archive_without_the_sound_gives_no_confident_hit() {
    let mut samples = Vec::from_iter((3..9).flat_map(|seed| night(seed)[16_000..70_000].to_vec()));
    samples[100_000..104_000].fill(0.0);
    let best = &searched(&one_example(), &[audio(samples)]).hits[0];
    assert!(best.event.confidence < 0.3, "{best:?}");
}

#[test]
fn discovery_spends_its_groups_on_sounds_and_each_holds_one_kind() {
    let mut random = Random::new(0, 0);
    let archive = [
        night(0),
        night(1),
        Vec::from_iter((0..80_000).map(|_| random.uniform::<f32>() - 0.5)),
        vec![0.0; 80_000],
    ]
    .map(audio);
    let discovery = Discovery::default().recipe(crate::small_windows()).groups(8).top(3);
    let members = discovery.run(&archive, &Reading::default(), &Context::default()).unwrap().members;
    assert!(members.iter().all(|hit| hit.recording < 2));
    let kind = |hit: &sonodict::Hit| (hit.event.middle_seconds() / 2.0 - 0.125) as usize % 4;
    let pure = members
        .chunk_by(|one, other| one.event.label == other.event.label)
        .filter(|own| own.iter().all(|hit| kind(hit) == kind(&own[0])));
    assert_eq!(std::collections::BTreeSet::from_iter(pure.map(|own| kind(&own[0]))).len(), 4, "{members:?}");
}
