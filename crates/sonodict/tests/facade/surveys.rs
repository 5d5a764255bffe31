//! Counts, tables, excerpts and verdicts.

use crate::wav;
use sonodict::io::{Annotations, Audio, Dataset, OutputPlan, Span, Verdict};
use sonodict::survey::{Activity, EventTable, Excerpts, RavenTable, Recording, Review, Ruling};
use sonodict::{Event, FrontEnd, Reader, Reading};
use std::path::{Path, PathBuf};

/// Ten seconds, in which each sample is its own time.
fn recording(folder: &Path, name: &str) -> Recording {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    Recording::open(
        wav(&path, &[(0..80_000).map(|at| at as f32 / 8000.0).collect()], 8000),
        &Reading::default(),
    )
}

fn event(onset: f64, label: &str) -> Event {
    Event::new(Span::new(onset, onset + 0.5), label.into(), 0.9)
}

#[test]
fn counts_cross_midnight_keep_their_zeros_and_invent_no_time() {
    let folder = tempfile::tempdir().unwrap();
    let [late, undated] =
        ["OAK_20241231_235956.wav", "pond/take.wav"].map(|name| recording(folder.path(), name));
    let mut activity = Activity::new(&["=owl".into(), "fox".into()]);
    activity.add(&late, &[event(3.9, "=owl"), event(4.0, "=owl"), event(9.0, "=owl")]);
    activity.add(&undated, &[event(1.0, "fox")]);
    activity.add(&undated, &[]);
    let expected = "site,hour,label,events,recorded_seconds
OAK,2024-12-31T23:00:00,'=owl,1,4.000
OAK,2024-12-31T23:00:00,fox,0,4.000
OAK,2025-01-01T00:00:00,'=owl,2,6.000
OAK,2025-01-01T00:00:00,fox,0,6.000
pond,,'=owl,0,20.000
pond,,fox,1,20.000
";
    assert_eq!(activity.csv(), expected);
    let (table, owl) = (
        EventTable::default().clock(true).bands(true),
        event(4.25, "owl").with_band_hz(Some((300.0, 9000.0))),
    );
    assert_eq!(
        table.row("a", &late, &owl, None),
        "a,4.250000,4.750000,owl,0.9,OAK,2025-01-01T00:00:00.250,300,4000\n"
    );
    assert_eq!(
        table.row("b", &undated, &event(1.0, "fox"), None),
        "b,1.000000,1.500000,fox,0.9,pond,,0,4000\n"
    );
}

#[test]
fn one_raven_table_is_read_back_with_each_event_in_its_recording() {
    let folder = tempfile::tempdir().unwrap();
    let (mut table, path) = (RavenTable::default(), folder.path().join("all.txt"));
    let found =
        [("a.wav", event(2.0, "owl")), ("b.wav", event(3.0, "fox").with_band_hz(Some((500.0, 900.0))))];
    let rows = found.iter().map(|(name, event)| table.rows(&recording(folder.path(), name), [event]));
    std::fs::write(&path, RavenTable::HEADER.to_owned() + &String::from_iter(rows)).unwrap();
    assert!(std::fs::read_to_string(&path).unwrap().contains("\t13.000000\t13.500000\t500\t900\t"));
    let read = Annotations::require(&path, &Default::default()).unwrap();
    assert_eq!(read.recordings().len(), 2);
    for (recording, (name, event)) in read.recordings().iter().zip(&found) {
        assert!(
            recording.path.ends_with(name)
                && (recording.events[0].span, &recording.events[0].label) == (event.span, &event.label)
        );
    }
}

#[test]
fn excerpts_are_class_folders_that_keep_a_recording_in_one_group() {
    let folder = tempfile::tempdir().unwrap();
    let (paths, out) = (
        ["oak/night.wav", "elm/night.wav"].map(|name| recording(folder.path(), name).path),
        folder.path().join("out"),
    );
    let reader = Reader::new(FrontEnd::default(), Reading::default()).unwrap();
    for index in [0, 1, 0] {
        let events = [9.4, 0.1, 5.0, 5.2]
            .map(|onset| event(onset + 0.01 * index as f64, if onset < 5.1 { "owl" } else { "fox" }));
        Excerpts::new(&out, &paths).write(index, &events, &reader, OutputPlan::new(false)).unwrap();
    }
    for (name, first, count) in [
        ("owl/night_100_600.wav", 0.0, 6800),
        ("owl/night_5000_5500.wav", 4.75, 8000),
        ("fox/night_9400_9900.wav", 9.15, 6800),
    ] {
        let audio = Audio::read(out.join(name), None).unwrap();
        assert_eq!((audio.samples[0], audio.samples.len()), (first, count), "{name}");
    }
    let data = Dataset::open(&out, &Default::default()).unwrap();
    let groups = std::collections::BTreeSet::from_iter(data.entries().iter().map(|clip| clip.group));
    assert_eq!((data.entries().len(), groups.len()), (8, 2));
}

#[test]
fn a_verdict_follows_its_hit_through_a_spreadsheet_and_replaces_none_given_there() {
    let folder = tempfile::tempdir().unwrap();
    let path: PathBuf = folder.path().join("hits.csv");
    std::fs::write(&path, "path,onset,offset,label\na.wav,0.999999,2,owl\na.wav,5,6,owl\nb.wav,5,6,owl\n")
        .unwrap();
    let mut review = Review::open(&path, Vec::new()).unwrap();
    let saved = "path;onset;offset;label;verdict;note\na.wav;5;6;owl;no;far\na.wav;1;2;owl;;near\n";
    std::fs::write(&path, saved).unwrap();
    let right = |hit| Ruling { hit, before: None, after: Some(Verdict::Right) };
    for refused in [&[right(0), right(1)][..], &[right(2)], &[right(9)]] {
        assert!(review.judge(refused).is_err());
        assert_eq!(std::fs::read_to_string(&path).unwrap(), saved);
    }
    review.judge(&[right(0)]).unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), saved.replace(";;", ";right;"));
}
