//! The binary on files as users have them: broken, long, oddly named, and on a disk that fills up.

mod archives;
mod listening;
mod overwriting;
mod privacy;
mod reviews;
mod searches;
mod tags;
mod walkthroughs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const BINARY: &str = env!("CARGO_BIN_EXE_sonodict");
const RATE_HZ: u32 = 8000;
const TRAIN: &str = "train set --recipe statistics --out model";

fn wav_header(rate_hz: u32, bytes: u32) -> Vec<u8> {
    let format = [16, 0x0001_0003, rate_hz, 4 * rate_hz, 0x0020_0004].map(u32::to_le_bytes).concat();
    [b"RIFF", &(bytes + 36).to_le_bytes(), b"WAVEfmt ".as_slice(), &format, b"data", &bytes.to_le_bytes()]
        .concat()
}

fn wav(samples: &[f32], rate_hz: u32) -> Vec<u8> {
    let data: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    [wav_header(rate_hz, data.len() as u32), data].concat()
}

/// One second.
fn tone(hz: f64, rate_hz: u32) -> Vec<f32> {
    let phase = |frame| std::f64::consts::TAU * hz * f64::from(frame) / f64::from(rate_hz);
    (0..rate_hz).map(|frame| 0.5 * phase(frame).sin() as f32).collect()
}

fn npy(rows: usize, values: &[f32]) -> Vec<u8> {
    let text =
        format!("{{'descr': '<f4', 'fortran_order': True, 'shape': ({rows}, {})}}\n", values.len() / rows);
    let data: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    [b"\x93NUMPY\x01\0".as_slice(), &(text.len() as u16).to_le_bytes(), text.as_bytes(), &data].concat()
}

/// A folder to run the binary in, with two classes of six tones in `set`.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self::with_labels(["low", "high"])
    }

    fn with_labels(labels: [&str; 2]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for (label, hz) in labels.into_iter().zip([200.0, 1200.0]) {
            for take in 0..6 {
                desk.put(
                    &format!("set/{label}/{take}.wav"),
                    wav(&tone(hz + f64::from(take), RATE_HZ), RATE_HZ),
                );
            }
        }
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// The values of an array that the binary wrote.
    fn values(&self, name: &str) -> Vec<f32> {
        fs::read(self.path(name)).unwrap()[128..]
            .as_chunks()
            .0
            .iter()
            .map(|&raw| f32::from_le_bytes(raw))
            .collect()
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.0.path()).env("SONODICT_CACHE_DIR", self.path("cache"));
        command
    }

    /// Requires the exit status, and gives standard output and standard error.
    #[track_caller]
    fn run(&self, words: &str, status: i32) -> (String, String) {
        let output = self.command(BINARY).args(words.split(' ')).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{words}: {err}");
        (out, err)
    }

    /// Runs the binary from a shell that has first set some limits.
    #[cfg(unix)]
    fn run_limited(&self, limits: &str, words: &str) -> Output {
        self.command("sh").args(["-c", &format!("{limits}; exec \"$0\" {words}"), BINARY]).output().unwrap()
    }
}

#[track_caller]
fn assert_mentions(text: &str, words: &[&str]) {
    assert!(words.iter().all(|word| text.contains(word)), "{words:?} are not all in: {text}");
}

#[test]
fn bad_files_are_all_named_before_training_or_skipped_on_request() {
    let (desk, bad) = (Desk::new(), ["empty.wav", "page.wav", "nan.wav"]);
    desk.put("set/low/empty.wav", "");
    desk.put("set/low/page.wav", "<html>404</html>");
    desk.put("set/high/nan.wav", wav(&[0.0, f32::NAN], RATE_HZ));
    assert_mentions(&desk.run(TRAIN, 1).1, &bad);
    assert!(!desk.path("model").exists());
    assert_mentions(&desk.run(&format!("{TRAIN} --skip-bad"), 0).1, &bad);

    let (labels, errors) = desk.run("predict model absent.wav set", 1);
    assert_mentions(&errors, &[&bad[..], &["absent.wav"]].concat());
    assert_eq!((labels.matches(",low,").count(), labels.matches(",high,").count()), (6, 6));
}

