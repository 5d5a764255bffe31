//! Class folders, and miniatures of the published sets.

use super::*;

#[test]
fn class_folders_give_their_audio_in_a_fixed_order_and_nothing_else() {
    let scratch = Scratch::new();
    let litter = [
        ".DS_Store",
        "park/._2.wav",
        "park/Thumbs.db",
        "park/notes.txt",
        ".git/x.wav",
        "__MACOSX/park/2.wav",
        "docs/a.pdf",
    ];
    for name in
        ["park/b.WAV", "park/B.npy", "park/day 2/a.ogg", "café/1.flac", "loose.wav"].into_iter().chain(litter)
    {
        scratch.put(name, "\0\x05 not audio");
    }
    scratch.put("park/no-extension", "RIFF\0\0\0\0WAVE");
    scratch.put("meta.txt", "notes on the recordings");
    let data = open(scratch.root()).unwrap();
    let found: Vec<_> = names(&data).into_iter().map(str::to_lowercase).collect();
    assert_eq!(found, ["café/1.flac", "park/b.npy", "park/b.wav", "park/day 2/a.ogg", "park/no-extension"]);
    assert_eq!((data.targets().counts(), data.unlisted(), data.warnings().len()), (vec![1, 4], 1, 3));
    assert_refused(open(scratch.path("café")), &["café", "subfolder"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_a_broken_one_stays_listed() {
    use std::os::unix::fs::symlink;
    let scratch = Scratch::new();
    scratch.put("set/dog/1.wav", "");
    scratch.put("elsewhere/2.wav", "");
    symlink(scratch.path("elsewhere"), scratch.path("set/cat")).unwrap();
    symlink(scratch.path("set"), scratch.path("set/dog/loop")).unwrap();
    symlink(scratch.path("gone"), scratch.path("set/dog/3.wav")).unwrap();
    assert_eq!(names(&open(scratch.path("set")).unwrap()), ["cat/2.wav", "dog/1.wav", "dog/3.wav"]);
}

#[cfg(unix)]
#[test]
fn folders_that_link_to_each_other_are_entered_once_for_each_class() {
    use std::os::unix::fs::symlink;
    let scratch = Scratch::new();
    (0..14).for_each(|folder| _ = scratch.put(&format!("dog/{folder}/clip.wav"), ""));
    for (from, to) in (0..14).flat_map(|from| (0..14).map(move |to| (from, to))) {
        symlink(format!("../{to}"), scratch.path(&format!("dog/{from}/to-{to}"))).unwrap();
    }
    symlink("dog", scratch.path("hound")).unwrap();
    assert_eq!(open(scratch.root()).unwrap().targets().counts(), [14, 14]);
}

#[test]
fn media_under_any_extension_is_used_or_named() {
    let scratch = Scratch::new();
    scratch.put("dog/phone.mov", "\0\0\0\x14ftypqt  ");
    scratch.put("dog/photo.heic", "\0\0\0\x18ftypheic");
    scratch.put("dog/film.mkv", b"\x1A\x45\xDF\xA3");
    scratch.put("jazz/1.snd", ".snd\0\0\0\x18");
    let memo = scratch.put("speech/memo.amr", "#!AMR\n");
    let data = open(scratch.root()).unwrap();
    assert_eq!(names(&data), ["dog/film.mkv", "dog/phone.mov", "jazz/1.snd"]);
    assert!(matches!(data.warnings(), [file, folder]
        if file.contains("`speech/memo.amr` (AMR)") && folder.contains("folder `speech` holds no clip")));
    // Without labels it stays in the list, for the caller to name.
    assert_eq!(expand_inputs(&[scratch.path("speech")], &Columns::default()).unwrap()[0].path, memo);
}

#[cfg(target_os = "linux")]
#[test]
fn folder_names_that_are_not_utf8_stay_apart() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    for name in [b"caf\xE9", b"caf\xE8"] {
        let folder = scratch.root().join(std::ffi::OsStr::from_bytes(name));
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("1.wav"), "").unwrap();
    }
    let data = open(scratch.root()).unwrap();
    assert_eq!(data.classes(), [r"caf\xe8", r"caf\xe9"]);
    assert!(matches!(data.warnings(), [first, _] if first.contains("not UTF-8")));
    let inputs = expand_inputs(&[scratch.root().into()], &Columns::default()).unwrap();
    assert_ne!(inputs[0].name, inputs[1].name);
}

#[test]
fn dcase_2016_has_its_official_folds_and_its_recordings_as_groups() {
    let scratch = Scratch::new();
    let (first, second) =
        ("audio/a1_0_30.wav\tcafe/bar\naudio/a1_30_60.wav\tcafe/bar\n", "audio/b2_0_30.wav\tbus\n");
    scratch.put("meta.txt", [first, second].concat());
    for (list, text) in
        [("1_train", first), ("1_evaluate", second), ("2_train", second), ("2_evaluate", first)]
    {
        scratch.put(&format!("evaluation_setup/fold{list}.txt"), text);
    }
    let data = open(scratch.root()).unwrap();
    assert_eq!(data, open(scratch.path("meta.txt")).unwrap());
    assert_eq!(data.splits(), [Split::new("1", vec![0, 1], vec![2]), Split::new("2", vec![2], vec![0, 1])]);
    assert_eq!((data.targets().groups(), data.group_name(1)), (&[0, 0, 1][..], Some("b2")));

    let list = open(scratch.path("evaluation_setup/fold1_train.txt")).unwrap();
    assert_eq!(list.entries()[0].path, scratch.path("evaluation_setup/../audio/a1_0_30.wav"));
    std::fs::remove_file(scratch.path("evaluation_setup/fold2_train.txt")).unwrap();
    assert_refused(open(scratch.root()), &["fold2_train"]);
}

#[test]
fn tau_2019_leaves_out_and_counts_unlisted_clips() {
    let scratch = Scratch::new();
    let rows =
        "a.wav\tbus\tlyon-1\ta\nb.wav\tbus\tlyon-2\ta\nc.wav\tpark\tlyon-3\ta\nd.wav\tpark\tlyon-3\ta\n";
    scratch.put("meta.csv", format!("filename\tscene_label\tidentifier\tsource_label\n{rows}"));
    scratch.put("evaluation_setup/fold1_train.csv", "filename\tscene_label\nd.wav\tpark\nc.wav\tpark\n");
    scratch.put("evaluation_setup/fold1_test.csv", "filename\na.wav\n");
    let data = open(scratch.root()).unwrap();
    assert_eq!(
        (names(&data), data.unlisted(), data.warnings().len()),
        (vec!["a.wav", "c.wav", "d.wav"], 1, 1)
    );
    assert_eq!(
        (data.splits(), data.targets().groups()),
        (&[Split::new("1", vec![1, 2], vec![0])][..], &[0, 2, 2][..])
    );
}

#[test]
fn esc50_and_urbansound8k_have_their_folds_groups_and_audio_folders() {
    let esc = "filename,fold,target,category,src_file\r\na.wav,1,0,dog,7\r\nb.wav,10,0,dog,8\r\nc.wav,2,1,rain,8\r\n";
    let urban =
        "slice_file_name,fsID,fold,classID,class\na.wav,7,1,0,dog\nb.wav,8,10,0,dog\nc.wav,8,2,1,rain\n";
    let sets = [
        ("meta/esc50.csv", esc, "audio/b.wav"),
        ("esc50.csv", esc, "audio/b.wav"),
        ("metadata/UrbanSound8K.csv", urban, "audio/fold10/b.wav"),
        ("UrbanSound8K.csv", urban, "fold10/b.wav"),
    ];
    for (manifest, text, clip) in sets {
        let scratch = Scratch::new();
        scratch.put(&format!("set/{manifest}"), text);
        scratch.put(&format!("set/{clip}"), "clip");
        let data = open(scratch.path("set")).unwrap();
        assert_eq!(std::fs::read(&data.entries()[1].path).unwrap(), b"clip");
        assert_eq!((labels(&data), data.targets().groups()), (vec!["dog", "dog", "rain"], &[0, 1, 1][..]));
        assert_eq!(
            Vec::from_iter(data.splits().iter().map(|split| (&*split.name, split.test[0]))),
            [("1", 0), ("2", 2), ("10", 1)]
        );
    }
}
