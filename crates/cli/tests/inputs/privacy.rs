//! What a model or a report tells of its maker.

use super::{Desk, assert_mentions};
use std::fs;

#[test]
fn nothing_that_is_shared_holds_the_folders_above_the_data() {
    let desk = Desk::new();
    fs::create_dir(desk.path("ada-lovelace")).unwrap();
    fs::rename(desk.path("set"), desk.path("ada-lovelace/set")).unwrap();
    desk.put("ada-lovelace/mine.toml", desk.run("recipes nmf --set atoms=2 --set slice-seconds=0.2", 0).0);
    let home = desk.path("ada-lovelace").display().to_string();
    for words in [
        "evaluate ~/set --recipe ~/mine.toml --folds 2 --report clips.html --out model",
        "explain model ~/set/low/0.wav --out why.svg",
        "search ~/set/low/0.wav ~/set/low/1.wav --report hits.html --csv hits.csv",
    ] {
        desk.run(&words.replace('~', &home), 0);
    }
    for file in ["clips.html", "model", "why.svg", "hits.html"] {
        let text = String::from_utf8_lossy(&fs::read(desk.path(file)).unwrap()).into_owned();
        assert!(text.contains(".wav") && !text.contains("ada-lovelace"), "{file}");
    }
}

#[test]
fn info_says_what_a_model_holds_of_its_clips_and_training_can_leave_that_out() {
    let desk = Desk::new();
    desk.run("train set --recipe statistics --out model", 0);
    assert_mentions(&desk.run("info model", 0).0, &["high/0.wav", "thumbnails of 12", "--no-gallery"]);
    let labels = desk.run("predict model set", 0).0;
    for command in ["train", "evaluate"] {
        desk.run(&format!("{command} set --recipe statistics --out model --no-gallery"), 0);
        assert!(!desk.run("info model", 0).0.contains("thumbnails"));
        assert!(!String::from_utf8_lossy(&fs::read(desk.path("model")).unwrap()).contains(".wav"));
        assert_eq!(desk.run("predict model set", 0).0, labels);
    }
}
