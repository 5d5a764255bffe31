mod programs;

use crate::fixtures::{Scratch, assert_refused, damaged, seeded};
use crate::{
    AnnotatedRecording, Annotation, AnnotationOptions, Annotations, Columns, Dataset, EventFormat, FoundEvent,
};
use proptest::prelude::*;
use sonodict_core::{Result, Span};

const RAVEN: &str = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)";
const LONG_GRID: &str = r#"File type = "ooTextFile"
Object class = "TextGrid"

xmin = -0
xmax = 3
tiers? <exists>
size = 2
item []:
    item [1]:
        class = "IntervalTier"
        name = "calls"
        xmin = 0
        xmax = 3
        intervals: size = 2
        intervals [1]:
            xmin = -0
            xmax = 1.5
            text = "say ""hoo""
[2] times!"
        intervals [2]:
            xmin = 1.5
            xmax = 3
            text = " "
    item [2]:
        class = "TextTier"
        name = "clicks"
        xmin = 0
        xmax = 3
        points: size = 1
        points [1]:
            number = 2e0
            mark = "7"
"#;
const SHORT_GRID: &str = "File type = \"ooTextFile short\"\n\"TextGrid\"\n0\n3\n<exists>\n2 ! 2 tiers\n\"IntervalTier\"\n\
    \"calls\"\n0\n3\n2\n0\n1.5\n\"say \"\"hoo\"\" [2] times!\"\n1.5\n3\n\"\"\n\"TextTier\"\n\"clicks\"\n0\n3\n1\n2\n\"7\"\n";

/// Silence at 8 kHz.
fn wav(seconds: u32) -> Vec<u8> {
    let (format, bytes) =
        ([16, 0x0001_0001, 8000, 16_000, 0x0010_0002].map(u32::to_le_bytes).concat(), 16_000 * seconds);
    let header = [
        b"RIFF",
        &(bytes + 36).to_le_bytes(),
        b"WAVEfmt ".as_slice(),
        &format,
        b"data",
        &bytes.to_le_bytes(),
    ];
    [header.concat(), vec![0; bytes as usize]].concat()
}

fn asked() -> AnnotationOptions {
    AnnotationOptions { events: Some(true), ..Default::default() }
}

fn open_with(
    name: &str,
    content: impl AsRef<[u8]>,
    options: &AnnotationOptions,
) -> Result<Option<Annotations>> {
    Annotations::open(Scratch::new().put(name, content), options)
}

fn open(content: impl AsRef<[u8]>) -> Result<Option<Annotations>> {
    open_with("night.txt", content, &AnnotationOptions::default())
}

/// Each recording's name and events, on one line.
#[track_caller]
fn listed(data: Result<Option<Annotations>>) -> String {
    let event =
        |it: &Annotation| format!(" {}-{} {}", it.span.onset_seconds, it.span.offset_seconds, it.label);
    let recording =
        |it: &AnnotatedRecording| format!("{}:{}", it.name, it.events.iter().map(event).collect::<String>());
    data.unwrap().expect("events").recordings().iter().map(recording).collect::<Vec<_>>().join(" | ")
}

#[test]
fn a_manifest_gives_recordings_with_their_events_folds_and_groups() {
    let text = "path,onset,offset,label,fold,group\na.wav,2,3,owl,1,wood\nb.wav,,,,2,wood\na.wav,0.5,0.5,fox,1.0,wood\n\
                c.wav,1,2,owl,2,\n";
    assert_eq!(listed(open(text)), "a.wav: 0.5-0.5 fox 2-3 owl | b.wav: | c.wav: 1-2 owl");
    let data = open(text).unwrap().unwrap();
    assert_eq!(data.recordings().iter().map(|it| it.group).collect::<Vec<_>>(), [0, 0, 1]);
    assert_eq!((data.recordings()[0].events[0].line, &data.splits()[1].test), (4, &vec![1, 2]));
    assert_eq!(data.classes(), ["fox", "owl"]);
}

