mod groups;
mod layouts;

use crate::fixtures::{Scratch, assert_refused, damaged, seeded};
use crate::{Columns, Dataset, expand_inputs};
use proptest::prelude::*;
use sonodict_core::{Result, Split, Targets};
use std::path::Path;

const CLEAN: &str =
    "path,label,fold,group\naudio/1.wav,café,1,x\naudio/2.wav,metro station,2,y\naudio/3.wav,café,2,y\n";

fn open(path: impl AsRef<Path>) -> Result<Dataset> {
    Dataset::open(path, &Columns::default())
}

fn open_text(text: impl AsRef<[u8]>) -> Result<Dataset> {
    open(Scratch::new().put("clips.csv", text))
}

fn labels(data: &Dataset) -> Vec<&str> {
    data.entries().iter().map(|entry| data.classes()[entry.class].as_str()).collect()
}

fn names(data: &Dataset) -> Vec<&str> {
    data.entries().iter().map(|entry| entry.name.as_str()).collect()
}

#[test]
fn a_clean_manifest_gives_paths_classes_groups_and_folds() {
    let scratch = Scratch::new();
    let data = open(scratch.put("clips.csv", CLEAN)).unwrap();
    assert_eq!((&data.entries()[1].path, names(&data)[1]), (&scratch.path("audio/2.wav"), "audio/2.wav"));
    assert_eq!((labels(&data), data.group_name(1)), (vec!["café", "metro station", "café"], Some("y")));
    assert_eq!(*data.targets(), Targets::new(vec![0, 1, 0], 2).unwrap().with_groups(vec![0, 1, 1]).unwrap());
    assert_eq!(data.splits(), [Split::new("1", vec![1, 2], vec![0]), Split::new("2", vec![0], vec![1, 2])]);
}

#[test]
fn a_manifest_as_people_save_it_reads_as_the_clean_one() {
    let by_line = |edit: fn(&str) -> String| CLEAN.lines().map(|line| edit(line) + "\n").collect::<String>();
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{FEFF}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(bytes))
    };
    let texts = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n ,,\n"),
        format!("Field recordings,,\nFile,birds.xlsx\n\n{CLEAN}"),
        CLEAN.replace(',', " ,\u{A0}"),
        CLEAN.replace("path,label,fold", "Path,LABEL,Fold"),
        CLEAN.replace("path", "File Name"),
        CLEAN.replace('/', "\\"),
        CLEAN.replace("audio", "./audio"),
        CLEAN.replace(",2,", ",2.0,").replace(",1,", ",01,"),
        CLEAN.replace("x\n", "x\n# the second day\npath,label,fold,group\n"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replacen("é,1", "e\u{301}\0,\u{FF11}", 1),
        by_line(|line| format!("\"two\nlines\",{line},notes,")),
        by_line(|line| format!(",{line}")),
        by_line(|line| format!("\"{}\"", line.replace(',', "\", \""))),
    ];
    let scratch = Scratch::new();
    let essence = |text: &[u8]| {
        let data = open(scratch.put("clips.csv", text)).unwrap();
        (
            Vec::from_iter(data.entries().iter().map(|entry| entry.path.clone())),
            data.classes().to_vec(),
            data.targets().clone(),
            data.splits().to_vec(),
            data.warnings().to_vec(),
        )
    };
    for text in
        texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        assert_eq!(essence(&text), essence(CLEAN.as_bytes()), "{}", String::from_utf8_lossy(&text));
    }
}

