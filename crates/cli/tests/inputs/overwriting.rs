//! What an output may replace.

use super::{Desk, TRAIN, assert_mentions, npy};
use std::fs;

/// Each command that writes, with `@` for its output.
const WRITERS: [&str; 11] = [
    "train set --recipe statistics --out @",
    "evaluate set --recipe statistics --folds 2 --out @",
    "evaluate set --recipe statistics --folds 2 --json @",
    "evaluate set --recipe statistics --folds 2 --report @",
    "compare set --recipe statistics --folds 2 --json @",
    "tune set --recipe statistics --trials 1 --inner-folds 2 --out @",
    "inspect set --json @",
    "detect model set/low/0.wav --out @",
    "explain model set/low/0.wav --out @",
    "explain model set/low/0.wav --out - --audio @",
    "features model set --out @",
];

fn trained() -> Desk {
    let desk = Desk::new();
    desk.run("train set --recipe nmf --set atoms=2 --set slice-seconds=0.2 --out model", 0);
    desk
}

#[track_caller]
fn assert_kept(desk: &Desk, words: &str, file: &str, cause: &str) {
    let before = fs::read(desk.path(file)).unwrap();
    assert_mentions(&desk.run(words, 1).1, &[cause, "--force"]);
    assert!(fs::read(desk.path(file)).unwrap() == before, "{words}");
}

#[test]
fn an_output_replaces_an_empty_file_and_its_own_kind_and_all_else_only_by_force() {
    let desk = trained();
    for words in WRITERS {
        desk.put("out", "");
        desk.run(&words.replace('@', "out"), 0);
        desk.run(&words.replace('@', "out"), 0);
        assert_kept(&desk, &words.replace('@', "set/high/1.wav"), "set/high/1.wav", "1.wav");
        desk.put("out", "path,label\n");
        assert_kept(&desk, &words.replace('@', "out"), "out", "out");
        desk.run(&words.replace('@', "out --force"), 0);
        assert!(fs::read(desk.path("out")).unwrap() != b"path,label\n", "{words}");
    }
    desk.put("arrays/0.png", "notes");
    assert_kept(&desk, "spectrogram set/low --png --out arrays", "arrays/0.png", "is not recorded");
    assert!(!desk.path("arrays/1.npy").exists());
    assert_kept(&desk, "demo --json model", "model", "is not");
}

#[test]
fn an_input_is_kept_however_its_path_is_spelled() {
    let desk = trained();
    desk.put("mine.toml", desk.run("recipes statistics", 0).0);
    assert_kept(&desk, "tune set --recipe mine.toml --out set/../mine.toml", "mine.toml", "input");
    desk.put("a/activations.npy", npy(2, &[1.0, 2.0, 3.0, 5.0]));
    for words in ["factorize ./a/activations.npy --set atoms=1 --out a", "spectrogram a --out a"] {
        assert_kept(&desk, words, "a/activations.npy", "input");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("mine.toml", desk.path("link.toml")).unwrap();
        assert_kept(&desk, "tune set --recipe mine.toml --out link.toml", "mine.toml", "input");
    }
}

#[test]
fn a_path_through_a_missing_folder_is_judged_by_where_it_ends() {
    let desk = Desk::new();
    let words = "train set --recipe statistics --out new/../set/low/0.wav";
    assert_kept(&desk, words, "set/low/0.wav", "is not");
}

#[test]
fn a_forgotten_name_costs_no_array_clip() {
    let desk = trained();
    desk.run("spectrogram set/low --model model --out dog", 0);
    assert_kept(&desk, "features model --out dog/0.npy dog/1.npy dog/2.npy", "dog/0.npy", "another input");
    desk.run("features model --out dog/features.npy dog/1.npy dog/2.npy", 0);
    desk.run("features model --out dog/features.npy dog/1.npy", 0);
}

