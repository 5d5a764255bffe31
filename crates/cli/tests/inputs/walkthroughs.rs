//! The commands of the walkthroughs, as they are printed. Their Rust code is compiled by `docs/doctests.rs`.

use super::{Desk, assert_mentions, reviews::Server};

/// Whether a hit that starts then is one of the archive's bells.
fn is_bell(onset: f64) -> bool {
    (1.0..4.0).contains(&(onset % 12.0))
}

/// Runs each line of the page's `sh` blocks, and gives the folder with all that they printed.
fn follow(page: &str) -> (Desk, String) {
    let (desk, mut printed) = (Desk(tempfile::tempdir().unwrap()), String::new());
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    for line in blocks.flat_map(str::lines) {
        let command = line.split(" #").next().unwrap().trim_end().strip_prefix("sonodict ").expect(line);
        printed +=
            &if command.starts_with("review ") { review(&desk, command) } else { desk.run(command, 0).0 };
    }
    (desk, printed)
}

/// Judges every hit as one who listens for bells would, and gives the command of the next round.
fn review(desk: &Desk, command: &str) -> String {
    let server = Server::start(desk, command);
    let listing = server.listing();
    for (id, hit) in listing["hits"].as_array().unwrap().iter().enumerate() {
        let verdict = if is_bell(hit["onset"].as_f64().unwrap()) { "right" } else { "wrong" };
        assert_eq!(server.judge(id, None, Some(verdict)), 200);
    }
    listing["next"].as_str().unwrap().into()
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
    let (desk, printed) = follow(include_str!("../../../../docs/walkthroughs/find.md"));
    let read = |name: &str| std::fs::read_to_string(desk.path(name)).unwrap();
    assert_eq!(read("hits.csv").matches(",right\n").count(), 4);
    for (file, rows) in [("hits-round2.csv", 8), ("found.csv", 4), ("exact.csv", 4)] {
        let text = read(file);
        let mut onsets =
            text.lines().skip(1).take(4).map(|row| row.split(',').nth(1).unwrap().parse().unwrap());
        assert!(text.lines().count() == 1 + rows && onsets.all(is_bell), "{text}");
    }
    assert_mentions(
        &printed,
        &["archive --top 6 --report hits.html --verdicts hits.csv --csv hits-round2.csv", "judged right"],
    );
    assert_mentions(
        &read("counts.csv"),
        &["OAK,2024-05-31T21:00:00,bell,1,10.000", "POND,2024-05-31T22:00:00,bell,2,18.000"],
    );
    assert_mentions(&read("activity.html"), &["bell at OAK"]);
    assert_eq!(desk.path("clips/bell").read_dir().unwrap().count(), 4);
    assert_mentions(&read("groups.csv"), &[",group-4,"]);
    assert_eq!(read("hits.html").matches("<audio").count(), 6);
    assert_mentions(&read("events.html"), &["Precision against recall", "Agreement", "<audio"]);
}