#[test]
fn inspect_writes_its_counts_although_files_are_missing() {
    let desk = Desk::new();
    fs::copy(desk.path("set/low/0.wav"), desk.path("copy.wav")).unwrap();
    desk.put(
        "clips.csv",
        "path;label;fold\nset/low/0.wav;low;1\ncopy.wav;low;2\nset/high/0.wav;high;1\ngone.wav;high;2",
    );
    let (summary, errors) = desk.run("inspect clips.csv --json report.json", 1);
    assert_mentions(&summary, &["8000 in 3", "1.00 s"]);
    assert_mentions(&errors, &["gone.wav", "identical audio on both sides"]);
    let counts = ["clips", "classes", "folds", "missing"].map(|key| desk.json("report.json")[key].as_u64());
    assert_eq!(counts, [4, 2, 2, 1].map(Some));
    assert_eq!(desk.run("inspect set", 0).1, "");
}

#[test]
fn a_tone_reads_the_same_at_every_rate() {
    let desk = Desk::new();
    let rates = [8000, 22_050, 44_100, 192_000];
    rates.iter().for_each(|&rate| desk.put(&format!("rates/{rate}.wav"), wav(&tone(440.0, rate), rate)));
    desk.run("spectrogram rates --out out", 0);
    let [reference, others @ ..] = rates.map(|rate| desk.values(&format!("out/{rate}.npy")));
    let peak = reference.iter().copied().fold(0.0, f32::max);
    for other in others {
        assert_eq!(other.len(), reference.len());
        assert!(peak > 0.0 && other.iter().zip(&reference).all(|(a, b)| (a - b).abs() < 0.02 * peak));
    }
}

#[test]
fn silence_an_offset_loud_samples_and_a_blip_give_finite_features() {
    let desk = Desk::new();
    let loud = tone(300.0, RATE_HZ).iter().map(|sample| sample * 2e12).collect();
    for (index, samples) in [vec![0.0; 8000], vec![0.3; 8000], loud, vec![0.5]].iter().enumerate() {
        desk.put(&format!("odd/{index}.wav"), wav(samples, RATE_HZ));
    }
    for recipe in ["statistics", "sparse-nmf --set atoms=4"] {
        desk.run(&format!("train set --out model --recipe {recipe}"), 0);
        desk.run("features model odd --out features.npy", 0);
        let features = desk.values("features.npy");
        assert!(!features.is_empty() && features.iter().all(|value| value.is_finite()));
    }
}

#[test]
fn a_cut_file_is_warned_about_also_when_it_comes_from_the_cache() {
    let desk = Desk::new();
    for name in ["cut.wav", "cut.wav", "copy.wav"] {
        desk.put(name, &wav(&tone(200.0, RATE_HZ), RATE_HZ)[..9000]);
        assert_mentions(&desk.run(&format!("spectrogram {name} --out out"), 0).1, &[name, "cut off"]);
    }
    assert_eq!(desk.path("cache").read_dir().unwrap().count(), 1);
}

#[test]
fn decibels_are_refused_except_by_the_pca_family() {
    let desk = Desk::new();
    desk.put("db.npy", npy(4, &Vec::from_iter((0..40).map(|at| -((at * at % 13) as f32)))));
    assert_mentions(&desk.run("spectrogram db.npy --out out", 1).1, &["db.npy", "decibels"]);
    assert_mentions(
        &desk.run("factorize db.npy --recipe nmf --set atoms=2 --out out", 1).1,
        &["db.npy", "decibels"],
    );
    desk.run("factorize db.npy --recipe pca --set atoms=2 --out out", 0);
}

#[test]
fn a_cut_altered_or_newer_model_is_refused_by_name() {
    let desk = Desk::new();
    desk.run(TRAIN, 0);
    let model = fs::read(desk.path("model")).unwrap();
    let (mut altered, mut newer) = (model.clone(), model.clone());
    altered[model.len() - 4] ^= 1;
    newer[model.windows(11).position(|text| text == b"version\\\":3").unwrap() + 10] = b'9';
    for (bytes, cause) in
        [(&model[..model.len() - 1], "cut short"), (&altered, "altered"), (&newer, "upgrade")]
    {
        desk.put("bad.model", bytes);
        assert_mentions(&desk.run("predict bad.model set", 1).1, &["bad.model", cause]);
    }
}

