use super::OutputKind::{Array, Html, Json, Recipe, Table, Timeline};
use super::*;
use std::fs;

fn write(kind: OutputKind, path: &Path, text: &str) -> Result<()> {
    OutputPlan::new(false).writes(kind, [path]).check()?.write(path, text)
}

/// Writes the outputs of these clips, with all paths within `root`.
fn write_for(root: &Path, pairs: &[(&str, &str)]) -> Result<()> {
    let paths = || pairs.iter().map(|(clip, output)| (root.join(clip), root.join(output)));
    let outputs = OutputPlan::new(false).writes_for(Array, paths()).check()?;
    paths().zip(pairs).try_for_each(|((_, output), (clip, _))| outputs.write(&output, clip))
}

#[track_caller]
fn assert_refused(outcome: Result<()>, cause: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(cause) && message.contains("--force"), "{message}");
}

#[test]
fn only_a_file_that_is_still_as_we_wrote_it_is_replaced_unless_forced() {
    for kind in [Array, Table, Timeline, Recipe] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        fs::write(&path, "mine").unwrap();
        assert_refused(write(kind, &path, "first"), "not recorded");
        OutputPlan::new(true).writes(kind, [&path]).check().unwrap().write(&path, "first").unwrap();
        write(kind, &path, "second").unwrap();
        assert_refused(write(if kind == Array { Table } else { Array }, &path, "third"), "kind");
        fs::write(&path, "Second").unwrap();
        assert_refused(write(kind, &path, "third"), "changed");
        assert_eq!(fs::read_to_string(&path).unwrap(), "Second");
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}

#[test]
fn an_edit_that_is_made_while_the_job_runs_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("found.csv");
    write(Table, &path, "owl").unwrap();
    let outputs = OutputPlan::new(false).writes(Table, [&path]).check().unwrap();
    fs::write(&path, "barn owl").unwrap();
    assert_refused(outputs.write(&path, "owl"), "changed");
    assert_eq!(fs::read_to_string(&path).unwrap(), "barn owl");
}

#[test]
fn verdicts_are_kept_even_if_we_wrote_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hits.csv");
    write(Table, &path, "path,Verdict\r\na.wav,right\r\n").unwrap();
    assert_refused(write(Table, &path, "path\n"), "verdicts");
}

#[test]
fn an_output_named_after_a_clip_gives_way_only_to_a_job_that_has_that_clip() {
    let folder = tempfile::tempdir().unwrap();
    let (root, moved) = (folder.path().join("project"), folder.path().join("moved"));
    write_for(&root, &[("north/1.wav", "out/1.npy")]).unwrap();
    assert_refused(write_for(&root, &[("south/1.wav", "out/1.npy")]), "another input");
    assert_refused(write(Array, &root.join("out/1.npy"), "features"), "another input");
    fs::rename(root, &moved).unwrap();
    write_for(&moved, &[("east/1.wav", "out/1.npy"), ("out/../north/1.wav", "out/1-2.npy")]).unwrap();
    assert_eq!(fs::read_to_string(moved.join("out/1.npy")).unwrap(), "east/1.wav");
    assert!(!fs::read_to_string(moved.join("out").join(record::FILE_NAME)).unwrap().contains("north"));
}

#[test]
fn a_report_replaces_its_own_kind_and_needs_no_record() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    for (kind, ours) in [(Html, "<!DOCTYPE html>"), (Json, "{\n  \"accuracy\": 1\n}")] {
        fs::write(&path, "{\n  \"events\": []\n}").unwrap();
        assert_refused(write(kind, &path, ours), "is not");
        fs::write(&path, ours).unwrap();
        write(kind, &path, "new").unwrap();
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn the_record_stays_short_and_survives_damage_and_writers_side_by_side() {
    let folder = tempfile::tempdir().unwrap();
    let record = folder.path().join(record::FILE_NAME);
    fs::write(&record, b"{\"name\":\"\xff").unwrap();
    std::thread::scope(|scope| {
        for name in ["a", "b", "c"] {
            let path = folder.path().join(name);
            scope.spawn(move || (0..100).for_each(|run| write(Table, &path, &run.to_string()).unwrap()));
        }
    });
    assert!(fs::read_to_string(record).unwrap().lines().count() < 130);
}

#[test]
fn a_failed_write_names_the_output_and_leaves_it_replaceable() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("big.npy");
    write(Array, &path, "old").unwrap();
    let outputs = OutputPlan::new(false).writes(Array, [&path]).check().unwrap();
    let full = outputs.write_with(&path, |draft| Err(Error::io(draft, io::ErrorKind::StorageFull.into())));
    assert!(full.unwrap_err().to_string().contains("big.npy"));
    assert_eq!(
        (fs::read_to_string(&path).unwrap(), folder.path().read_dir().unwrap().count()),
        ("old".into(), 2)
    );
    write(Array, &path, "new").unwrap();
}

#[test]
#[cfg(unix)]
fn a_descriptor_that_is_open_on_a_file_is_appended_to() {
    use std::os::fd::AsRawFd;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("all.csv");
    fs::write(&path, "first\n").unwrap();
    let file = File::options().append(true).open(&path).unwrap();
    write(Table, format!("/dev/fd/{}", file.as_raw_fd()).as_ref(), "second\n").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "first\nsecond\n");
}