#[test]
fn a_stray_byte_in_an_unused_column_does_no_harm() {
    assert_eq!(open_text(b"path,label,air in \xB0C\na.wav,dog,12 \xB0C\n").unwrap().classes(), ["dog"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_is_found_however_its_accents_are_stored() {
    let scratch = Scratch::new();
    let clip = scratch.put("for\u{EA}t/e\u{301}te\u{301}.wav", "");
    let data = open(scratch.put("clips.csv", "path,label\nfore\u{302}t/\u{E9}t\u{E9}.wav,owl\n")).unwrap();
    assert_eq!(data.entries()[0].path, clip);
}

#[test]
fn labels_stay_text() {
    let data = open_text("path,label\na,10\nb,9\nc,09\nd,1.0\ne,cafe/restaurant\nf,\"rain, heavy\"\ng, \"wind, \"\"light\"\"\"\nh,NA").unwrap();
    assert_eq!(
        data.classes(),
        ["09", "9", "10", "1.0", "NA", "cafe/restaurant", "rain, heavy", "wind, \"light\""]
    );
    assert!(data.splits().is_empty());
}

#[test]
fn labels_that_look_alike_get_a_warning() {
    let warnings =
        |first, second| open_text(format!("path,label\na,{first}\nb,{second}")).unwrap().warnings().to_vec();
    for (first, second) in [("dog_bark", "Dog bark"), ("bus", "bus."), ("1", "1.0"), ("car", "ｃａｒ")] {
        assert!(
            warnings(first, second).concat().contains(&format!("`{first}` (line 2) and `{second}` (line 3)"))
        );
    }
    assert!(
        [("C", "C#"), ("1", "-1"), ("1.5", "15")]
            .iter()
            .all(|(first, second)| warnings(first, second).is_empty())
    );
}

#[test]
fn faults_are_refused_with_their_line() {
    let cases: [(&[u8], &[&str]); 18] = [
        (b"path,label\na.wav,Dog\nb.wav,dog\n", &["`Dog` (line 2)", "`dog` (line 3)", "case"]),
        (b"title\r\n\r\npath,label\r\n\r\na.wav,dog\r\nb.wav,\r\n", &["line 6", "b.wav", "no label"]),
        (b"path,label\na.wav,\"two\nlines\"\nb.wav\nc.wav, \n", &["line 4", "line 5"]),
        (b"path,label\na.wav,dog\n./a.wav,cat\n", &["line 3", "line 2", "dog", "cat"]),
        (b"path,label\n,dog\n", &["line 2", "path is empty"]),
        (b"path,label\na.wav,rain, heavy\n", &["line 2", "3 cells"]),
        (b"path,label\na.wav,\"dog\nb.wav,cat\n", &["line 2", "never closed"]),
        (b"path,label,fold\na.wav,dog,1\nb.wav,cat,\n", &["line 3", "no fold"]),
        (b"path,label,fold\na.wav,dog,1\nb.wav,cat,NaN\n", &["line 3", "`NaN`"]),
        (b"path,label,Label\na.wav,dog,cat\n", &["two columns"]),
        (b"path,species\na.wav,dog\n", &["no column `label`", "species"]),
        (b"a.wav,dog,1\n", &["no column `path`"]),
        (b"path,label\n", &["no clips"]),
        (b"path,label\na.wav,caf\xE9\n", &["line 2", "UTF-8"]),
        (b"p\0a\0t\0h\0,\0l\0a\0b\0e\0l\0", &["not text"]),
        (b"path,label,notes\na.wav,dog,\"\nb.wav,cat,\nc.wav,cat,\"\n", &["line 2", "never closed"]),
        (b"path,label\na.wav,dog\n#REF!\n", &["line 3", "no label"]),
        (b"RIFF\0\0\0\0WAVEfmt ", &["one clip"]),
    ];
    for (text, words) in cases {
        assert_refused(open_text(text), &[words, &["clips.csv"]].concat());
    }
}

#[test]
fn a_list_of_faults_that_is_cut_says_how_many_there_are() {
    for row in ["a.wav,\n", "a.wav,rain,heavy\n"] {
        let message = open_text(format!("path,label\n{}", row.repeat(153))).unwrap_err().to_string();
        assert!(message.contains("clips.csv: 153 rows") && message.contains("first 20"), "{message}");
        assert!(message.contains("line 21:") && !message.contains("line 22:"), "{message}");
    }
    assert_refused(open_text("column,".repeat(300)), &["column, column", "300 in all"]);
}

#[test]
fn an_unknown_header_is_shown_as_its_columns() {
    for delimiter in ["\t", ",", ";", "|"] {
        let text = "take,species,site\na,owl,wood\n".replace(',', delimiter);
        assert_refused(open_text(text), &["(found: take, species, site)"]);
    }
}

#[test]
fn a_repeated_clip_gets_a_warning_and_one_group() {
    let data = open_text("path,label\na.wav,dog\nb.wav,cat\na.wav,dog\n").unwrap();
    assert_eq!(data.targets().groups(), [0, 1, 0]);
    assert!(data.warnings()[0].contains("lines 2 and 4"));
}

#[test]
fn folds_called_train_and_test_are_one_split_and_a_single_fold_is_none() {
    let data = open_text("path,label,fold\na,dog,Train\nb,dog,Test\nc,cat,train\n").unwrap();
    assert_eq!(data.splits(), [Split::new("Test", vec![0, 2], vec![1])]);
    let data = open_text("path,label,fold\na,dog,1\nb,cat,1\n").unwrap();
    assert_eq!((data.splits().len(), data.warnings().len()), (0, 1));
}

#[test]
fn other_columns_can_be_named_and_must_then_exist() {
    let scratch = Scratch::new();
    let path = scratch.put("clips.csv", "Take;label;Species;Day;Site\na;x;owl;1;wood\nb;x;jay;2;wood\n");
    let columns = Columns::default().path("take").label("species").fold("day").group("site");
    let data = Dataset::open(&path, &columns).unwrap();
    assert_eq!(
        (labels(&data), data.splits().len(), data.targets().groups()),
        (vec!["owl", "jay"], 2, &[0, 0][..])
    );
    assert_refused(Dataset::open(&path, &columns.clone().group("place")), &["no column `place`", "Site"]);
    assert_refused(Dataset::open(scratch.put("bare.csv", "a.wav,owl\n"), &columns), &["no column `take`"]);
}

#[test]
fn dropping_entries_keeps_classes_and_splits_right() {
    let mut data = open_text("path,label,fold\na,ant,1\nb,bee,2\nc,cat,2\nd,bee,3\ne,cat,3\n").unwrap();
    assert_refused(data.retain(|_, _| false), &["no usable clip"]);
    data.retain(|index, entry| index != 0 && entry.name != "d").unwrap();
    assert_eq!((names(&data), labels(&data)), (vec!["b", "c", "e"], vec!["bee", "cat", "cat"]));
    assert_eq!(data.targets().counts(), [1, 2]);
    assert_eq!(data.splits(), [Split::new("2", vec![2], vec![0, 1]), Split::new("3", vec![0, 1], vec![2])]);
    assert!(data.warnings()[0].contains("`ant`") && data.warnings()[1].contains("fold 1"));
}

#[test]
fn inputs_expand_in_order_and_bad_clips_stay_listed() {
    let scratch = Scratch::new();
    for name in ["folder/b.wav", "folder/a/z.flac", "folder/notes.txt"] {
        scratch.put(name, "content");
    }
    scratch.put("lists/table.csv", "path\n../x.wav\n../x.wav\n");
    scratch.put("plain.txt", "one, two.wav\n");
    scratch.put("audio.csv", "fLaC");
    let inputs = ["absent.wav", "folder", "lists/table.csv", "plain.txt", "audio.csv", "folder/notes.txt"];
    let clips = expand_inputs(&inputs.map(|name| scratch.path(name)), &Columns::default()).unwrap();
    let expected = [
        "absent.wav",
        "folder/a/z.flac",
        "folder/b.wav",
        "lists/../x.wav",
        "lists/../x.wav",
        "one, two.wav",
        "audio.csv",
        "folder/notes.txt",
    ];
    assert_eq!(
        Vec::from_iter(clips.iter().map(|clip| clip.path.clone())),
        expected.map(|name| scratch.path(name))
    );
    assert_eq!(clips[3].name, "../x.wav");
    let bad = [scratch.path("lists"), scratch.put("other.csv", "a,b\n")];
    assert_refused(expand_inputs(&bad, &Columns::default()), &["holds no audio", "other.csv"]);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_manifest_that_we_write_reads_back_the_same(name in "[-=#'\"a][-=@'\" ,;\t\n#é]{0,5}\\.wav", label in "[-=+@'\",;é]([ \t\n\",é]{0,3}[a\"])?") {
        let mut text = Vec::new();
        for row in [["path", "label"], [&name, &label]] {
            crate::write_csv_row(&mut text, row).unwrap();
        }
        let data = open_text(text).unwrap();
        prop_assert_eq!((names(&data), labels(&data)), (vec![&*name], vec![&*label]));
    }

    #[test]
    fn a_damaged_manifest_gives_a_named_error_or_a_consistent_set(text in damaged(CLEAN.into(), usize::MAX)) {
        match open_text(text) {
            Err(error) => prop_assert!(error.to_string().contains("clips.csv")),
            Ok(data) => {
                prop_assert!(labels(&data).iter().all(|label| !label.is_empty()));
                prop_assert!(data.splits().iter().all(|split| split.train.len() + split.test.len() == data.entries().len()));
            }
        }
    }
}
