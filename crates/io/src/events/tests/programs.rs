//! What the programs that mark events write, and the faults that must not be passed over.

use super::*;

/// A folder with recordings of 4 s and other files.
fn folder(recordings: &[&str], files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    recordings.iter().for_each(|name| _ = scratch.put(name, wav(4)));
    files.iter().for_each(|(name, text)| _ = scratch.put(name, text));
    scratch
}

/// A selection table with further `columns`. Each row has its times, a bar, and its further cells.
fn raven(columns: &str, rows: &[&str]) -> String {
    let row = |(row, number): (&&str, u32)| {
        format!("{number}\tSpectrogram 1\t1\t{}\n", row.replace('|', "\t0\t9\t"))
    };
    format!("{RAVEN}\t{columns}\n{}", rows.iter().zip(1..).map(row).collect::<String>())
}

#[test]
fn each_programs_table_gives_the_same_event() {
    for text in [
        "filename\tonset\tduration\tlabel\nnight.wav\t61.5\t0.5\towl\n",
        "path,start_ms,end_ms,label\nnight.wav,61500,62000,owl\n",
        "path,onset,offset,category\nnight.wav,00:01:01.5,1:02,owl\n",
        "# onset,offset,label\n61.5,62,owl\n",
        "00:01:01,500\t00:01:02,000\towl\n",
        "\"61.5\"\t\"62\"\t\"owl\"\n",
        "61.5\t62\towl\t0.81\n",
        "Start (s),End (s),Scientific name,Common name,Confidence,File\n61.5,62,Strix aluco,owl,0.8,night.wav\n",
        "filepath,start,end,scientific_name,common_name,confidence,lat\nnight.wav,61.5,62,Strix aluco,owl,0.8,-1\n",
        "Selection,View,Channel,Begin.Time..s.,End.Time..s.,Low.Freq..Hz.,Who\n1,Spectrogram 1,1,61.5,62,9,owl\n",
        "INDIR,FOLDER,IN FILE,CHANNEL,OFFSET,DURATION,TIME,AUTO ID*,MANUAL ID\n,,night.wav,0,61.5,0.5,21:30:00,fox,owl\n",
        "FOLDER,IN FILE,OFFSET,DURATION,TOP1MATCH*,TOP1DIST,MANUAL ID\n,night.wav,61.5,0.5,owl,0.3,\n",
        "\"\",\"sound.files\",\"channel\",\"selec\",\"start\",\"end\",\"top.freq\",\"sel.comment\",\"rec.comment\"\n\
         \"1\",\"night.wav\",1,1,61.5,62,8.6,\"owl\",NA\n",
        "name,start_seconds,stop_seconds,channel\nowl,61.5,62,-1\npulse,,,-1\nbuzz,nan,0.0,-1\n",
        "Audiofilename,Starttime,Endtime,owl,fox\nnight.wav,61.5,62,POS,NEG\nnight.wav,70,71,NEG,NEG\n",
        "tmin\ttier\ttext\ttmax\n61.5\t\towl\t62\n",
    ] {
        assert_eq!(listed(open(text)), "night.wav: 61.5-62 owl", "{text}");
        assert_eq!(open(text).unwrap().unwrap().warnings(), [""; 0], "{text}");
    }
}

#[test]
fn kaleidoscopes_guess_stands_where_nobody_has_corrected_it() {
    let text = "FOLDER,IN FILE,OFFSET,DURATION,AUTO ID,MANUAL ID\nA,x.wav,1,1,fox,owl\nB,x.wav,2,1,fox,\n";
    assert_eq!(listed(open(text)), "A/x.wav: 1-2 owl | B/x.wav: 2-3 fox");
}

