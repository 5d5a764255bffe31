//! The groups that are inferred where none are stated.

use super::*;

/// The groups of class folders that hold these files, in the order of their names.
fn groups_of(names: &str) -> (String, Vec<String>) {
    let scratch = Scratch::new();
    names.split(", ").for_each(|name| _ = scratch.put(&format!("{name}.wav"), ""));
    let data = open(scratch.root()).unwrap();
    (data.targets().groups().iter().map(usize::to_string).collect(), data.warnings().to_vec())
}

#[test]
fn names_that_differ_in_a_last_piece_or_take_are_one_group() {
    for (names, expected) in [
        ("a/rec07_001, a/rec07_002, a/rec08_001, b/rec07_003, b/rec09_001", "00102"),
        ("a/1-100-A, a/1-100-B, a/2-200-A", "001"),
        ("a/1-100-A-7, a/1-100-B-7, a/2-200-A-7", "001"),
        ("a/night, a/pond (1), a/pond (2)", "011"),
        ("a/rec07, a/rec07_part2, a/rec07b, a/rec08", "0001"),
        ("a/x1_0_30, a/x1_30_60, a/x2_0_30", "001"),
        ("a/R_20240501_060000_1, a/R_20240501_060000_2, a/R_20240501_070000_1", "001"),
        ("a/pond/take_1, a/pond/take_2, a/wood/take_1", "001"),
    ] {
        let (groups, warnings) = groups_of(names);
        assert_eq!(groups, expected, "{names}");
        assert!(
            matches!(&warnings[..], [only] if only.contains("pieces") && only.contains("`a/")),
            "{warnings:?}"
        );
    }
}

#[test]
fn names_that_only_count_recordings_are_not() {
    for names in [
        "dog/dog_1, dog/dog_2, dog/woof",
        "a/bark_1, a/bark_2, a/bark_3",
        "a/audio_1, a/audio_2, a/other",
        "a/R_20240501_060000, a/R_20240501_070000, a/R_20240502_060000",
        "a/R_1714540000, a/R_1714550000, a/S_1714540000",
        "a/2024-05-01, a/2024-05-02, a/2024-06-01",
        "a/x1, a/x2, b/x1",
    ] {
        assert_eq!(groups_of(names), ("012".into(), vec![]), "{names}");
    }
    assert_eq!(groups_of("a/x1_1, a/x1_2, a/x2_1, b/bark_1, b/bark_2").0, "00123");
}

#[test]
fn a_manifests_groups_win() {
    let rows = "x1_1.wav,a,p\nx1_2.wav,a,q\nx2_1.wav,a,\n";
    let data = open_text(format!("path,label,group\n{rows}")).unwrap();
    assert_eq!((data.targets().groups(), data.warnings()), (&[0, 1, 2][..], &[][..]));
    assert_eq!(open_text(format!("path,label,site\n{rows}")).unwrap().targets().groups(), [0, 0, 1]);
}

#[cfg(feature = "audio")]
#[test]
fn clips_with_identical_audio_are_one_group_whatever_their_format() {
    let scratch = Scratch::new();
    let sound = |last: f32| crate::Audio::new([vec![0.25; 9000], vec![last]].concat(), 8000);
    sound(0.5).write(scratch.path("a/first.wav")).unwrap();
    sound(0.0).write(scratch.path("a/same-start.wav")).unwrap();
    scratch.put("a/twin.wav", sound(0.5).to_wav_16_bit().unwrap());
    for name in ["b/quiet.wav", "b/silent.wav", "b/still.wav"] {
        crate::Audio::new(vec![0.0; 99], 8000).write(scratch.path(name)).unwrap();
    }
    let data = open(scratch.root()).unwrap();
    assert_eq!(data.targets().groups(), [0, 1, 0, 2, 3, 4]);
    assert!(data.warnings()[0].contains("`a/first.wav` and `a/twin.wav` hold identical audio"));
}