#[test]
fn one_event_reads_the_same_in_every_form() {
    for text in [
        "path,onset,offset,label\nnight.wav,1.5,2,barn owl\n".into(),
        "Survey\n\nFile;Onset;Offset;Label\r\nnight.wav;1,5;2,0;barn owl\r\n;;;\r\n".into(),
        "filename\tonset\toffset\tevent_label\nnight.wav\t1.5\t2\tbarn owl\n".into(),
        "night.wav\t1.5\t2\tbarn owl\n".into(),
        "night.wav\tfarm\t1.5\t2\tbarn owl\tmixture\tn1\n".into(),
        ",name,start_seconds,stop_seconds\n0,barn owl,1.5,2\n".into(),
        "1.500000\t2.000000\tbarn owl\n\\\t900.0\t4000.0\n".into(),
        "1,5\t2,0\tbarn owl".into(),
        "1.5 2 barn owl\n".into(),
        format!("{RAVEN}\tSpecies\tdistance\n1\tSpectrogram 1\t1\t1.5\t2\t900\t4000\tbarn owl\n"),
        format!(
            "{RAVEN}\tWho\n1\tWaveform 1\t1\t1.5\t2\t0\t9\t\n1\tSpectrogram 1\t1\t1.5\t2\t0\t9\tbarn owl\n"
        ),
    ] {
        assert_eq!(listed(open(&text)), "night.wav: 1.5-2 barn owl", "{text}");
        assert_eq!(open(&text).unwrap().unwrap().warnings(), [""; 0], "{text}");
    }
}

#[test]
fn a_dcase_list_may_start_with_a_recording_without_events() {
    assert_eq!(listed(open("a.wav\nb.wav\t1\t2\tcar\n")), "a.wav: | b.wav: 1-2 car");
}

#[test]
fn clips_stay_clips_unless_events_are_asked_for() {
    let urban = "slice_file_name,fsID,start,end,salience,fold,classID,class\n1.wav,7,58.5,62.5,1,5,2,dog\n";
    let own = "path,start,end,label\na.wav,1,2,dog\n";
    for text in [
        urban,
        own,
        "path,onset,offset,label\na.wav,,,dog\n",
        "path,label,start_time\na.wav,dog,3\n",
        "path,label,start_time,end_time\na.wav,dog,1 May 6:00,1 May 6:05\n",
        "a.wav\tpark\ta001\n",
    ] {
        assert_eq!(open(text).unwrap(), None, "{text}");
    }
    assert_eq!(listed(open_with("list.csv", own, &asked())), "a.wav: 1-2 dog");
    let clips = AnnotationOptions { events: Some(false), ..Default::default() };
    assert_eq!(open_with("list.csv", "path,onset,offset,label\na.wav,1,2,dog\n", &clips).unwrap(), None);
    assert_refused(
        open_with("list.csv", "path,label\na.wav,dog\n", &asked()),
        &["list.csv", "no marked events"],
    );

    let scratch = Scratch::new();
    scratch.put("dog/1.wav", wav(1));
    scratch.put("dog/1.txt", "0.25\t0.5\tbark\n");
    assert_eq!(Annotations::open(scratch.root(), &Default::default()).unwrap(), None);
    assert!(
        Dataset::open(scratch.root(), &Columns::default()).unwrap().warnings()[0]
            .contains("1 annotation files")
    );
    assert_eq!(listed(Annotations::open(scratch.root(), &asked())), "dog/1.wav: 0.25-0.5 bark");
}

#[test]
fn columns_go_by_the_names_that_the_options_give() {
    let options = |onset: &str, offset: Option<&str>| AnnotationOptions {
        columns: Columns::default().path("tape").label("who"),
        onset_column: Some(onset.into()),
        offset_column: offset.map(Into::into),
        ..Default::default()
    };
    let text = "tape,first,last,who,label\na.wav,1,2,owl,sure\n";
    assert_eq!(listed(open_with("a.csv", text, &options("first", Some("last")))), "a.wav: 1-2 owl");
    assert_eq!(listed(open_with("a.csv", text, &options("first", None))), "a.wav: 1-1 owl");
    assert_eq!(
        listed(open_with("a.csv", "tape,first,duration,who\na.wav,1,2,owl\n", &options("first", None))),
        "a.wav: 1-3 owl"
    );
    assert_refused(open_with("a.csv", text, &options("first", Some("until"))), &["a.csv", "`until`"]);
    assert_refused(open_with("a.csv", text, &options("since", Some("last"))), &["a.csv", "`since`"]);
}