#[test]
fn only_pos_marks_an_event_in_a_few_shot_table_and_nocall_marks_none() {
    let text =
        "Audiofilename,Starttime,Endtime,owl,fox\na.wav,1,2,POS,POS\na.wav,3,4,UNK,NEG\nb.wav,1,2,NEG,NEG\n";
    assert_eq!(listed(open(text)), "a.wav: 1-2 owl 1-2 fox | b.wav:");
    assert_eq!(open(text).unwrap().unwrap().recordings()[0].unknown[0].span.onset_seconds, 3.0);
    assert_eq!(listed(open("path,onset,offset,label\na.wav,1,2,POS\n")), "a.wav: 1-2 POS");
    assert_eq!(listed(open(raven("Common Name\tConfidence", &["0\t3|nocall\t1.0"]))), "night.wav:");
}

#[test]
fn audacitys_labels_may_have_one_time_or_the_name_of_a_column() {
    assert_eq!(
        listed(open("0.5\tclick\n1\t2\towl\n3\tclick\n")),
        "night.wav: 0.5-0.5 click 1-2 owl 3-3 click"
    );
    assert_eq!(
        listed(open_with("a.txt", "1\t2\tstart\n3\t4\tonset\n", &asked())),
        "a.wav: 1-2 start 3-4 onset"
    );
}

#[test]
fn a_chronological_text_grid_gives_what_the_others_do() {
    let text = "\"Praat chronological TextGrid text file\"\n0 3 ! Time domain.\n2\n\"IntervalTier\" \"calls\" 0 3\n\
                \"TextTier\" \"clicks\" 0 3\n! calls:\n1 0 1.5\n\"owl\"\n1 1.5 3\n\"\"\n2 2 \"7\"\n";
    assert_eq!(listed(open(text)), "night.wav: 0-1.5 owl 2-2 7");
    assert_refused(open(text.replace("2 2", "3 2")), &["line 11", "number of a tier"]);
}

#[test]
fn no_row_is_lost_to_a_quotation_mark_or_a_hash() {
    for notes in [["\"", "", "\""], ["", "\"kewick", ""]] {
        let rows = [0, 1, 2].map(|row| format!("{row}\t{}|owl\t{}", row + 1, notes[row]));
        let text = raven("Species\tNotes", &rows.each_ref().map(String::as_str));
        assert_eq!(listed(open(&text)), "night.wav: 0-1 owl 1-2 owl 2-3 owl");
        assert_eq!(listed(open(text.replace("Begin Time", "Start"))), "night.wav: 0-1 owl 1-2 owl 2-3 owl");
        assert_refused(open(text.replace('\t', ",")), &["line", "quotation mark"]);
    }
    for (text, line) in [
        ("#DIV/0!\t1\towl\n2\t3\towl\n", "line 1"),
        ("2\t3\towl\n4\t#N/A\n", "line 2"),
        ("onset,offset,label\n#DIV/0!,#DIV/0!,\n2,3,owl\n", "line 2"),
    ] {
        assert_refused(open(text), &["night.txt", line, "is not a time"]);
    }
    assert_eq!(listed(open("label,onset,offset\n# second day\n#1,1,2\n")), "night.wav: 1-2 #1");
}

#[test]
fn the_only_column_of_ones_own_holds_the_labels_even_as_numbers() {
    let table = |columns, cells: &str| open(raven(columns, &[&format!("1\t2|{cells}")]));
    assert_eq!(listed(table("Song (manual)\tPeak Freq (Hz)", "hoot\t900")), "night.wav: 1-2 hoot");
    assert_eq!(listed(table("Syllable\tBegin Date", "7\t2024/5/1")), "night.wav: 1-2 7");
    assert!(table("Syllable", "7").unwrap().unwrap().warnings()[0].contains("`Syllable`"));
    assert!(table("Syllable", "7.1").unwrap().unwrap().warnings()[0].contains("numbers in Syllable"));
    assert_eq!(listed(table("Label\tNotes", "\tfaint")), "night.wav: 1-2 event");
    assert_refused(table("Syllable\tNotes", "7\tfaint"), &["Notes, Syllable"]);
}

