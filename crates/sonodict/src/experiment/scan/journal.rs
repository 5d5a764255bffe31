//! The files that a scan has finished: a line for each, with a key and the events as JSON. Lines are only
//! added, so a kill can damage the last one at most, and that file is then read again.

use blake3::{Hash, Hasher};
use sonodict_core::{Error, Result};
use sonodict_model::{Detection, Event, Model};
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

const FIRST_LINE: &[u8] = b"sonodict scan journal";
const KEY_LETTERS: usize = 2 * blake3::OUT_LEN;

pub(super) struct Journal {
    path: PathBuf,
    file: Mutex<File>,
    /// Of all that the events depend on besides their file.
    run: Hasher,
    /// Where the events of each key start.
    places: HashMap<Hash, u64>,
}

impl Journal {
    pub(super) fn open(path: &Path, model: &Model, settings: &Detection) -> Result<Self> {
        let failed = |cause| Error::io(path, cause);
        std::fs::create_dir_all(path.parent().unwrap_or(path)).map_err(failed)?;
        let mut file = File::options().read(true).append(true).create(true).open(path).map_err(failed)?;
        let mut start = Vec::new();
        (&file).take(FIRST_LINE.len() as u64).read_to_end(&mut start).map_err(failed)?;
        let Some(unwritten) = FIRST_LINE.strip_prefix(start.as_slice()) else {
            return Err(Error::file(path, "it is there already, and is not a journal", "name another file"));
        };
        let places = file.write_all(unwritten).and_then(|()| index(&file)).map_err(failed)?;
        let (reading, mut run) = (model.reading(), Hasher::new());
        let version = env!("CARGO_PKG_VERSION");
        run.update(&model.to_bytes()?);
        run.update(
            format!("{version} {settings:?} {:?} {:?}", reading.channel, reading.frame_seconds).as_bytes(),
        );
        Ok(Self { path: path.into(), file: Mutex::new(file), run, places })
    }

    /// Hashing the content would read the whole archive again.
    pub(super) fn key(&self, recording: &Path) -> Option<Hash> {
        let (place, found) = (recording.canonicalize().ok()?, recording.metadata().ok()?);
        let stamp = format!("{place:?} {} {:?}", found.len(), found.modified().ok()?);
        Some(self.run.clone().update(stamp.as_bytes()).finalize())
    }

    pub(super) fn recall(&self, key: Hash) -> Option<Vec<Event>> {
        let (place, mut line) = (*self.places.get(&key)?, String::new());
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(place)).ok()?;
        BufReader::new(&*file).read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok()
    }

    pub(super) fn note(&self, key: Hash, events: &[Event]) -> Result<()> {
        // The line break goes first, to end a line that a kill has cut short.
        let mut line = format!("\n{key}").into_bytes();
        let written = serde_json::to_writer(&mut line, events).map_err(io::Error::from);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        written.and_then(|()| file.write_all(&line)).map_err(|cause| Error::io(&self.path, cause))
    }
}

fn index(mut file: &File) -> io::Result<HashMap<Hash, u64>> {
    file.rewind()?;
    let (mut places, mut start) = (HashMap::new(), 0);
    for line in BufReader::new(file).split(b'\n') {
        let line = line?;
        let key = line.get(..KEY_LETTERS).and_then(|letters| Hash::from_hex(letters).ok());
        places.extend(key.map(|key| (key, start + KEY_LETTERS as u64)));
        start += line.len() as u64 + 1;
    }
    Ok(places)
}
