//! The commands of the walkthroughs, as they are printed. Their Rust code is compiled by `docs/doctests.rs`.

use super::{Desk, assert_mentions};

/// Runs each line of the page's `sh` blocks, and gives the folder with all that they printed.
fn follow(page: &str) -> (Desk, String) {
    let (desk, mut printed) = (Desk(tempfile::tempdir().unwrap()), String::new());
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    for line in blocks.flat_map(str::lines) {
        let command = line.split(" #").next().unwrap().trim_end();
        printed += &desk.run(command.strip_prefix("sonodict ").expect(line), 0).0;
    }
    (desk, printed)
}

#[test]
fn a_folder_is_classified_and_explained() {
    let (desk, printed) = follow(include_str!("../../../../docs/walkthroughs/classify.md"));
    assert_mentions(&printed, &["macro-F1", "new.wav,bell,"]);
    assert_mentions(
        &std::fs::read_to_string(desk.path("report.html")).unwrap(),
        &["<h3>siren</h3>", "<audio"],
    );
    assert!(["why.png", "why-not.png", "chirp.wav"].iter().all(|name| desk.path(name).exists()));
}

#[test]
fn a_sound_is_found_by_example_and_by_a_detector() {
    let (desk, _) = follow(include_str!("../../../../docs/walkthroughs/find.md"));
    let read = |name: &str| std::fs::read_to_string(desk.path(name)).unwrap();
    for (file, rows) in [("hits.csv", 6), ("found.csv", 4)] {
        let text = read(file);
        let middle =
            |row: &str| row.split(',').skip(1).take(2).map(|time| time.parse::<f64>().unwrap() / 2.0).sum();
        let mut middles: Vec<f64> = text.lines().skip(1).take(4).map(middle).collect();
        middles.sort_by(f64::total_cmp);
        assert_eq!(text.lines().count(), 1 + rows, "{text}");
        assert!(
            middles.iter().zip([3.0, 3.0, 15.0, 15.0]).all(|(found, bell)| (found - bell).abs() < 1.0),
            "{text}"
        );
    }
    assert_eq!(read("hits.html").matches("<audio").count(), 6);
    assert_mentions(&read("events.html"), &["Precision against recall", "Agreement", "<audio"]);
}