#[test]
fn labels_are_checked_as_those_of_clips_are() {
    assert_refused(open("1\t2\tOwl\n3\t4\towl\n"), &["`Owl`", "line 1", "`owl`", "line 2", "case"]);
    let transcript = SHORT_GRID.replace("\"\"\n\"Text", "\"The\"\n\"Text").replace("\"7\"", "\"the\"");
    assert!(open(transcript).unwrap().unwrap().warnings().concat().contains("look alike"));
    assert_eq!(open("1\t2\tf\u{E9}e\n3\t4\tfe\u{301}e\n").unwrap().unwrap().classes(), ["f\u{E9}e"]);
    assert_refused(open(b"1\t2\tm\xE9sange\n"), &["line 1", "UTF-8"]);
    assert_eq!(listed(open(b"onset,offset,label,air\n1,2,owl,12 \xB0C\n")), "night.wav: 1-2 owl");
}

#[test]
fn an_event_is_on_the_channels_that_it_is_marked_on() {
    let on = |text: &str, channel| {
        let data = open(text).unwrap().unwrap();
        let events = data.recordings()[0].events.iter().filter(|event| event.is_on(channel));
        events.map(|event| event.label.as_str()).collect::<Vec<_>>().join(" ")
    };
    let rows = "1\tS\t1\t1\t2\t0\t9\towl\n1\tS\t2\t1\t2\t0\t9\towl\n2\tS\t2\t3\t4\t0\t9\tfox\n";
    let das = "name,start_seconds,stop_seconds,channel\nowl,1,2,-1\nfox,3,4,1\n";
    for text in [&format!("{RAVEN}\tSpecies\n{rows}"), das] {
        assert_eq!([None, Some(0), Some(1)].map(|channel| on(text, channel)), ["owl fox", "owl", "owl fox"]);
    }
    let first = AnnotationOptions { channel: Some(0), ..asked() };
    assert_eq!(listed(open_with("a.csv", das, &first)), "a.wav: 1-2 owl");
    let owl = FoundEvent { path: "", span: Span::new(1.0, 2.0), label: "owl", confidence: 1.0 };
    let written = EventFormat::Raven { high_hz: 9, channel: 1 }.text([owl]);
    assert_eq!([on(&written, Some(0)), on(&written, Some(1))], ["", "owl"]);
}

#[test]
fn recordings_of_one_name_are_told_apart_by_their_folders() {
    let text = raven(
        "Begin Path\tFile Offset (s)\tAnnotation",
        &["1\t2|D:\\a\\x.wav\t1\towl", "5\t6|D:\\b\\x.wav\t1\tfox"],
    );
    let paths = |data: Result<Option<Annotations>>| {
        Vec::from_iter(data.unwrap().unwrap().recordings().iter().map(|it| it.path.clone()))
    };
    for (table, data) in [("all.txt", ""), ("all.txt", "all.txt"), ("a/all.txt", "")] {
        let scratch = folder(&["a/x.wav", "b/x.wav"], &[(table, &text)]);
        assert_eq!(
            paths(Annotations::open(scratch.path(data), &asked())),
            ["a/x.wav", "b/x.wav"].map(|it| scratch.path(it))
        );
    }
    let scratch = folder(&["a/x.wav"], &[("all.txt", &text)]);
    assert!(!paths(Annotations::open(scratch.root(), &asked()))[1].exists());
    assert_refused(
        Annotations::open(folder(&["x.wav"], &[("all.txt", &text)]).root(), &asked()),
        &["line 3", "both"],
    );
    let scratch = folder(&["a/x.wav", "b/x.wav"], &[("all.csv", "path,onset,offset\nx.wav,1,2\n")]);
    assert_refused(Annotations::open(scratch.root(), &asked()), &["line 2", "could be"]);
    let scratch = folder(&["sound/a/x.wav", "sound/b/x.wav"], &[("marks/b/x.txt", "1\t2\towl\n")]);
    assert_eq!(listed(Annotations::open(scratch.root(), &asked())), "sound/b/x.wav: 1-2 owl");
}

