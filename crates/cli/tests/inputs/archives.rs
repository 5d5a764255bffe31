//! `detect` on many recordings, and the commands that take annotations.

use super::*;
use sonodict::io::{AnnotationOptions, Annotations};

const DETECT: &str = "detect model tapes --csv found.csv";
const TAPES: [&str; 3] = ["tapes/north/1.wav", "tapes/south/1.flac", "tapes/south/1.wav"];

/// A model, and three recordings of a low tone and then a high one.
fn archive() -> Desk {
    let desk = Desk::new();
    // Other recipes hear that a window within a tone lacks the clips' abrupt ends, and find it novel.
    desk.put("mean.toml", "front-end.mode = 'energy'\nsteps = [{ kind = 'pool' }, { kind = 'logistic' }]");
    desk.run("train set --recipe mean.toml --out model", 0);
    for (tape, seconds) in TAPES.into_iter().zip(2..) {
        desk.put(
            tape,
            wav(&[tone(200.0, RATE_HZ).repeat(seconds), tone(1200.0, RATE_HZ).repeat(3)].concat(), RATE_HZ),
        );
    }
    desk
}

/// The exit status, the output and the messages of `listen` on these bytes.
fn listen(desk: &Desk, options: &str, bytes: &[u8]) -> (Option<i32>, String, String) {
    desk.put("pipe", bytes);
    let mut command = desk.command(crate::BINARY);
    let command = command.args(["listen", "model"]).args(options.split_whitespace());
    let output = command.stdin(fs::File::open(desk.path("pipe")).unwrap()).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code(), out, err)
}

#[test]
fn listen_prints_the_timeline_of_bare_samples_and_refuses_what_is_not() {
    let desk = archive();
    let samples = [tone(200.0, RATE_HZ).repeat(2), tone(1200.0, RATE_HZ).repeat(3)].concat();
    let (expected, floats) =
        (desk.run(&format!("detect model {}", TAPES[0]), 0).0, &wav(&samples, RATE_HZ)[44..]);
    let stereo =
        Vec::from_iter(samples.iter().flat_map(|x| [[0; 2], ((x * 32768.0) as i16).to_le_bytes()]).flatten());
    assert_eq!(expected.lines().count(), 2);
    assert_eq!(listen(&desk, "--format f32le", floats).1, expected);
    assert_eq!(
        listen(&desk, "--rate 8000 --channels 2 --channel 1", &stereo),
        (Some(0), expected, String::new())
    );
    assert_mentions(&listen(&desk, "--channels 2", &stereo[..4001]).2, &["8000 Hz", "within a sample"]);
    for (options, bytes, status, words) in [
        ("", &wav(&samples, RATE_HZ)[..], 1, "header"),
        ("", &[], 1, "no samples"),
        ("--format f32le", &f32::NAN.to_le_bytes(), 1, "NaN"),
        ("--channel 1", &stereo, 2, "no channel 1"),
    ] {
        let (found, _, messages) = listen(&desk, options, bytes);
        assert!(found == Some(status) && messages.contains(words), "{options}: {messages}");
    }
}

