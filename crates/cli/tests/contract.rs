//! The commands, their outputs and their exit statuses, on generated arrays.

use serde_json::Value;
use sonodict::io::npy;
use sonodict::{DMatrix, conformance};
use std::path::PathBuf;
use std::process::{Command, Output};

/// A folder with `data/CLASS/N.npy` and `meta.csv`, in which commands run.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        let (sample, mut manifest) =
            (conformance::sample::<f32>(12, 24, 3), String::from("path,label,fold\n"));
        for clip in 0..24 {
            let path = format!("data/class{}/{clip:02}.npy", clip % 3);
            npy::write(desk.path(&path), sample.clips().clip(clip)).unwrap();
            manifest += &format!("{path},class{},{}\n", clip % 3, 1 + clip % 2);
        }
        std::fs::write(desk.path("meta.csv"), manifest).unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, words: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sonodict"));
        command.current_dir(self.0.path()).args(words.split(' ')).arg("--no-cache").output().unwrap()
    }

    fn ok(&self, words: &str) -> String {
        let output = self.run(words);
        assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn fails(&self, words: &str, status: i32, naming: &str) {
        let output = self.run(words);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && message.contains(naming), "{words}: {message}");
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&std::fs::read(self.path(name)).unwrap()).unwrap()
    }

    fn array(&self, name: &str) -> DMatrix<f32> {
        npy::read(self.path(name)).unwrap()
    }
}

#[test]
fn the_demo_needs_no_files_and_scores_well() {
    let desk = Desk::new();
    assert!(desk.ok("demo --json demo.json --report demo.html").contains("macro-F1"));
    assert!(desk.json("demo.json")["accuracy"].as_f64().unwrap() > 0.9);
    assert!(std::fs::read_to_string(desk.path("demo.html")).unwrap().contains("siren"));
}

#[test]
fn evaluate_writes_scores_and_predictions() {
    let desk = Desk::new();
    let text = desk.ok("evaluate meta.csv --recipe statistics --json out.json --learning-curve 1,2");
    assert!(text.contains("class2") && text.contains("clips a class"));
    let scores = desk.json("out.json");
    assert_eq!(
        (scores["accuracy"].as_f64(), scores["folds"][1]["macro_f1"].as_f64()),
        (Some(1.0), Some(1.0))
    );
    assert_eq!(scores["learning_curve"][1]["clips_per_class"], 2);
    let second = &scores["predictions"][1];
    assert_eq!(
        ["path", "label", "predicted", "fold"].map(|key| &second[key]),
        ["data/class2/02.npy", "class2", "class2", "1"]
    );

    desk.ok("evaluate data --test meta.csv --recipe statistics --json out.json");
    assert_eq!(desk.json("out.json")["folds"].as_array().unwrap().len(), 1);
}

#[test]
fn a_trained_model_predicts_and_gives_features_in_input_order() {
    let desk = Desk::new();
    desk.ok("train data --out m.sonodict --recipe sparse-nmf --set atoms=6 --set slice-seconds=0.2");
    let csv = desk.ok("predict m.sonodict data/class1/04.npy meta.csv");
    assert!(csv.starts_with("path,label,confidence\ndata/class1/04.npy,class1,0."), "{csv}");
    assert_eq!(csv.lines().count(), 26);
    desk.ok("features m.sonodict data/class1/04.npy meta.csv --out f.npy");
    let features = desk.array("f.npy");
    assert_eq!((features.shape(), features.row(0)), ((25, 6), features.row(5)));
    assert!(desk.ok("detect m.sonodict data/class1/04.npy").ends_with("\tclass1\n"));
}

#[test]
fn training_ignores_threads_and_checkpoints_but_not_the_seed() {
    let desk = Desk::new();
    let model = |options: &str| {
        desk.ok(&format!(
            "train data --out m --recipe nonneg-tdl --set atoms=6 --set slice-seconds=0.2 {options}"
        ));
        std::fs::read(desk.path("m")).unwrap()
    };
    let plain = model("--threads 1");
    assert!(plain == model("--threads 3 --checkpoints kept") && plain == model("--checkpoints kept"));
    assert!(desk.path("kept").read_dir().unwrap().count() > 0);
    assert!(plain != model("--seed 1 --checkpoints kept"));
}