#[test]
fn an_annotation_file_finds_its_recording_however_accents_are_stored() {
    let scratch = folder(&["for\u{EA}t.wav"], &[("fore\u{302}t.txt", "1\t2\towl\n")]);
    assert_eq!(listed(Annotations::open(scratch.root(), &asked())), "for\u{EA}t.wav: 1-2 owl");
}

#[cfg(feature = "audio")]
#[test]
fn a_selection_runs_into_the_next_file_even_where_that_is_not_named() {
    let rows = ["3.5\t4.75|/one/a.wav\t3.5\towl", "6\t7|/two/b.wav\t2\tfox"];
    let scratch = folder(
        &["one/a.wav", "two/b.wav"],
        &[("all.txt", &raven("Begin Path\tFile Offset (s)\tAnnotation", &rows))],
    );
    assert_eq!(
        listed(Annotations::open(scratch.root(), &asked())),
        "/one/a.wav: 3.5-4 owl | /two/b.wav: 0-0.75 owl 2-3 fox"
    );
}

#[cfg(feature = "audio")]
#[test]
fn times_are_dropped_only_where_they_say_what_a_clip_was_cut_from() {
    let scratch = folder(&["a.wav", "b.wav"], &[]);
    let open = |text: &str| Annotations::open(scratch.put("list.csv", text), &Default::default());
    assert_eq!(listed(open("path,start,end,label\na.wav,1,2,dog\n")), "a.wav: 1-2 dog");
    assert_eq!(listed(open("path,label,onset\na.wav,dog,3\n")), "a.wav: 3-3 dog");
    assert_eq!(
        listed(open("path,start,end,label\nc.wav,1,2,dog\nc.wav,3,4,dog\n")),
        "c.wav: 1-2 dog 3-4 dog"
    );
    assert_eq!(open("path,start_time,end_time,label\na.wav,60,64,dog\nb.wav,0,4,cat\n").unwrap(), None);
    assert_refused(open("path,start_time,end_time,label\na.wav,60,61,dog\n"), &["line 2", "past the end"]);
    assert_refused(open("path,onset_sample,offset_sample,label\na.wav,60,61,dog\n"), &["counts samples"]);
}

#[test]
fn a_table_that_cannot_be_read_is_an_error_with_its_cause() {
    let reversed = raven("Begin File\tFile Offset (s)", &["1\t2|a.wav\t1", "3\t2.5|a.wav\t3"]);
    for (name, text, words) in [
        ("may.txt", reversed.as_str(), "line 3"),
        ("a.csv", "debut,fin,espece\n1,2,owl\n", "debut, fin, espece"),
        ("a.txt", "a\0b\0c\0d\0e\0", "not text"),
    ] {
        let scratch = folder(&["a.wav", "b.wav"], &[(name, text), ("b.txt", "1\t2\tfox\n")]);
        assert_refused(Annotations::open(scratch.root(), &Default::default()), &[name, words]);
    }
    let scratch = folder(&["a.wav"], &[("all.csv", "tape,debut,fin\na.wav,1,2\n")]);
    assert_refused(Dataset::open(scratch.root(), &Columns::default()), &["all.csv", "tape, debut, fin"]);
    let unlabelled =
        folder(&["a.wav"], &[("meta.csv", "path,bird\na.wav,owl\n"), ("a.txt", "Recorded in May, 2024")]);
    assert_refused(
        Dataset::open(unlabelled.root(), &Columns::default()),
        &["meta.csv", "no column `label`", "bird"],
    );
    std::fs::remove_file(unlabelled.path("meta.csv")).unwrap();
    assert_eq!(Annotations::open(unlabelled.root(), &Default::default()).unwrap(), None);
    scratch.put("a.txt", "1\t2\towl\n");
    assert!(Annotations::open(scratch.root(), &asked()).unwrap().unwrap().warnings()[0].contains("ignored"));
}