#[test]
fn a_faulty_event_is_an_error_with_its_line() {
    for (row, words) in [
        ("a.wav,3,2,owl,1", "before it starts"),
        ("a.wav,-1,2,owl,1", "negative"),
        ("a.wav,1:75,2,owl,1", "`1:75`"),
        ("a.wav,\"1,234\",2000,owl,1", "`1,234`"),
        ("a.wav,NaN,2,owl,1", "`NaN`"),
        ("a.wav,1,,owl,1", "no offset"),
        ("a.wav,,,owl,1", "no onset"),
        (",1,2,owl,1", "path is empty"),
        ("a.wav,1,2,owl,2", "fold `2`"),
        ("a.wav,1,2,owl,1,more", "6 cells"),
    ] {
        let text = format!("path,onset,offset,label,fold\na.wav,0.5,1,owl,1\n{row}\n");
        assert_refused(open(text), &["night.txt", "line 3", words]);
    }
    assert_refused(open("1\t2\towl\r\n\\\t1\t2\r\n5\t4\towl\r\n"), &["line 3", "before it starts"]);
    assert_refused(open(LONG_GRID.replacen("xmax = 1.5", "xmax = -1", 1)), &["line 16", "negative"]);
}

#[cfg(feature = "audio")]
#[test]
fn an_event_past_the_end_of_its_recording_is_an_error_with_its_line() {
    let scratch = Scratch::new();
    scratch.put("night.wav", wav(2));
    let open = |text| Annotations::open(scratch.put("night.txt", text), &Default::default());
    assert_eq!(listed(open("1\t2.05\towl\n")), "night.wav: 1-2.05 owl");
    assert_refused(open("0\t1\towl\n1\t2.2\towl\n"), &["night.txt", "line 2", "night.wav", "2.000 s"]);
}

#[test]
fn unlabelled_repeated_and_lookalike_events_are_warned_of() {
    let text = "1\t2\ta\n1\t2\ta\n3\t4\tA\n5\t5\n";
    assert_eq!(listed(open(text)), "night.wav: 1-2 a 3-4 A 5-5 event");
    let warnings = open(text).unwrap().unwrap().warnings().join("\n");
    assert!(["line 4", "line 2", "look alike"].iter().all(|words| warnings.contains(words)), "{warnings}");
}

#[test]
fn a_raven_table_with_two_columns_of_words_needs_the_label_named() {
    let text = format!("{RAVEN}\tWho\tNotes\n1\tSpectrogram 1\t1\t1\t2\t0\t9\towl\tfaint\n");
    assert_refused(open(&text), &["Who, Notes"]);
    let options = AnnotationOptions { columns: Columns::default().label("who"), ..Default::default() };
    assert_eq!(listed(open_with("night.txt", text, &options)), "night.wav: 1-2 owl");
    assert_eq!(listed(open(format!("{RAVEN}\tSpecies\n"))), "night.wav:");
}

#[cfg(feature = "audio")]
#[test]
fn a_raven_table_over_several_files_is_timed_within_each() {
    let scratch = Scratch::new();
    let paths = ["a.wav", "b.wav"].map(|name| scratch.put(name, wav(4)));
    let rows = [("1\t2", "a", "a", 1.0), ("3.5\t4.25", "a", "b", 3.5), ("6\t7", "b", "b", 2.0)].map(
        |(times, first, last, at)| {
            format!("{at}\tSpectrogram 1\t1\t{times}\t0\t9\tD:\\field\\{first}.wav\t{last}.wav\t{at}\towl\n")
        },
    );
    let text = format!("{RAVEN}\tBegin Path\tEnd File\tFile Offset (s)\tAnnotation\n{}", rows.concat());
    for data in [&scratch.put("all.txt", &text), scratch.root()] {
        let open = || Annotations::open(data, &Default::default());
        assert_eq!(listed(open()), r"D:\field\a.wav: 1-2 owl 3.5-4 owl | D:\field\b.wav: 0-0.25 owl 2-3 owl");
        assert!(open().unwrap().unwrap().recordings().iter().map(|it| &it.path).eq(&paths));
    }
    assert_refused(open(text.replace("File Offset", "Peak Time")), &["several files", "File Offset"]);
}

