use super::*;
use crate::{Recipe, synthetic::Sounds};
use std::fs;

struct Archive {
    folder: tempfile::TempDir,
    files: Vec<PathBuf>,
    model: Model,
}

impl Archive {
    fn new() -> Self {
        let (sounds, ctx) = (Sounds::default().clips_per_class(2), Context::default());
        let corpus = sounds.corpus(0).unwrap();
        let model = Recipe::named("statistics").unwrap().train(&corpus, &ctx).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let write = |index: usize| {
            let path = folder.path().join(format!("{index}.npy"));
            let clip = model.spectrogram(&corpus.inputs()[2 * index], &ctx).unwrap();
            sonodict_io::npy::write(&path, clip.matrix()).map(|()| path).unwrap()
        };
        Self { files: (0..3).map(write).collect(), folder, model }
    }

    fn journal(&self) -> PathBuf {
        self.folder.path().join("journal")
    }

    /// The events of the good files, and the number of bad ones.
    fn scan(&self, settings: Detection) -> (Vec<(usize, Vec<Event>)>, usize) {
        let (scan, mut found) = (Scan::new(&self.model, settings).with_journal(self.journal()), Vec::new());
        let faults = scan.run(&self.files, &Context::default(), &mut |file, events| {
            found.push((file, events));
            Ok(())
        });
        (found, faults.unwrap().len())
    }

    /// Ruins a file in a way that only reading it can reveal.
    fn ruin_unseen(&self, index: usize) {
        let before = self.files[index].metadata().unwrap();
        fs::write(&self.files[index], vec![b'x'; before.len() as usize]).unwrap();
        let file = fs::File::options().write(true).open(&self.files[index]).unwrap();
        file.set_modified(before.modified().unwrap()).unwrap();
    }
}

#[test]
fn good_files_get_the_events_of_detect_in_order_and_a_bad_one_stops_nothing() {
    let archive = Archive::new();
    archive.ruin_unseen(1);
    let alone = |index: usize| {
        let input = archive.files[index].as_path().into();
        (index, archive.model.detect(&input, &Detection::default(), &Context::default()).unwrap())
    };
    assert!(!alone(0).1.is_empty());
    assert_eq!(archive.scan(Detection::default()), (vec![alone(0), alone(2)], 1));
}

#[test]
fn a_finished_file_is_read_again_only_if_it_or_the_settings_changed() {
    let archive = Archive::new();
    let whole = archive.scan(Detection::default());
    archive.ruin_unseen(0);
    assert_eq!(archive.scan(Detection::default()), whole);
    assert_eq!(archive.scan(Detection::default().threshold(0.1)).1, 1);
    fs::write(&archive.files[2], "shorter").unwrap();
    assert_eq!(archive.scan(Detection::default()), (whole.0[..2].to_vec(), 1));
}

#[test]
fn a_journal_cut_anywhere_gives_the_same_events() {
    let archive = Archive::new();
    let whole = archive.scan(Detection::default());
    let bytes = fs::read(archive.journal()).unwrap();
    for length in [5, 30, 100, bytes.len() - 1] {
        fs::write(archive.journal(), &bytes[..length]).unwrap();
        assert_eq!(archive.scan(Detection::default()), whole);
    }
    (0..3).for_each(|index| archive.ruin_unseen(index));
    assert_eq!(archive.scan(Detection::default()), whole);
}

#[test]
fn another_file_is_not_taken_for_a_journal() {
    let archive = Archive::new();
    fs::write(archive.journal(), "notes").unwrap();
    let scan = Scan::new(&archive.model, Detection::default()).with_journal(archive.journal());
    assert!(scan.run(&archive.files, &Context::default(), &mut |_, _| Ok(())).is_err());
    assert_eq!(fs::read(archive.journal()).unwrap(), b"notes");
}