#[test]
fn a_corrected_output_is_kept_and_an_untouched_one_is_replaced_with_new_settings() {
    let desk = trained();
    for (words, file) in [
        ("detect model set/low/0.wav --out set/low/0.txt", "set/low/0.txt"),
        ("detect model set --csv found.csv", "found.csv"),
        ("detect model set --raven raven", "raven/low/0.Table.1.selections.txt"),
        ("detect model set --audacity labels", "labels/low/0.txt"),
        ("search set/low/0.wav set/high --csv hits.csv", "hits.csv"),
        ("tune set --recipe statistics --trials 1 --inner-folds 2 --out best.toml", "best.toml"),
        ("features model set/high --out features.npy", "features.npy"),
        ("spectrogram set/high --out arrays", "arrays/0.npy"),
        ("factorize set/high/0.wav --set atoms=2 --out parts", "parts/dictionary.npy"),
    ] {
        desk.run(words, 0);
        let setting = if words.starts_with("detect") { "--most-novelty 100" } else { "--seed 1" };
        desk.run(&format!("{words} {setting} --no-cache"), 0);
        desk.put(file, [fs::read(desk.path(file)).unwrap(), b"\n".into()].concat());
        assert_kept(&desk, words, file, "changed");
        fs::remove_file(desk.path(file)).unwrap();
    }
    desk.put("set/low/0.json", r#"{"events": []}"#);
    assert_kept(&desk, "inspect set --json set/low/0.json", "set/low/0.json", "is not JSON");
}

#[test]
fn the_outputs_of_another_folders_clips_are_kept() {
    let desk = trained();
    for (words, file) in [
        ("spectrogram @ --out arrays", "arrays/0.npy"),
        ("factorize @/0.wav --set atoms=2 --out parts", "parts/dictionary.npy"),
        ("detect model @ --raven raven", "raven/0.Table.1.selections.txt"),
    ] {
        desk.run(&words.replace('@', "set/low"), 0);
        assert_kept(&desk, &words.replace('@', "set/high"), file, "another input");
    }
    // The clips of `high` now take the names that those of `low` had.
    desk.run("spectrogram set --out arrays", 0);
}

#[test]
#[cfg(unix)]
fn standard_output_is_written_where_the_shell_opened_it() {
    let desk = trained();
    let shell = |words: &str| assert!(desk.run_limited(":", words).status.success(), "{words}");
    shell("detect model set/low --most-novelty 100 --csv /dev/stdout >> all.csv");
    shell("detect model set/high --most-novelty 100 --csv /dev/stdout >> all.csv");
    assert_mentions(&fs::read_to_string(desk.path("all.csv")).unwrap(), &["low/0.wav", "high/0.wav"]);
    shell("inspect set --json /dev/stdout > both.txt");
    let both = fs::read_to_string(desk.path("both.txt")).unwrap();
    assert!(both.starts_with('{') && both.ends_with(&desk.run("inspect set", 0).0), "{both}");
    desk.run("features model set --out features.npy", 0);
    let piped = desk.run_limited(":", "features model set --out /dev/stdout").stdout;
    assert!(piped == fs::read(desk.path("features.npy")).unwrap());
}

#[test]
fn a_command_runs_again_over_output_that_lies_among_its_input() {
    let desk = Desk::new();
    desk.put("set/low/array.npy", npy(2, &[1.0, 2.0]));
    for _ in 0..2 {
        desk.run("spectrogram set/low --png --out set/low/arrays", 0);
        assert_eq!(desk.path("set/low/arrays").read_dir().unwrap().count(), 15);
        desk.run("factorize set/low/arrays/0.npy --set atoms=2 --out a", 0);
        desk.run("factorize set/low/arrays/0.npy --dictionary a/dictionary.npy --out a", 0);
    }
}

#[test]
fn outputs_share_a_device_but_never_a_path() {
    let desk = Desk::new();
    for words in [
        "evaluate set --json x --report ./x",
        "evaluate set --json x --out x/y",
        "train set --out x --checkpoints x",
    ] {
        assert_mentions(&desk.run(&format!("{words} --force"), 1).1, &["two outputs"]);
        assert!(!desk.path("x").exists());
    }
    #[cfg(unix)]
    desk.run("evaluate set --recipe statistics --json /dev/null --report /dev/null", 0);
}

#[test]
fn outputs_are_checked_before_any_clip_is_read() {
    let desk = Desk::new();
    desk.put("model", "notes");
    assert_kept(&desk, TRAIN, "model", "is not");
    assert!(!desk.path("cache").exists());
}