#[test]
fn both_layouts_of_a_text_grid_give_the_intervals_with_text_and_the_points() {
    let utf16: Vec<u8> = format!("\u{FEFF}{LONG_GRID}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [LONG_GRID.as_bytes(), SHORT_GRID.as_bytes(), &utf16] {
        assert_eq!(listed(open(bytes)), "night.wav: 0-1.5 say \"hoo\" [2] times! 2-2 7");
    }
    let tier = |name: &str| {
        open_with("night.TextGrid", LONG_GRID, &AnnotationOptions { tier: Some(name.into()), ..asked() })
    };
    assert_eq!(listed(tier("clicks")), "night.wav: 2-2 7");
    assert_refused(tier("words"), &["`words`", "calls, clicks"]);
    assert_refused(open(&LONG_GRID[..LONG_GRID.len() - 12]), &["cut off"]);
    assert_refused(open(LONG_GRID.replacen("size = 2", "size = 1", 1)), &["line 25"]);
}

#[test]
fn a_folder_pairs_each_annotation_file_with_the_recording_of_its_name() {
    let scratch = Scratch::new();
    for name in ["a.wav", "a.2.wav", "b.wav", "c.wav", "d.wav"] {
        scratch.put(name, wav(3));
    }
    scratch.put("a.Table.1.selections.txt", format!("{RAVEN}\n1\tSpectrogram 1\t1\t1\t2\t0\t9\n"));
    scratch.put("a.2.txt", "0\t1\tfox\n");
    scratch.put("labels/b.TextGrid", SHORT_GRID.replace("say \"\"hoo\"\" [2] times!", "owl"));
    scratch.put("c.txt", "");
    scratch.put("notes.txt", "Recorded in May.");
    let open = || Annotations::open(scratch.root(), &Default::default());
    assert_eq!(listed(open()), "a.2.wav: 0-1 fox | a.wav: 1-2 event | c.wav: | b.wav: 0-1.5 owl 2-2 7");
    assert!(open().unwrap().unwrap().warnings()[0].contains("`d.wav`"));
    assert_eq!(listed(Annotations::open(scratch.path("a.wav"), &asked())), "a.wav: 1-2 event");
    scratch.put("a.txt", "0\t1\tfox\n");
    assert_refused(open(), &["a.txt", "a.Table.1.selections.txt"]);
}

proptest! {
    #![proptest_config(seeded(200))]
    #[test]
    fn what_is_written_reads_back_the_same(
        marks in proptest::collection::vec((0..1_000_000_000u32, 0..2u32, "[-=@'\"#\\\\a1é]([ ,;|\"a]{0,3}[\"b.])?"), 1..5),
    ) {
        let mut events: Vec<_> = marks.iter().map(|(onset, length, label)| {
            let span = Span::new(f64::from(*onset) / 1e6, f64::from(onset + 250_001 * length) / 1e6);
            FoundEvent { path: "night.wav", span, label, confidence: 0.5 }
        }).collect();
        events.sort_by(|one, other| one.span.onset_seconds.total_cmp(&other.span.onset_seconds));
        let expected: String = events.iter().map(|it| format!(" {}-{} {}", it.span.onset_seconds, it.span.offset_seconds, it.label)).collect();
        for format in [EventFormat::Csv, EventFormat::Raven { high_hz: 4000, channel: 1 }, EventFormat::Audacity] {
            prop_assert_eq!(listed(open(format.text(events.iter().copied()))), format!("night.wav:{expected}"));
        }
    }

    #[test]
    fn a_damaged_file_is_refused_or_has_events_in_order(bytes in prop_oneof![
        damaged(LONG_GRID.into(), 1000),
        damaged(SHORT_GRID.into(), 1000),
        damaged(format!("{RAVEN}\tBegin File\tFile Offset (s)\n1\tW\t1\t5\t6\t0\t9\ta.wav\t1\n").into(), 1000),
        damaged("1.5\t2\towl\n\\\t1\t2\n3\t4\té\n".into(), 1000),
        damaged("path,onset,offset,label,fold\na.wav,1,2,owl,1\nb.wav,3,4,fox,2\n".into(), 1000),
    ]) {
        let data = open(bytes).ok().flatten();
        for event in data.iter().flat_map(|data| data.recordings()).flat_map(|recording| &recording.events) {
            prop_assert!((0.0..=event.span.offset_seconds).contains(&event.span.onset_seconds) && !event.label.is_empty());
        }
    }
}
