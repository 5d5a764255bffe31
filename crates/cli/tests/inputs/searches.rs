//! `search`, with examples in each form and with verdicts.

use super::*;

/// `tapes/night.wav` has a tone of `set` every 3 s. The high ones start at 2 s, 8 s and 14 s.
fn archive() -> Desk {
    let (desk, pause) = (Desk::new(), vec![0.0; 2 * RATE_HZ as usize]);
    let night =
        [pause.clone(), tone(1200.0, RATE_HZ), pause.clone(), tone(200.0, RATE_HZ)].concat().repeat(3);
    desk.put("tapes/night.wav", wav(&[night, pause].concat(), RATE_HZ));
    desk
}

/// The label and the rounded onset of the first three hits, by onset.
fn best(csv: &str) -> Vec<(String, u32)> {
    assert!(
        csv.starts_with("path,onset,offset,label,confidence") && csv.contains("\ntapes/night.wav,"),
        "{csv}"
    );
    let cells = csv.lines().skip(1).take(3).map(|row| Vec::from_iter(row.split(',')));
    let mut hits =
        Vec::from_iter(cells.map(|row| (row[3].into(), row[1].parse::<f64>().unwrap().round() as u32)));
    hits.sort();
    hits
}

fn highs(label: &str) -> [(String, u32); 3] {
    [2, 8, 14].map(|onset| (label.into(), onset))
}

#[test]
fn examples_are_a_clip_a_folder_a_class_or_marked_ranges() {
    let desk = archive();
    desk.put("tapes/night.txt", "2\t3\tbeep\n5\t6\thum\n");
    for (examples, label) in [
        ("set/high/0.wav --label beep", "beep"),
        ("set/high", "high"),
        ("set --label high", "high"),
        ("tapes/night.txt --label beep", "beep"),
    ] {
        assert_eq!(best(&desk.run(&format!("search {examples} tapes"), 0).0), highs(label), "{examples}");
    }
    assert_mentions(&desk.run("search set tapes --label middle", 2).1, &["`high`", "`low`"]);
    let both = desk.run("search set tapes --top 3", 0).0;
    assert_eq!((best(&both), both.matches(",low,").count()), (highs("high").to_vec(), 3));
    assert_mentions(&desk.run("search set/high tapes --csv tapes/night.txt", 1).1, &["--force"]);
}

#[test]
fn a_list_that_leaves_out_likely_hits_says_so() {
    let desk = archive();
    desk.put("tapes/night.txt", "2\t3\tbeep\n");
    let (all, said) = desk.run("search tapes/night.txt tapes --top 50", 0);
    assert!(!said.contains("--top"), "{said}");
    let confidences = all.lines().skip(1).map(|row| row.split(',').nth(4).unwrap().parse::<f64>().unwrap());
    let likely = confidences.filter(|&confidence| confidence >= 0.3).count();
    let expected = format!("at least {} more", likely - 1);
    assert_mentions(&desk.run("search tapes/night.txt tapes --top 1", 0).1, &[&expected, "--top"]);
}

#[test]
fn verdicts_go_back_in_and_the_result_is_a_model() {
    let desk = archive();
    desk.put("tapes/page.wav", "<html>404</html>");
    assert_mentions(&desk.run("search set/high tapes --top 4 --csv hits.csv", 1).1, &["page.wav"]);
    let hits = fs::read_to_string(desk.path("hits.csv")).unwrap();
    assert_eq!((best(&hits), hits.lines().count()), (highs("high").to_vec(), 5));

    let judge = |verdicts: [&str; 5]| {
        let rows = hits.lines().zip(verdicts).map(|(row, verdict)| format!("{row},{verdict}\n"));
        desk.put("hits.csv", String::from_iter(rows));
    };
    judge(["verdict", "right", "Yes", "", "wrong"]);
    let rejected = hits.lines().last().unwrap().rsplit_once(',').unwrap().0;
    for examples in ["set/high --verdicts hits.csv", "hits.csv"] {
        let again = desk.run(&format!("search {examples} tapes/night.wav --out model"), 0).0;
        assert!(
            best(&again) == highs("high") && again.ends_with(&format!("{rejected},0,wrong\n")),
            "{again}"
        );
        assert_eq!(desk.run("detect model tapes/night.wav", 0).0.lines().count(), 3);
    }
    assert_mentions(&desk.run("search set/high tapes --csv hits.csv", 1).1, &["--force"]);
    assert_mentions(&desk.run("inspect hits.csv", 0).1, &["`verdict`"]);
    judge(["verdict", "right", "beep", "", ""]);
    for _ in 0..2 {
        desk.run("search set/high tapes/night.wav --verdicts hits.csv --csv again.csv", 0);
    }
    assert_mentions(&fs::read_to_string(desk.path("again.csv")).unwrap(), &[",beep,", ",high,0,beep\n"]);
    assert_mentions(&desk.run("search set/high tapes/night.wav --csv again.csv", 1).1, &["verdicts"]);
}