#[test]
fn listen_prints_an_event_before_its_input_ends() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;
    let (desk, samples) =
        (archive(), [tone(200.0, RATE_HZ).repeat(2), tone(1200.0, RATE_HZ).repeat(3)].concat());
    let mut command = desk.command(crate::BINARY);
    let command =
        command.args(["listen", "model", "--format", "f32le"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let (mut child, mut line) = (command.stderr(Stdio::null()).spawn().unwrap(), String::new());
    child.stdin.as_mut().unwrap().write_all(&wav(&samples, RATE_HZ)[44..]).unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
    assert!(line.ends_with("\tlow\n") && child.wait().unwrap().success());
}

#[test]
#[cfg(unix)]
fn listen_prints_the_event_that_it_was_hearing_when_it_is_stopped() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;
    let (desk, samples) =
        (archive(), [tone(200.0, RATE_HZ).repeat(2), tone(1200.0, RATE_HZ).repeat(3)].concat());
    for signal in ["INT", "TERM"] {
        let mut command = desk.command(crate::BINARY);
        command.args(["listen", "model", "--format", "f32le"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        // The microphone stays open, so only the signal can end the input.
        let mut microphone = child.stdin.take().unwrap();
        microphone.write_all(&wav(&samples, RATE_HZ)[44..]).unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.next().unwrap().ends_with("\tlow"));
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        assert!(lines.next().unwrap().ends_with("\thigh") && child.wait().unwrap().success());
    }
}

fn read(desk: &Desk, name: &str) -> String {
    fs::read_to_string(desk.path(name)).unwrap()
}

#[test]
fn csv_raven_and_audacity_read_back_as_the_timeline_of_each_recording() {
    let desk = archive();
    let timelines = TAPES.map(|tape| desk.run(&format!("detect model {tape}"), 0).0);
    assert!(timelines.iter().all(|timeline| timeline.contains("\tlow\n") && timeline.ends_with("\thigh\n")));
    let assert_reads_back = |data: &str| {
        let mut options = AnnotationOptions::default();
        options.events = Some(true);
        let data = Annotations::open(desk.path(data), &options).unwrap().unwrap();
        assert_eq!(data.recordings().len(), TAPES.len());
        for ((recording, timeline), tape) in data.recordings().iter().zip(&timelines).zip(TAPES) {
            let lines = recording.events.iter().map(|it| {
                format!("{:.3}\t{:.3}\t{}\n", it.span.onset_seconds, it.span.offset_seconds, it.label)
            });
            assert_eq!((&recording.path, &lines.collect::<String>()), (&desk.path(tape), timeline));
        }
    };
    desk.run(DETECT, 0);
    assert_reads_back("found.csv");
    assert_eq!(desk.run("detect model tapes", 0).0, read(&desk, "found.csv"));
    assert_eq!(desk.run("detect model found.csv", 0).0, read(&desk, "found.csv"));
    for (program, ending) in [("raven", "Table.1.selections.txt"), ("audacity", "txt")] {
        desk.run(&format!("detect model tapes --{program} tapes"), 0);
        assert_reads_back("tapes");
        for stem in ["north/1", "south/1.flac", "south/1.wav"] {
            fs::remove_file(desk.path(&format!("tapes/{stem}.{ending}"))).unwrap();
        }
    }
}

#[test]
fn a_bad_file_is_named_the_rest_go_on_and_the_next_run_reads_only_what_is_left() {
    let desk = archive();
    let (whole, good) = (desk.run("detect model tapes", 0).0, fs::read(desk.path(TAPES[1])).unwrap());
    desk.put(TAPES[1], "<html>404</html>");
    assert_mentions(&desk.run(DETECT, 1).1, &[TAPES[1]]);
    assert!(read(&desk, "found.csv").lines().eq(whole.lines().filter(|row| !row.starts_with(TAPES[1]))));

    // The finished file is ruined in a way that only reading it would reveal.
    let before = desk.path(TAPES[0]).metadata().unwrap();
    desk.put(TAPES[0], vec![0; before.len() as usize]);
    let ruined = fs::File::options().write(true).open(desk.path(TAPES[0])).unwrap();
    ruined.set_modified(before.modified().unwrap()).unwrap();
    desk.put(TAPES[1], good);
    assert_mentions(&desk.run(DETECT, 0).1, &["resuming"]);
    assert_eq!(read(&desk, "found.csv"), whole);
    assert!(!desk.path(".found.csv.resume").exists());
}

#[test]
fn nobodys_annotations_are_replaced_without_force() {
    let desk = archive();
    for (option, file, text) in [
        ("--audacity labels", "labels/north/1.txt", "0.100000\t0.900000\towl\n"),
        (
            "--raven tables",
            "tables/north/1.Table.1.selections.txt",
            "Selection\tBegin Time (s)\tEnd Time (s)\n",
        ),
        ("--csv marks.csv", "marks.csv", "path,onset,offset,label\na.wav,1,2,owl\n"),
    ] {
        let words = format!("detect model tapes {option}");
        desk.put(file, text);
        assert_mentions(&desk.run(&words, 1).1, &[file, "--force"]);
        assert_eq!(read(&desk, file), text);
        desk.run(&format!("{words} --force"), 0);
        desk.run(&words, 0);
    }
    let earlier = read(&desk, "marks.csv");
    desk.run("detect model lost.wav --csv marks.csv", 1);
    assert_eq!(read(&desk, "marks.csv"), earlier);
    desk.run("detect model tapes --out timeline.txt", 2);
}

#[test]
fn inspect_counts_events_with_or_without_their_audio() {
    let desk = Desk::new();
    desk.put("night.txt", "0.1\t0.5\towl\n\\\t500\t900\n0.7\t0.7\tclick\n");
    desk.run("inspect night.txt --json found.json", 0);
    let found = desk.json("found.json");
    assert_eq!([&found["events"], &found["points"], &found["missing"]], [2, 1, 1]);

    desk.put("events.csv", "path,from,to,label\nset/low/0.wav,0.25,0.75,hum\nlost.wav,1,2,hum\n");
    let words = "inspect events.csv --onset-column from --offset-column to --json found.json";
    assert_mentions(&desk.run(words, 1).1, &["lost.wav"]);
    let found = desk.json("found.json");
    assert_eq!([&found["total_seconds"], &found["by_class"]["hum"]["median_seconds"]], [1.0, 0.75]);
}

#[test]
fn marked_events_train_and_score_a_detector() {
    const SMALL: &str = "--set bands=12 --set channels=12 --set updates=150";
    let desk = Desk::new();
    for take in 0..3 {
        let pause = 2400 + 400 * take;
        let beeps = [vec![0.0; pause], tone(700.0, RATE_HZ)[..800].to_vec()].concat().repeat(8);
        desk.put(&format!("tapes/{take}.wav"), wav(&[beeps, vec![0.0; pause]].concat(), RATE_HZ));
        let ends = (1..=8).map(|beep| (beep * (pause + 800)) as f64 / f64::from(RATE_HZ));
        desk.put(
            &format!("tapes/{take}.txt"),
            String::from_iter(ends.map(|end| format!("{}\t{end}\tbeep\n", end - 0.1))),
        );
    }
    let evaluate =
        format!("evaluate tapes {SMALL} --folds 3 --collar-seconds 0.02 --json scores.json --out model");
    assert_mentions(&desk.run(&evaluate, 0).0, &["event F1 1.000", "false alarms an hour 0.0"]);
    assert_eq!(desk.json("scores.json")["pooled"]["per_class"][0]["hits"], 24);
    desk.run(&format!("train tapes {SMALL} --out again"), 0);
    assert!(fs::read(desk.path("model")).unwrap() == fs::read(desk.path("again")).unwrap());
    assert_eq!(desk.run("detect model tapes", 0).0.matches(",beep,").count(), 24);

    assert_mentions(&desk.run("predict model tapes", 0).0, &["1.wav,beep,"]);
    assert_mentions(&desk.run("train tapes --checkpoints kept --out model", 2).1, &["--clips"]);
    assert_mentions(&desk.run("train tapes --out tapes/1.txt", 1).1, &["an input"]);
    desk.put("tapes/2.wav", "<html>404</html>");
    assert_mentions(&desk.run("train tapes --out model", 1).1, &["2.wav"]);
    assert_mentions(
        &desk.run("train tapes --set updates=1 --skip-bad --out model", 0).1,
        &["skipped", "2.wav"],
    );
}