#[test]
fn factorize_keeps_fixed_atoms_beside_free_ones() {
    let desk = Desk::new();
    for recipe in ["nmf", "sparse-nmf", "conv-nmf"] {
        desk.ok(&format!("factorize data/class0/00.npy --recipe {recipe} --set atoms=2 --out a"));
        let beside = format!("factorize data/class1/01.npy --recipe {recipe} --fixed-atoms a/dictionary.npy");
        desk.ok(&format!("{beside} --set atoms=5 --out b"));
        let both = desk.array("b/dictionary.npy");
        assert!(both.ncols() == 5 && both.columns(0, 2) == desk.array("a/dictionary.npy"), "{recipe}");
        desk.fails(&format!("{beside} --set atoms=1 --out c"), 2, "2 fixed atoms");
    }
    desk.fails(
        "factorize data/class1/01.npy --recipe pca --fixed-atoms a/dictionary.npy --out c",
        2,
        "cannot keep",
    );
}

#[test]
fn factorize_gives_the_codes_that_encoding_gives_later() {
    let desk = Desk::new();
    for recipe in ["nmf", "sparse-nmf", "sparse-pca"] {
        desk.ok(&format!("factorize data/class0/00.npy --recipe {recipe} --set atoms=4 --out a"));
        desk.ok(&format!(
            "factorize data/class0/00.npy --recipe {recipe} --dictionary a/dictionary.npy --out b"
        ));
        assert_eq!(
            (desk.array("a/dictionary.npy").shape(), desk.array("a/activations.npy").shape()),
            ((12, 4), (4, 20))
        );
        assert_eq!(desk.array("a/activations.npy"), desk.array("b/activations.npy"), "{recipe}");
    }
    desk.ok("factorize data/class0/00.npy --recipe kernel-pca --set atoms=3 --out k");
    assert!(desk.array("k/activations.npy").shape() == (3, 20) && !desk.path("k/dictionary.npy").exists());
}

#[test]
fn tune_prints_a_recipe_that_compare_takes() {
    let desk = Desk::new();
    std::fs::write(desk.path("tuned.toml"), desk.ok("tune data --recipe statistics")).unwrap();
    let table = desk.ok("compare meta.csv --recipe tuned.toml --recipe nmf --set atoms=5 --json c.json");
    assert!(table.contains("tuned.toml") && table.contains("p (corrected)"));
    assert!(desk.json("c.json")["recipes"][1]["against_best"]["p_value"].is_f64());
}

#[test]
fn bad_input_exits_1_bad_usage_exits_2_and_neither_leaves_output() {
    let desk = Desk::new();
    npy::write(desk.path("negative.npy"), DMatrix::from_element(3, 4, -1.5f32).as_view()).unwrap();
    std::fs::create_dir(desk.path("one")).unwrap();
    std::fs::rename(desk.path("data/class2"), desk.path("one/class2")).unwrap();
    desk.fails("train meta.csv --out out/m", 1, "23.npy");
    desk.fails("train one --out out/m", 1, "class2");
    desk.fails("train nowhere --out out/m", 1, "nowhere");
    desk.fails("train data --out out/m --set atomz=3", 2, "atomz");
    desk.fails("train data --out out/m --recipe nfm", 2, "sparse-nmf");
    desk.fails("train data", 2, "--out");
    desk.fails("factorize negative.npy --recipe nmf --out out", 1, "-1.5");
    desk.fails("factorize negative.npy --recipe pca --set atoms=9 --out out", 2, "9");
    desk.fails("predict meta.csv data", 1, "meta.csv");
    assert!(desk.path("out").read_dir().map_or(true, |mut files| files.next().is_none()));
}
