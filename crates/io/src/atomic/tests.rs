use super::*;
use crate::fixtures::{Scratch, assert_refused};

#[test]
fn a_full_disk_leaves_the_old_file_and_nothing_else() {
    let scratch = Scratch::new();
    let path = scratch.put("out.csv", "old");
    let outcome = write_atomically(&path, |out| {
        out.write_all(&[1; 200_000])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert_refused(outcome, &["out.csv", "free some space"]);
    assert_eq!((fs::read_to_string(&path).unwrap().as_str(), scratch.file_count()), ("old", 1));
}

#[test]
fn the_old_file_is_intact_until_the_new_one_is_complete() {
    let scratch = Scratch::new();
    let path = scratch.put("out.csv", "old");
    let write = |out: &mut dyn Write| {
        out.write_all(b"new")?;
        out.flush()?;
        assert_eq!(fs::read(&path)?, b"old");
        Ok(())
    };
    write_atomically(&path, write).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
}

#[test]
fn missing_folders_are_made_and_a_folder_is_not_replaced() {
    let scratch = Scratch::new();
    write_durably(&scratch.path("a/b/model"), b"new").unwrap();
    assert_refused(write_durably(&scratch.path("a/b"), b"new"), &["name a file"]);
    assert_eq!(fs::read(scratch.path("a/b/model")).unwrap(), b"new");
}

#[cfg(unix)]
#[test]
fn permissions_are_the_usual_ones_or_those_of_the_replaced_file() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    let (plain, new) = (scratch.put("plain", "old"), scratch.path("new"));
    write_durably(&new, b"new").unwrap();
    assert_eq!(mode(&new), mode(&plain));

    fs::set_permissions(&plain, PermissionsExt::from_mode(0o640)).unwrap();
    write_durably(&plain, b"new").unwrap();
    assert_eq!(mode(&plain), 0o640);

    fs::set_permissions(&plain, PermissionsExt::from_mode(0o444)).unwrap();
    assert_refused(write_durably(&plain, b"newer"), &["permission"]);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link() {
    let scratch = Scratch::new();
    let (target, link) = (scratch.put("target", "old"), scratch.path("link"));
    std::os::unix::fs::symlink(&target, &link).unwrap();
    write_durably(&link, b"new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(target).unwrap(), b"new");
}

#[cfg(unix)]
#[test]
fn a_pipe_is_written_to_and_not_replaced() {
    let scratch = Scratch::new();
    let pipe = scratch.path("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert_refused(sonodict_audio::file::open(&pipe), &["pipe or a device"]);
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| fs::read(&pipe).unwrap());
        write_durably(&pipe, b"new").unwrap();
        assert_eq!(reader.join().unwrap(), b"new");
    });
    assert!(!pipe.is_file());
}