/// A limit on the size of files either kills the process in the middle of a write, or fails the write.
#[cfg(unix)]
#[test]
fn a_kill_or_a_full_disk_leaves_existing_output_intact() {
    let desk = Desk::new();
    let jobs = [
        (TRAIN, "model"),
        ("features model set --out features.npy", "features.npy"),
        ("spectrogram set/low/0.wav --out .", "0.npy"),
        ("evaluate set --recipe statistics --json scores.json", "scores.json"),
    ];
    for (words, file) in jobs {
        desk.run(words, 0);
        let before = fs::read(desk.path(file)).unwrap();
        let full = desk.run_limited("trap '' XFSZ; ulimit -f 1", &format!("{words} --no-cache"));
        assert_eq!(full.status.code(), Some(1));
        assert_mentions(&String::from_utf8_lossy(&full.stderr), &[file, "free some space"]);
        let killed = desk.run_limited("ulimit -c 0; ulimit -f 1", &format!("{words} --no-cache"));
        assert_eq!(killed.status.code(), None);
        assert!(fs::read(desk.path(file)).unwrap() == before, "{file}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    desk.run(TRAIN, 0);
    for words in ["predict model set", "inspect set", "evaluate set --recipe statistics", "recipes"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let Output { status, stderr, .. } =
            desk.command(BINARY).args(words.split(' ')).stdout(writer).output().unwrap();
        assert_eq!((status.code(), String::from_utf8_lossy(&stderr).as_ref()), (Some(0), ""), "{words}");
    }
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_hides_no_failure() {
    let desk = Desk::new();
    desk.run(TRAIN, 0);
    desk.put("set/low/page.wav", "<html>404</html>");
    for words in ["predict model set", "inspect set", "inspect set --json /dev/stdout"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk.command(BINARY).args(words.split(' ')).stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{words}");
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &["page.wav"]);
    }
}

#[cfg(unix)]
#[test]
fn labels_and_paths_stay_text_in_every_output() {
    let labels = ["=SUM(1,2)", "<img src=x>\"&"];
    let desk = Desk::with_labels(labels);
    desk.run("evaluate set --recipe statistics --json scores.json --report report.html --out model", 0);
    let predictions = desk.json("scores.json")["predictions"].as_array().unwrap().clone();
    assert!(labels.iter().all(|label| predictions.iter().any(|prediction| prediction["label"] == *label)));
    let html = fs::read_to_string(desk.path("report.html")).unwrap();
    assert!(html.contains("&lt;img src=x") && !html.contains("<img src=x"));

    fs::copy(desk.path("set/=SUM(1,2)/0.wav"), desk.path("@clip.wav")).unwrap();
    let (csv, _) = desk.run("predict model @clip.wav", 0);
    assert!(csv.lines().nth(1).unwrap().starts_with("'@clip.wav,\"'=SUM(1,2)\","), "{csv}");
    assert!(desk.run("detect model @clip.wav", 0).0.ends_with("\t=SUM(1,2)\n"));
    desk.put("predicted.csv", csv);
    desk.run("inspect predicted.csv --json report.json", 0);
    assert_eq!(desk.json("report.json")["clips_by_class"][labels[0]], 1);
}

#[test]
fn inputs_with_one_stem_get_a_file_each() {
    let desk = Desk::new();
    desk.run("spectrogram set --out out", 0);
    assert_eq!(desk.path("out").read_dir().unwrap().count(), 13);
    assert!(desk.values("out/0.npy") != desk.values("out/0-2.npy"));
}

/// The limit is on all writable memory, which is more than is ever resident.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "transforms six hours of audio"]
fn three_hours_of_audio_take_less_than_300_megabytes() {
    let desk = Desk::new();
    desk.run(TRAIN, 0);
    let bytes = 3 * 3600 * 16_000 * 4;
    desk.put("long.wav", wav_header(16_000, bytes));
    fs::File::options()
        .write(true)
        .open(desk.path("long.wav"))
        .unwrap()
        .set_len(44 + u64::from(bytes))
        .unwrap();
    for words in ["spectrogram long.wav --out out", "predict model long.wav"] {
        let output = desk.run_limited("ulimit -d 290000", &format!("{words} --threads 2"));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(desk.path("out/long.npy").metadata().unwrap().len() > 10_000_000);
}
