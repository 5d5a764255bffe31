//! Manifests of tags, and the scores of saved models.

use super::*;

#[test]
fn tags_are_inspected_scored_learned_and_given() {
    let (desk, mut manifest) = (Desk::new(), String::from("path,labels,fold\n"));
    for clip in 0..16 {
        let sounds = Vec::from_iter(
            [("high", 1200.0), ("low", 200.0)]
                .into_iter()
                .zip([1, 2])
                .filter(|own| clip & own.1 > 0)
                .map(|own| own.0),
        );
        let mut samples = Vec::from_iter((0..RATE_HZ).map(|at| 0.01 * ((at + clip) as f32).powi(2).sin()));
        for (_, hz) in &sounds {
            samples[2000..6000]
                .iter_mut()
                .zip(tone(hz + f64::from(clip), RATE_HZ))
                .for_each(|(sum, own)| *sum += own);
        }
        desk.put(&format!("clips/{clip}.wav"), wav(&samples, RATE_HZ));
        manifest += &format!(
            "clips/{clip}.wav,{},{}\n",
            Vec::from_iter(sounds.iter().map(|own| own.0)).join(";"),
            clip / 8
        );
    }
    desk.put("tags.csv", manifest);
    assert_mentions(&desk.run("inspect tags.csv", 0).0, &["high           8"]);
    desk.run("evaluate tags.csv --set atoms=8 --out model --json scores.json --report tags.html", 0);
    assert_eq!(desk.json("scores.json")["auc"], 1.0);
    let predicted = desk.run("predict model clips/3.wav clips/4.wav --probabilities", 0).0;
    assert_mentions(&predicted, &["p(high),p(low)", "3.wav,\"high;low\",", "4.wav,,"]);
    assert_mentions(&desk.run("evaluate tags.csv --model model", 0).0, &["AUC 1.000"]);
    assert_mentions(
        &desk.run("info model", 0).0,
        &["detector of 2 classes", "on 16 recordings", "band (Hz)"],
    );
}

#[test]
fn a_saved_model_of_clips_is_scored_by_the_names_of_its_classes() {
    let desk = Desk::new();
    desk.run(TRAIN, 0);
    desk.put(
        "test.csv",
        "path,label\nset/low/0.wav,low\nset/low/1.wav,low\nset/high/0.wav,low\nset/high/1.wav,high\n",
    );
    assert_mentions(&desk.run("evaluate test.csv --model model", 0).0, &["accuracy 0.750"]);
    assert_mentions(&desk.run("evaluate test.csv --model model --folds 2", 2).1, &["--folds"]);
}
