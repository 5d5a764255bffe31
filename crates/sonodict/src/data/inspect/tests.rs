use super::*;
use sonodict_core::DMatrix;

/// Inspects a manifest in which `L-F.npy` is an array of F frames at level L.
fn inspect(manifest: &str) -> Inspection {
    let folder = tempfile::tempdir().unwrap();
    for name in manifest.lines().filter_map(|row| row.split(',').next()) {
        if let Some((level, frames)) = name.strip_suffix(".npy").and_then(|stem| stem.rsplit_once('-')) {
            let array = DMatrix::<f32>::from_element(3, frames.parse().unwrap(), level.parse().unwrap());
            sonodict_io::npy::write(folder.path().join(name), array.as_view()).unwrap();
        }
    }
    std::fs::write(folder.path().join("clips.csv"), manifest).unwrap();
    let dataset = Dataset::open(folder.path().join("clips.csv"), &Default::default()).unwrap();
    Inspection::of(&dataset, &Reading::default().frame_seconds(Some(0.5)), &Context::default()).unwrap()
}

#[test]
fn a_faultless_set_gets_its_counts_and_no_warning() {
    let found = inspect(
        "path,label,fold,group\n1-2.npy,dog,1,a\n2-4.npy,dog,2,b\n0-8.npy,cat,1,a\n00-8.npy,cat,2,c\n",
    );
    assert_eq!((found.clips, found.classes, found.folds, found.groups, found.silent), (4, 2, 2, 3, 2));
    assert_eq!(
        (found.shortest_seconds, found.longest_seconds, found.total_seconds),
        (Some(1.0), Some(4.0), 11.0)
    );
    assert_eq!((found.clips_by_bands[&3], found.clips_by_class["dog"], found.official_folds), (4, 2, true));
    assert_eq!((found.warnings, found.bad_files), (vec![], vec![]));
}

#[test]
fn missing_and_unreadable_clips_are_all_listed() {
    let found = inspect("path,label\n1-2.npy,dog\ngone.wav,dog\n-1-2.npy,cat\nlost.wav,cat\n");
    assert_eq!((found.clips, found.missing, found.unreadable, found.official_folds), (4, 2, 1, false));
    assert_eq!(found.bad_files.len(), 3);
    assert!(
        found
            .bad_files
            .iter()
            .zip(["gone.wav", "decibels", "lost.wav"])
            .all(|(line, word)| line.contains(word))
    );
}

#[test]
fn what_inflates_or_caps_a_score_is_named() {
    let found = inspect(
        "path,label,fold,group\n1-2.npy,dog,1,a\n2-2.npy,dog,2,a\n3-2.npy,dog,1,b\n03-2.npy,cat,2,c\n",
    );
    let expected = [
        "identical audio has two labels: 3-2.npy and 03-2.npy",
        "fold 1 has a group on both sides, which inflates its score: `a` (2-2.npy and 1-2.npy)",
        "fold 1 has identical audio on both sides, which inflates its score: 03-2.npy and 3-2.npy",
        "fold 2 has a group on both sides, which inflates its score: `a` (1-2.npy and 2-2.npy)",
        "fold 2 has identical audio on both sides, which inflates its score: 3-2.npy and 03-2.npy",
        "fold 2 has a class missing from its training clips: `cat`",
    ];
    assert_eq!(found.warnings, expected);
}
